import { describe, expect, test } from 'vitest'
import { compile, formatDiagnostic } from '../../src/compiler/index.ts'
import { toSettings } from '../../src/plugin/options.ts'
import { minify } from '../../src/plugin/text/print.ts'
import { build, createProject, errors, frag, HEAD, pixel, places } from './project.ts'

const K = 'const float K = .2;'
const RED = 'vec4(K, 0., 0., 1.)'

describe('includes', () => {
  test.each([
    '#include "lib/k.glsl"',
    "#include 'lib/k.glsl';",
    '#include lib/k',
    '#include ./lib/k.glsl; // why',
    '#include lib/k// why',
    '#INCLUDE "lib/k"',
    '#include"lib/k"',
    '  # include "lib\\k.glsl"',
    'float a; #include lib/k; float b;',
    '#include "/lib/k"',
    '#include "my libs/é.v2"',
    '#include "@/k"',
    '#include "pack/math/k.glsl"',
  ])('%s', async (line) => {
    const files = {
      'src/../a.frag': frag(line, RED),
      'lib/k.glsl': K,
      'my libs/é.v2.glsl': K,
      'node_modules/pack/package.json': '{"exports":{"./*":"./dist/*.js"}}',
      'node_modules/pack/math/k.glsl': '#include "../k.glsl"',
      'node_modules/pack/k.glsl': K,
    }
    const built = await build(files, { alias: { '@': 'lib' } })
    expect(built.diagnostics).toEqual([])
    expect(built.source).toContain(K)
    expect(pixel(built)).toEqual([51, 0, 0, 255])
  })

  test('the extension that other compilers want for `#include` is taken out', async () => {
    const built = await createProject().withFixture('google-include').build('main.frag')
    expect([built.diagnostics, pixel(built)]).toEqual([[], [51, 102, 0, 255]])
    expect(built.source).not.toContain('#extension')
  })

  test.each([
    '#include “k.glsl”',
    '#include ‘k.glsl’',
    '#include "k.glsl”',
    '#include“my k.glsl”',
    '#pragma glslify: k = require(“./k.glsl”)',
    '#pragma glslify: import(‘./k.glsl’)',
  ])('curly quotes are named in %s', async (line) => {
    expect(errors(await build({ 'a.frag': frag(line, RED), 'k.glsl': K }))).toEqual([
      expect.stringMatching(/^a.frag:4: the path is in curly quotes/),
    ])
  })

  test.each([
    ['a.frag', frag('#include k.glsl')],
    ['a.frag', frag('#pragma glslify: require(./k.glsl)')],
    ['a.wgsl', '#include k.glsl'],
  ])('UTF-16 is named in what %s brings in', async (name, text) => {
    expect(errors(await build({ [name]: text, 'k.glsl': Buffer.from(`\ufeff${K}`, 'utf16le') }))).toEqual([
      expect.stringMatching(/^k.glsl:1: .*UTF-16/),
    ])
  })

  test('one in a comment is none', async () => {
    expect(
      (await build({ 'a.frag': frag('// #include "x"\n/* #include y\n#include z */') })).diagnostics,
    ).toEqual([])
  })

  test("a fault has the included file's position, and the chain", async () => {
    const { diagnostics } = await createProject().withFixture('include').build('typo.frag')
    expect(diagnostics.map(formatDiagnostic)).toEqual([
      expect.stringMatching(/^tone.glsl:4:10: error: .*smoothstpe[^]*included from typo.frag:5$/),
    ])
  })

  test('a missing file is a located error with the paths tried', async () => {
    const project = createProject().withFixture('include')
    const built = await project.build('missing.frag')
    expect(errors(built)).toEqual([
      expect.stringMatching(/^missing.frag:5: .*tried absent.glsl, node_modules\/absent.glsl/),
    ])
    expect(built.dependencies.missing).toContain(project.path('absent.glsl'))
  })

  test.each(['#include', '#include "k.glsl', '#include <common'])('%s is malformed', async (line) => {
    expect((await build({ 'a.frag': frag(line) })).diagnostics).toMatchObject([
      { code: 'include-syntax', line: 4 },
    ])
  })

  test('empty lines count toward the limit, as each takes memory', async () => {
    expect((await build({ 'a.frag': '\n'.repeat(2e6) })).diagnostics).toMatchObject([
      { code: 'include-limit' },
    ])
  })

  test('a missing file in a skipped branch warns, and leaves the GPU an #error', async () => {
    const built = await build({ 'a.frag': frag('#ifdef FANCY\n#include "fancy"\n#endif') })
    expect(places(built)).toEqual(['a.frag:5:1 warning'])
    expect(built.source).toMatch(/#ifdef FANCY\s+#error include-not-found\s+#endif/)
  })

  test('a true cycle is one located error', async () => {
    const built = await build({
      'a.frag': frag('#include b'),
      'b.glsl': `${K}\n#include c`,
      'c.glsl': '\n#include b',
    })
    expect(errors(built)).toEqual([expect.stringMatching(/^c.glsl:2: .*b.glsl -> c.glsl -> b.glsl/)])
  })

  test.each([
    ['a guard', `#ifndef B\n#define B\n#include c\n${K}\n#endif`],
    ['#pragma once', `#pragma once\n#include c\n${K}`],
    ['another condition', `#if !defined(B)\n#define B\n#include c\n${K}\n#endif`],
  ])('%s ends a cycle', async (_, text) => {
    const built = await build({ 'a.frag': frag('#include b', RED), 'b.glsl': text, 'c.glsl': '#include b' })
    expect(built.diagnostics).toEqual([])
    expect(pixel(built)).toEqual([51, 0, 0, 255])
  })

  test.each([
    ['#pragma once\n', {}],
    ['', { removeDuplicatedImports: true }],
  ])('once means once whichever branch is live (%j)', async (pragma, options) => {
    const files = {
      'a.frag': frag('#ifdef X\n#include k\n#endif\n#include k\n#include k', RED),
      'k.glsl': pragma + K,
    }
    const { source } = await build(files, options)
    for (const X of [true, false]) expect(compile(source, { defines: { X } }).diagnostics).toEqual([])
  })

  test('a repeat is inlined again, and warns unless it is guarded', async () => {
    const text = `${HEAD}void main() { o = vec4(0, 0, 0, 1);\n#include add\n#include add\n}`
    const files = { 'a.frag': text, 'add.glsl': 'o.r += .2;' }
    expect(places(await build(files))).toEqual(['a.frag:6:1 warning'])
    const quiet = await build(files, { warnDuplicatedImports: false })
    expect([quiet.diagnostics, pixel(quiet)]).toEqual([[], [102, 0, 0, 255]])
  })

  const doubling = (wrap) => ({
    'a.frag': frag('#include f0'),
    ...Object.fromEntries(
      Array.from({ length: 40 }, (_, i) => [`f${i}.glsl`, wrap(`#include f${i + 1}\n`.repeat(2), i)]),
    ),
    'f40.glsl': '',
  })

  test('guarded files that each include the next twice stay small', async () => {
    const built = await build(doubling((text, i) => `#ifndef F${i}\n#define F${i}\n${text}#endif`))
    expect([built.diagnostics, built.source.length < 3000]).toEqual([[], true])
  })

  test('unguarded ones are refused', async () => {
    const built = await build(
      doubling((text) => `${text};`),
      { warnDuplicatedImports: false },
    )
    expect(errors(built)).toEqual([expect.stringContaining('more than 10000 files')])
  })

  test("vite-plugin-glsl's options keep their meaning", async () => {
    const files = { 'a.frag': frag('@import k\n#pragma  include "j"', RED), 'k.h': K, 'j.h': 'float j;' }
    const options = { importKeywords: ['@import', '#pragma include'], defaultExtension: 'h' }
    expect(pixel(await build(files, options))).toEqual([51, 0, 0, 255])
    const project = createProject({ 'a.frag': frag('#include /k', RED), 'deep/k.glsl': K })
    const root = `/${'../'.repeat(30)}${project.path('deep')}`
    expect(pixel(await project.build('a.frag', { root }))).toEqual([51, 0, 0, 255])
  })

  test('what onComplete returns is exported, and is what runs', async () => {
    const files = { 'a.frag': frag('', 'vec4($RED, 0., 0., 1.)') }
    const built = await build(files, { onComplete: async (text) => text.replace('$RED', '.4') })
    expect([built.source.includes('.4'), pixel(built)]).toEqual([true, [102, 0, 0, 255]])
    expect(places(await build(files, { onComplete: (text) => `${text}\n` }))[0]).toBe('a.frag:5:24 error')
  })

  test('a misspelt option is refused with the choices', () => {
    expect(() => toSettings({ minfy: true })).toThrow(/unknown option `minfy`.*minify/)
    expect(() => toSettings({ defines: { A: '1\n#error' } })).toThrow(/one line/)
  })
})

describe('chunks', () => {
  test.each([
    ['constants', 'const float HALF = .4;'],
    ["its includer's names", 'vec3 f(Ray r) { return scene(r.origin) * scale + float(STEPS); }'],
    ['either dialect', 'uniform sampler2D t;\nvec4 f(vec2 p) { return texture2D(t, p) * float(1u << 2); }'],
    ['bare statements', 'diffuseColor.rgb *= 2.;\nif (vUv.x > .5) discard;'],
    ['nothing', ''],
  ])('a file of %s builds alone', async (_, text) => {
    const built = await build({ 'a.glsl': text })
    expect(errors(built)).toEqual([])
    expect(() => pixel(built)).toThrow(/main/)
  })

  test('the fixtures build alone', async () => {
    const project = createProject().withFixture('include')
    for (const name of ['half.glsl', 'tone.glsl']) expect(errors(await project.build(name))).toEqual([])
  })

  test('a type error in one still fails', async () => {
    expect(places(await build({ 'a.glsl': 'float f() {\n  return vec2(1.);\n}' }))).toEqual([
      expect.stringMatching(/^a.glsl:2:\d+ error/),
    ])
  })
})

describe('source', () => {
  test.each(['\ufeff', '\n\n', '/* licence\n*/\r\n/// notes\r\n  '])(
    'starts with #version after %j',
    async (above) => {
      const built = await build({ 'a.frag': above + frag(K, RED) })
      expect([built.source.slice(0, 16), pixel(built)]).toEqual(['#version 300 es\n', [51, 0, 0, 255]])
    },
  )

  test.each(['\r\n', '\r'])('is the same with %j', async (ending) => {
    const files = {
      'a.frag': frag('#include k // c\n#define A \\\n 1', RED),
      'k.glsl': `#pragma once\n${K}\n`,
    }
    const saved = Object.entries(files).map(([name, text]) => [
      name,
      `\ufeff${text.replaceAll('\n', ending)}`,
    ])
    const [plain, other] = [await build(files), await build(Object.fromEntries(saved))]
    expect([other.source, other.shader]).toEqual([plain.source, plain.shader])
  })

  test('a kept comment cannot swallow the next line', async () => {
    const { source } = await build({ 'a.frag': frag(`/// /\\ \n${K}`, RED) })
    expect(pixel(compile(source))).toEqual([51, 0, 0, 255])
  })

  test('loses comments but not code', async () => {
    const { source } = await build({
      'a.frag': frag('/* https://a.example */\nconst float/**/K=1.; // x\n/// kept\n/* y */'),
    })
    expect(source).toContain('const float K=1.;\n/// kept')
  })

  test("keeps every branch, and has the build's defines unless the host gives its own", async () => {
    const text = frag('#if Q > 1\nconst float K = .4;\n#else\nconst float K = .2;\n#endif', RED)
    const built = await build({ 'a.frag': text }, { defines: { Q: 2, UNUSED: 1 } })
    expect(pixel(built)).toEqual([102, 0, 0, 255])
    expect(built.source).not.toContain('UNUSED')
    expect(pixel(compile(built.source))).toEqual([102, 0, 0, 255])
    expect(pixel(compile(built.source, { defines: { Q: 1 } }))).toEqual([51, 0, 0, 255])
  })

  test.each([
    ['float\nf(){const\nfloat k=1.;return k + +k - -k;}', 'float f(){const float k=1.;return k+ +k- -k;}'],
    ['a / /**/ *b; c = 1 . x; 0xE + 1', 'a/ *b;c=1 .x;0xE +1'],
    ['a;\n  #define F (x)  + 1 // c\n#define G(x) \\\n x\nb;', 'a;\n#define F (x) + 1\n#define G(x) x\nb;'],
    ['flo\\\nat a;', 'float a;'],
  ])('minifies %j', (text, expected) => expect(minify(text)).toBe(expected))

  test('WGSL passes through, with its includes', async () => {
    const files = {
      'a.wgsl': '/* a /* b */ c */\n#include "b.wgsl"\n@vertex\nfn f() -> vec4<f32> {}',
      'b.wgsl': 'var a : array<vec2<f32> > = x;',
    }
    const built = await build(files, { minify: true })
    expect([built.source, built.shader]).toEqual([
      'var a:array<vec2<f32> > =x;@vertex fn f()->vec4<f32>{}',
      undefined,
    ])
    expect(places(await build({ 'a.wgsl': '\n#include "b.wgsl"' }))).toEqual(['a.wgsl:2:1 error'])
  })

  test.each([
    ['a.vert', 'void main() {}', 'vertex'],
    ['a.vs.glsl', 'void main() {}', 'vertex'],
    ['a.frag.glsl', 'void main() {}', 'fragment'],
    ['a.glsl', 'void main() { gl_Position = vec4(0); }', 'vertex'],
    ['a.glsl', 'void main() { gl_FragColor = vec4(0); }', 'fragment'],
    ['a.comp', '#version 310 es\nlayout(local_size_x = 1) in;\nvoid main() {}', 'compute'],
  ])('%s with %j is a %s shader', async (name, text, stage) => {
    expect((await build({ [name]: text })).shader.reflection.stage).toBe(stage)
  })

  test('an unchecked template stays text', async () => {
    const built = await build(
      { 'a.frag': '#include k\nfloat w[${N}];', 'k.glsl': K },
      { unchecked: '*.frag' },
    )
    expect([built.diagnostics, built.source, built.shader]).toEqual([
      [],
      `${K}\n\nfloat w[\${N}];`,
      undefined,
    ])
  })

  test('a missing precision only warns', async () => {
    const built = await build({ 'a.frag': 'void main() { float k = .2; gl_FragColor = vec4(k); }' })
    expect([places(built), pixel(built)]).toEqual([[expect.stringContaining('warning')], [51, 51, 51, 51]])
  })
})
