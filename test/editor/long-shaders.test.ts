// A long shader is checked in part after a keystroke, which must not show in the answers.
import { expect, test } from 'vitest'
import { HEAD } from '../plugin/project.ts'
import { useEditor } from './editor.ts'

const openProject = useEditor()
const lines = (diagnostics) => diagnostics.map(({ range, code }) => `${range.start.line} ${code}`)
const filler = (name) =>
  Array.from(
    { length: 100 },
    (_, n) =>
      `float ${name}${n}(float x) { /* } */\n  float own = x * gain + ${n}.;\n  return own * own + sin(own) * cos(own) - own;\n}\n`,
  ).join('')
/** `code` is on line 406, and the function `b${n}` starts on line 409 + 4n. */
const shader = (code, { gain = 'gain', change = (text) => text } = {}) =>
  change(
    `${HEAD}uniform float ${gain};\n#include "c.glsl"\n${filler('a')}float edited(vec2 p) {\n${code}\nreturn 1.;\n}\n${filler('b')}void main() { o.x = b9(1.); }`,
  )

async function opened(text) {
  const editor = openProject({ 'c.glsl': filler('c') })
  await editor.type('a.frag', text)
  await editor.diagnostics('a.frag')
  const retype = async (other) => (
    await editor.type('a.frag', other),
    lines(await editor.diagnostics('a.frag'))
  )
  return { ...editor, retype }
}

test('a new fault shows at once, and an old one stays and moves', async () => {
  const change = (text) => text.replace(/(float b5\(.*\n.*)gain/, '$1true')
  const editor = await opened(shader('', { change }))
  const [old] = editor.shown('a.frag')
  expect(await editor.retype(shader('p = c7(1.);\n', { change }))).toEqual([
    '406 type-mismatch',
    `431 ${old.code}`,
  ])
  expect(await editor.retype(shader(''))).toEqual([])
})

test('a changed declaration shows at once in the functions that use it', async () => {
  const editor = await opened(shader(''))
  expect(await editor.retype(shader('', { gain: 'grain' }))).toEqual(['4 unknown-variable'])
})

test('what a quick check cannot see follows when the typing pauses', async () => {
  const change = (text) =>
    text.replace('float a0', 'float edited(vec2 p); float back() { return edited(vec2(0)); } float a0')
  const editor = await opened(shader('', { change }))
  await editor.retype(shader('back();', { change }))
  await expect
    .poll(() => editor.shown('a.frag').map(({ code }) => code), { timeout: 20_000 })
    .toEqual(['recursion'])
})

test('requests are answered in the edited function and in any other', async () => {
  const editor = await opened(shader(''))
  await editor.type('a.frag', shader('c7(p.‸'))
  expect((await editor.ask('completion')).items[2].label).toBe('xy')
  await editor.type('a.frag', shader('p.x;').replace('return own', 'return o‸wn'))
  expect((await editor.ask('definition'))[0].range.start).toEqual({ line: 6, character: 8 })
})
