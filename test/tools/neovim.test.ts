import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readPage } from '../docs/examples.ts'
import { createProject, HEAD } from '../plugin/project.ts'
import { installProgram, succeed } from './install.ts'

test('Neovim, set up as the manual says, gets every feature of the language server', async () => {
  const project = createProject({
    'init.lua': /^```lua\n([^]*?)^```/m.exec(readPage('docs/editor.md'))[1],
    'tone.glsl': '// Compresses highlights.\nfloat tone(float x) { return x / (1. + x); }\n',
    'a.frag': `${HEAD}#include "tone.glsl"\nvoid main() {\n  o = /* 🌈 */ vec4(tnoe(2.));\n}\n`,
  })
  const nvim = process.env.NVIM_PROGRAM ?? (await installProgram('nvim', 'nvim', '0.12.2'))
  const home = Object.fromEntries(
    ['CONFIG', 'DATA', 'STATE', 'CACHE'].map((kind) => [`XDG_${kind}_HOME`, project.path('home')]),
  )
  const flags = ['--headless', '-n', '-u', 'init.lua', '-l', join(import.meta.dirname, 'neovim.lua')]
  expect(JSON.parse(await succeed(nvim, flags, project.root, home))).toEqual({
    typo: ['6: no function named `tnoe`; did you mean `tone`?'],
    hover: expect.stringContaining('// Compresses highlights.\nfloat tone(float x)'),
    outline: ['o', 'main'],
    definition: ['tone.glsl', 2, 'tone'],
    unsaved: ['6: no function named `tone`; did you mean `tune`?'],
    completion: ['x', 'y', 'xy', 'r', 'g', 'rg', 's', 't', 'st'],
    signature: 'vec2 max(vec2 x, vec2 y)',
  })
})
