import { existsSync, statSync } from 'node:fs'
import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping'
import ts from 'typescript'
import { describe, expect, test } from 'vitest'
import { compile } from '../../src/compiler/index.ts'
import { glsl } from '../../src/index.ts'
import { transformScript } from '../../src/plugin/inline.ts'
import { toSettings } from '../../src/plugin/options.ts'
import { literal } from '../../src/plugin/output/module.ts'
import { transformShader } from '../../src/plugin/transform.ts'
import { call } from '../../src/runtime/functions/index.ts'
import { bundlers } from './bundle.ts'
import { createProject, frag, pixel, places } from './project.ts'

const apply = (transform, project, name, options) =>
  transform(project.read(name), project.path(name), { settings: toSettings(options), root: project.root })
const evaluate = (code) => import(`data:text/javascript;base64,${Buffer.from(code).toString('base64')}`)

describe('the module', () => {
  test('text and names stay data', async () => {
    const comment = '/// `${globalThis.x = 1}` </script><!-- \u2028 "__proto__": \\u */'
    const name = "`${a}'.frag"
    const project = createProject({ [name]: frag(`${comment}\nuniform float constructor;`) })
    const { code } = await apply(transformShader, project, name)
    expect(code).not.toMatch(/<\/script|<!--|\u2028|\bimport\b/)
    const module = await evaluate(code)
    expect([module.source.includes(comment), module.default.name]).toEqual([true, name])
    expect(module.default).toBe(module.shader)
    expect(module.shader.reflection).toBe(module.reflection)
  })

  test('a file that starts like a module of ours is still GLSL, and a module of ours is left alone', async () => {
    const project = createProject({ 'a.frag': frag('') })
    const { code } = await apply(transformShader, project, 'a.frag')
    project.write('again.frag', code)
    project.write('forged.frag', `${code}globalThis.ran = true`)
    expect(await apply(transformShader, project, 'again.frag')).toBeUndefined()
    expect(places(await apply(transformShader, project, 'forged.frag'))[0]).toMatch(
      /^forged.frag:2:\d+ error/,
    )
  })

  test('defaults that JSON has no number for survive it', async () => {
    const text = `#version 330
uniform vec4 v = vec4(1. / 0., -1. / 0., 0. / 0., -0.);
out vec4 o;
void main() { o = vec4(v.x > 1e38, v.y < -1e38, isnan(v.z), 1. / v.w < 0.); }`
    const { shader } = await evaluate(
      (await apply(transformShader, createProject({ 'a.frag': text }), 'a.frag')).code,
    )
    const compiled = compile(text).shader
    expect(shader.reflection.uniforms[0].default.map(Number)).toEqual([Infinity, -Infinity, NaN, -0])
    for (const one of [shader, compiled, JSON.parse(JSON.stringify(compiled))])
      expect(pixel({ shader: one })).toEqual([255, 255, 255, 255])
  })

  test('a key called __proto__ stays a key', async () => {
    const value = JSON.parse('{"__proto__":{"a":1},"b":",\\"__proto__\\":"}')
    expect(JSON.stringify((await evaluate(`export default ${literal(value)}`)).default)).toBe(
      JSON.stringify(value),
    )
  })

  test("a chunk's own functions are exported, with a suffix where the name is taken", async () => {
    const names = ['height', 'source', 'source_', 'delete', 'shader', 'needy']
    const text = names.map(
      (name) => `float ${name}(float x) { return ${name === 'needy' ? 'scene' : 'helper'}(x); }`,
    )
    const project = createProject({
      'a.glsl': `#include b\n${text.join('\n')}`,
      'b.glsl': 'float helper(float x) { return x; }',
    })
    const module = await evaluate((await apply(transformShader, project, 'a.glsl')).code)
    const functions = Object.entries(module).filter(([, value]) => value.overloads)
    expect(Object.fromEntries(functions.map(([key, { name }]) => [key, name]))).toEqual({
      height: 'height',
      source__: 'source',
      source_: 'source_',
      delete_: 'delete',
      shader_: 'shader',
      needy: 'needy',
    })
    expect(call(module.delete_, 0.5)).toBe(0.5)
    expect(() => call(module.needy, 0.5)).toThrow(/scene/)
  })

  test('each function is dropped on its own', async () => {
    const project = createProject({
      'a.glsl': 'float wanted() { return 1.; }\nfloat spare() { return 2.; }',
      'main.js': "import { wanted } from './a.glsl'\nconsole.log(wanted)",
    })
    await bundlers.vite(project)
    expect(project.read('out/main.js')).toContain('wanted')
    expect(project.read('out/main.js')).not.toContain('spare')
  })
})

describe('inline shaders', () => {
  const IMPORT = "import { glsl } from 'unplugin-softshade'\n"
  const inline = (text, name = 'a.ts') => apply(transformScript, createProject({ [name]: text }), name)

  test('are compiled in place, with a source map', async () => {
    const script = `import { glsl as g } from 'unplugin-softshade'
const quoted = 'g\`no\`' // g\`no\`
export const make = () => g\`
  ${frag('uniform float k;')}\`
export const text = g.source\`float f; // c\`, after = { g: quoted }.g`
    const { code, map, diagnostics } = await inline(script)
    const module = await evaluate(code)
    expect([diagnostics, module.make().reflection.uniforms[0].name, module.text, module.after]).toEqual([
      [],
      'k',
      'float f;',
      'g`no`',
    ])
    const lines = code.slice(0, code.indexOf('after')).split('\n')
    const place = originalPositionFor(new TraceMap(map.toString()), {
      line: lines.length,
      column: lines.at(-1).length,
    })
    expect(script.split('\n')[place.line - 1].slice(place.column)).toMatch(/^after/)
  })

  test.each([
    ['a.tsx', `${IMPORT}const a: unknown = <p>it's {glsl\`\nvoid main() { oops(); }\`}</p>`],
    [
      'a.vue',
      `<template><p>it's</p></template><script setup>${IMPORT}glsl\`\nvoid main() { oops(); }\`</script>`,
    ],
  ])('errors point into %s', async (name, text) => {
    expect(places(await inline(text, name))).toEqual([`${name}:3:15 error`])
  })

  test("errors point into Astro's front matter and its scripts", async () => {
    const tag = 'glsl`void main() { oops(); }`'
    const page = `---\n${IMPORT}${tag}\n---\n<p>it's glsl</p>\n<script>\n${IMPORT}${tag}</script>`
    expect(places(await inline(page, 'a.astro'))).toEqual(['a.astro:3:20 error', 'a.astro:8:20 error'])
  })

  test('what cannot be compiled at build time is refused', async () => {
    expect(places(await inline(`${IMPORT}glsl\`a \${b}\`\nconst alias = glsl`))).toEqual([
      'a.ts:2:8 error',
      'a.ts:3:15 error',
    ])
    expect(() => glsl`void main() {}`).toThrow(/add the unplugin-softshade plugin/)
  })

  test("another package's tag is left alone", async () => {
    expect(
      await inline("import { glsl } from 'other'\nimport type { Shader } from 'unplugin-softshade'\nglsl`x`"),
    ).toBeUndefined()
  })
})

describe('declarations', () => {
  const SHADERS = {
    'src/a.frag': frag(`struct Lamp { vec3 tint; float on[2]; };
uniform Scene { vec2 sun; } scene; uniform Loose { float fog; };
uniform Lamp lamps[2]; uniform float time; uniform vec2 at; uniform bool lit; uniform mat2 turn; uniform sampler2D image; uniform vec2 path[2];`),
    'src/none.frag.glsl': frag(''),
    'src/f.glsl':
      'struct P { vec2 at; };\nfloat source(P p, out int n) { n = 1; return p.at.x; }\nfloat needy() { return g(); }',
  }
  const USE = `import { call } from 'unplugin-softshade/functions'
import { createTexture, render } from 'unplugin-softshade/runtime'
import { glsl } from 'unplugin-softshade'
import a, { source, reflection } from './a.frag'
import none from './none.frag.glsl'
import other from './undeclared.vert'
import { source_ } from './f.glsl'
const size = { width: 1, height: 1 }
const image = createTexture({ ...size, data: new Uint8ClampedArray(4) })
render(a, { ...size, uniforms: { time: 1, at: [1, 2], lit: true, turn: new Float32Array(4), image, path: [[1, 2], [3, 4]] } })
render(a, { ...size, uniforms: { lamps: [{ tint: [1, 2, 3] }, { on: [0, 1] }], path: [1, 2, 3, 4] } })
render(a, { ...size, uniforms: { scene: { sun: [1, 2] }, Scene: new Float32Array(4), fog: 1 } })
render(a, { ...size, uniforms: { image: render(none, size) } })
render(other, { ...size, uniforms: { anything: source.length + reflection.uniforms.length } })
// @ts-expect-error
other.nothing
// @ts-expect-error
image.internal
// @ts-expect-error
image.context.heap
render(other, { ...size, context: image.context })
render(glsl\`\`, size)
export const sum: number = call(source_, { at: [1, 2] }).n + call(source_, { at: [1, 2] }).result
// @ts-expect-error
call(source_, { at: 1 })
${[
  'tmie: 1',
  'scene: { moon: 1 }',
  'time: [1, 2]',
  'at: [1, 2, 3]',
  'image: 1',
  'lamps: [{ tnit: [1, 2, 3] }, {}]',
]
  .map((wrong) => `// @ts-expect-error\nrender(a, { ...size, uniforms: { ${wrong} } })`)
  .join('\n')}
// @ts-expect-error
render(none, { ...size, uniforms: { time: 1 } })`

  test.each([
    ['bundler', 'esnext', true],
    ['nodenext', 'nodenext', '.types'],
  ])('make a wrong uniform a type error under %s resolution', async (moduleResolution, module, dts) => {
    const project = createProject({ ...SHADERS, 'src/use.ts': USE })
    for (const name of Object.keys(SHADERS)) await apply(transformShader, project, name, { dts })
    const compilerOptions = {
      strict: true,
      module,
      moduleResolution,
      allowArbitraryExtensions: true,
      rootDirs: ['.', '.types'],
      types: ['unplugin-softshade/client'],
      lib: ['es2023', 'dom'],
      skipDefaultLibCheck: true,
    }
    const { options } = ts.parseJsonConfigFileContent(
      { compilerOptions },
      ts.sys,
      project.root,
      {},
      project.path('tsconfig.json'),
    )
    const faults = ts.getPreEmitDiagnostics(ts.createProgram([project.path('src/use.ts')], options))
    expect(
      faults.map(
        ({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
      ),
    ).toEqual([])
  })

  test("are rewritten only when they change, and never over a person's file or in a dependency", async () => {
    const project = createProject({
      'a.frag': frag(''),
      'b.frag': frag(''),
      'b.d.frag.ts': '// mine',
      'node_modules/p/c.frag': frag(''),
    })
    const declare = (name) => apply(transformShader, project, name, { dts: true })
    await declare('a.frag')
    const { ino } = statSync(project.path('a.d.frag.ts'))
    await declare('a.frag')
    expect(statSync(project.path('a.d.frag.ts')).ino).toBe(ino)
    expect([places(await declare('b.frag')), project.read('b.d.frag.ts')]).toEqual([
      ['b.d.frag.ts:1:1 warning'],
      '// mine',
    ])
    await declare('node_modules/p/c.frag')
    expect(existsSync(project.path('node_modules/p/c.d.frag.ts'))).toBe(false)
  })
})
