import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { buildShader } from '../../src/plugin/build.ts'
import { toSettings } from '../../src/plugin/options.ts'
import { createProject, frag } from '../plugin/project.ts'
import { useEditor } from './editor.ts'

const openProject = useEditor()
const brief = (diagnostics) =>
  diagnostics.map(
    ({ range: { start, end }, code }) => `${start.line}:${start.character}-${end.character} ${code}`,
  )
const eventually = (read) => expect.poll(read, { timeout: 20_000 })
const TONE = 'float tone(float x) { return x; }'

test('follow the text as it is typed', async () => {
  const editor = openProject()
  await editor.type(
    'a.frag',
    frag('/* 🌈 */ float f() { return smoothstpe(0., 1., .5); }').replaceAll('\n', '\r\n'),
  )
  const diagnostics = await editor.diagnostics('a.frag')
  expect(brief(diagnostics)).toEqual(['3:28-38 unknown-function'])
  expect(diagnostics[0]).toMatchObject({ severity: 1, message: expect.stringContaining('`smoothstep`') })
  await editor.type('a.frag', frag(''))
  expect(await editor.diagnostics('a.frag')).toEqual([])
})

test('an unsaved include changes its includer, until it is closed', async () => {
  const editor = openProject({ 'tone.glsl': TONE })
  await editor.type('a.frag', frag('#include "tone.glsl"', 'vec4(tone(1.))'))
  await editor.type('tone.glsl', TONE.replace('tone', 'tune'))
  await editor.diagnostics('tone.glsl')
  expect(brief(editor.shown('a.frag'))).toEqual(['4:23-27 unknown-function'])
  await editor.close('tone.glsl')
  await eventually(() => editor.shown('a.frag')).toEqual([])
})

test('an include that was never saved is found', async () => {
  const editor = openProject()
  await editor.type('a.frag', frag('#include "tone.glsl"', 'vec4(tone(1.))'))
  expect(brief(await editor.diagnostics('a.frag'))).toEqual(['3:0-20 include-not-found'])
  await editor.type('tone.glsl', TONE)
  await eventually(() => editor.shown('a.frag')).toEqual([])
})

test('a fault in an include shows there once, and on each `#include`, and goes when the disk is mended', async () => {
  const editor = openProject({ 'lib/tone.glsl': `\n${TONE.replace('return x', 'return y')}` })
  for (const name of ['a.frag', 'b.frag']) await editor.type(name, frag('#include "lib/tone.glsl"'))
  expect(await editor.diagnostics('b.frag')).toMatchObject([
    { range: { start: { line: 3 } }, message: expect.stringContaining('in lib/tone.glsl:2: no variable') },
  ])
  await eventually(() => brief(editor.shown('lib/tone.glsl') ?? [])).toEqual(['1:29-30 unknown-variable'])
  editor.write('lib/tone.glsl', TONE)
  await editor.save('a.frag')
  await eventually(() => [editor.shown('b.frag'), editor.shown('lib/tone.glsl')]).toEqual([[], []])
})

test('a file that is open through a link is the same file', async () => {
  const editor = openProject({ 'real/tone.glsl': TONE })
  symlinkSync(editor.path('real'), editor.path('my link#1'), 'junction')
  await editor.type('my link#1/tone.glsl', '')
  await editor.type('a.frag', frag('#include "real/tone.glsl"', 'vec4(tone(1.))'))
  expect(await editor.diagnostics('a.frag')).toHaveLength(1)
})

test('inline shaders are checked, and other scripts are left alone', async () => {
  const editor = openProject()
  await editor.type(
    'a.ts',
    "import { glsl } from 'unplugin-softshade'\nglsl`void main() { oops(); }`",
    'typescript',
  )
  await editor.type('b.ts', 'const a: number = 1', 'typescript')
  expect(brief(await editor.diagnostics('a.ts'))).toEqual(['1:19-23 unknown-function'])
  expect(await editor.diagnostics('b.ts')).toEqual([])
})

test('stages are linked, from unsaved text', async () => {
  const vertex = (type) =>
    `#version 300 es\nout ${type} uv;\nvoid main() { uv = ${type}(0); gl_Position = vec4(0); }`
  const editor = openProject({ 'a.vert': vertex('vec2'), 'a.frag': '' })
  await editor.type('a.frag', frag('in vec2 uv;', 'uv.xyxy'))
  expect(await editor.diagnostics('a.frag')).toEqual([])
  await editor.type('a.vert', vertex('vec3'))
  await eventually(() => editor.shown('a.frag')).toMatchObject([{ message: expect.stringContaining('vec3') }])
  await editor.type('a.vert', vertex('vec2'))
  await eventually(() => editor.shown('a.frag')).toEqual([])
})

test('a document without a file is checked', async () => {
  const editor = openProject()
  await editor.type('untitled:Untitled-1', frag('', '1'))
  expect(await editor.diagnostics('untitled:Untitled-1')).toMatchObject([{ code: 'type-mismatch' }])
})

test("the project's config gives aliases, macros and hosts, and is read again when it changes", async () => {
  const config = (gain) => `console.log('noise')
    export default { alias: { '@': 'lib' }, defines: { GAIN: '${gain}' }, host: 'mine', hosts: { mine: { prefix: 'uniform mediump float beat;' } } }`
  const editor = openProject({ 'softshade.config.js': config('2.'), 'lib/tone.glsl': TONE })
  await editor.type('src/a.frag', frag('#include "@/tone"', 'vec4(tone(beat * GAIN))'))
  expect(await editor.diagnostics('src/a.frag')).toEqual([])
  editor.write('softshade.config.js', 'export default { alais: {} }')
  await editor.save('src/a.frag')
  await eventually(() => editor.shown('src/a.frag')[0]?.message).toMatch(/softshade.config.js.*alais/)
  editor.write('softshade.config.js', config('true'))
  await editor.save('src/a.frag')
  await eventually(() => editor.shown('src/a.frag')[0]?.message).toContain('`bool`')
})

test('a build for the editor makes no code, which would take several times as long', async () => {
  const { root, path } = createProject()
  const project = { settings: toSettings(), root, editor: { textOf() {}, onCompiled() {} } }
  expect((await buildShader(frag(''), path('a.frag'), project)).shader.code).toBe('')
})
