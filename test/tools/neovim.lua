-- Edits a.frag as a person would, and prints what Neovim's own client gets at each step.
local seen = {}
local function wait(what, condition) assert(vim.wait(60000, condition, 10), 'timed out: ' .. what) end
local function faults(buffer)
  return vim.tbl_map(function(one) return one.lnum + 1 .. ': ' .. one.message end, vim.diagnostic.get(buffer))
end
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  return select(2, next(assert(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, 60000)))).result
end

vim.cmd.edit('a.frag')
local shader = vim.api.nvim_get_current_buf()
wait('the first fault', function() return #faults(shader) > 0 end)
seen.typo = faults(shader)
vim.cmd([[%s/tnoe/tone/]])
wait('the mended typo', function() return #faults(shader) == 0 end)

vim.fn.search([[tone(]])
seen.hover = ask('hover').contents.value
seen.outline = vim.tbl_map(function(one) return one.name end, ask('documentSymbol'))

vim.lsp.buf.definition()
wait('the jump', function() return vim.api.nvim_get_current_buf() ~= shader end)
seen.definition = { vim.fn.expand('%:t'), vim.fn.line('.'), vim.fn.expand('<cword>') }
vim.cmd([[%s/float tone/float tune/]])
wait('the fault from the unsaved include', function() return #faults(shader) > 0 end)
seen.unsaved = faults(shader)

vim.cmd.buffer(shader)
vim.o.virtualedit = 'onemore'
vim.cmd([[normal! GOo.xy = max(o.xy, o.zw.]])
vim.cmd([[normal! $l]])
seen.completion = vim.tbl_map(function(one) return one.label end, ask('completion').items)
local help = ask('signatureHelp')
seen.signature = help.signatures[help.activeSignature + 1].label

io.stdout:write(vim.json.encode(seen))
vim.cmd('qall!')
