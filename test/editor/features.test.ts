import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import { HEAD } from '../plugin/project.ts'
import { useEditor } from './editor.ts'

const openProject = useEditor()
const LAMPS = `struct Lamp { vec3 position; vec2 size; };
uniform Lamp lamps[2];
// How bright it is.
float glow(Lamp lamp, out float falloff) { return falloff = lamp.size.x; }
float glow(float x) { return x; }
#define TWICE(x) (2. * (x))
`
const TOP = `${HEAD}#include "lamps.glsl"\nuniform Fog { float near; } fog;\nconst float GAIN = .1 + .2;\nin vec2 uv;\n`
const inMain = (code) => `${TOP}void main() {\n${code}\n}\nfloat later;`
const inScript = (code) =>
  `import { glsl } from 'unplugin-softshade'\nconst a = glsl\`${inMain('')}\`, b = glsl\`${inMain(code)}\``

async function ask(method, text, name = 'a.frag', files = {}, packages = []) {
  const editor = openProject({ 'lamps.glsl': LAMPS, ...files }, packages)
  await editor.type(name, text)
  return editor.ask(method)
}
const labelsOf = (list) => list?.items.map(({ label }) => label) ?? []
const completions = async (...args) => labelsOf(await ask('completion', ...args))

describe('hover', () => {
  test.each([
    ['o.xy = u‸v;', 'in vec2 uv'],
    ['float uv = 1.; o.x = uv‸;', 'glsl\nfloat uv\n'],
    ['mat3 ‸turn;', 'mat3 turn'],
    ['o.x = ‸GAIN;', 'const float GAIN = 0.3'],
    ['o.xy = ‸lamps[0].size;', 'uniform Lamp lamps[2]'],
    ['o.xy = lamps[0].si‸ze;', 'vec2 size'],
    ['o.xyz = uv.y‸xy;', 'vec3 yxy'],
    ['La‸mp lamp;', 'struct Lamp {\n  vec3 position;'],
    [
      'o.x = gl‸ow(lamps[0], o.y);',
      '// from lamps.glsl\n// How bright it is.\nfloat glow(Lamp lamp, out float falloff)\n```',
    ],
    ['o.xy = m‸ix(uv, uv, .5);', 'glsl\nvec2 mix(vec2 x, vec2 y, float amount)\n```\n\nBlends'],
    ['o = gl_Frag‸Coord;', 'in vec4 gl_FragCoord'],
    ['o.x = TW‸ICE(1.);', '#define TWICE(x) (2. * (x))'],
    ['o.xy = TWICE(u‸v);', 'in vec2 uv'],
    ['o = vec4(lamps[0].posi‸tion, ', 'vec3 position'],
    ['#ifdef OFF\nint count; cou‸nt++;\n#endif', 'int count'],
  ])('%j', async (code, shown) => {
    expect((await ask('hover', inMain(code))).contents.value).toContain(shown)
  })

  test.each(['// u‸v', 'no‸pe;', ' ‸ '])('%j has none', async (code) => {
    expect(await ask('hover', inMain(code))).toBeNull()
  })

  test('a comment cannot leave its code block', async () => {
    const { contents } = await ask('hover', '/*\n```\n![](x)\n*/\nfloat ‸f() { return 1.; }', 'a.glsl')
    expect(contents.value).toMatch(/^````glsl\n[^]*\n````$/)
  })
})

describe('definition', () => {
  const brief = (locations) =>
    locations
      .map(({ uri, range: { start } }) => `${uri.split('/').at(-1)}:${start.line}:${start.character}`)
      .join()

  test.each([
    [inMain('o.x = gl‸ow(1.);'), 'lamps.glsl:4:6'],
    [inMain('o.xy = lamps[0].‸size;'), 'lamps.glsl:0:34'],
    [inMain('o.x = fog.‸near;'), 'a.frag:4:20'],
    [inMain('‸Lamp lamp;'), 'lamps.glsl:0:7'],
    [inMain('o.x = ‸TWICE(1.);'), 'lamps.glsl:5:8'],
    [inMain('{ float uv; } o.xy = ‸uv;'), 'a.frag:6:8'],
    [inMain('o.x = ‸sin(1.);'), ''],
    [inMain('').replace('lamps', 'la‸mps'), 'lamps.glsl:0:0'],
    [`${HEAD}void f();\nvoid main() { ‸f(); }\nvoid f() {}`, 'a.frag:5:5'],
  ])('%#: %j', async (text, place) => {
    expect(brief(await ask('definition', text))).toBe(place)
  })

  test('through a name that glslify gives', async () => {
    const files = { 'n.glsl': 'float snoise(float x) { return x; }\n#pragma glslify: export(snoise)' }
    const text = `${HEAD}#pragma glslify: noisy = require(./n)\nvoid main() { o.x = noi‸sy(1.); }`
    expect(brief(await ask('definition', text, 'a.frag', files))).toBe('n.glsl:0:6')
  })

  test.each([
    ['‸pow2(1.)', 'pow2'],
    ['‸PI', 'PI'],
  ])("%s leads into three's chunk", async (code, word) => {
    const text = `#include <common>\nvoid main() { gl_FragColor = vec4(${code}); }`
    const [{ uri, range }] = await ask('definition', text, 'a.frag', {}, ['three'])
    const line = readFileSync(fileURLToPath(uri), 'utf8').split('\n')[range.start.line]
    expect([uri.split('/').at(-1), line.slice(range.start.character, range.end.character)]).toEqual([
      'common.glsl.js',
      word,
    ])
  })
})

describe('completion', () => {
  test.each([
    inMain('lamps[0].‸'),
    inMain('lamps[int(uv.x) + 1].s‸\nfloat next = 1.;'),
    inMain('o = vec4(1. + max(lamps[0].‸'),
    inMain('if (true) { Lamp a; if (a.‸'),
    inMain('for (Lamp a; a.‸'),
    inMain('for (Lamp a; ; ) o.x = true ? a.‸'),
    inMain('Lamp a, b = a.‸'),
    inMain('o.x = TWICE(Lamp(vec3(0), uv).‸'),
    inMain('oops oops oops; do { } while ((lamps[0]).‸'),
    inMain('#if 0\nint a;\n#elif defined(OFF)\nLamp a;\na.‸\n#else\n#endif'),
    inMain('#define FIRST lamps[0]\n#define SIZE FIRST.‸'),
    `${TOP}Lamp f(Lamp a) { return (a).‸`,
    `${TOP}const Lamp A = Lamp(vec3(0), vec2(0));\nconst vec2 B = A.‸`,
    `\ufeff${inMain('lamps[0]. /* which? */‸').replaceAll('\n', '\r\n')}`,
  ])('of members, case %#', async (text) => {
    expect(await completions(text)).toEqual(['position', 'size'])
  })

  test.each([
    ['uv.‸', 'x y xy r g rg s t st'],
    ['uv.yx‸', 'x y xy yx yxx yxy r g rg s t st'],
    ['(uv * mat2(1)).x.‸', ''],
    ['lamps.‸', 'length'],
    ['o.x = 1.‸', ''],
    ['// uv.‸', ''],
  ])('%j offers %j', async (code, labels) => {
    expect((await completions(inMain(code))).join(' ')).toBe(labels)
  })

  test('of the names in scope, in this version and stage', async () => {
    const labels = await completions(
      inMain('{ int gone; } int near; for (int i = 0; i < 2; i++) { o.x = s‸\nint after; }'),
    )
    const offered = [
      'near',
      'i',
      'uv',
      'glow',
      'Lamp',
      'TWICE',
      'smoothstep',
      'texture',
      'gl_FragCoord',
      'vec3',
      'return',
    ]
    const withheld = [
      'gone',
      'after',
      'later',
      'falloff',
      'texture2D',
      'gl_Position',
      'gl_FragColor',
      'barrier',
    ]
    expect([...offered, ...withheld].filter((name) => labels.includes(name))).toEqual(offered)
  })

  test.each([
    ['a struct', `${TOP}struct Room { float size; La‸`, 'a.frag', 'Lamp'],
    ['parameters', `${TOP}void f(float a, ‸) {}`, 'a.frag', 'Lamp'],
    [
      'a skipped branch',
      '#ifdef MAP\nuniform sampler2D map;\n#endif\nvoid main() {\n#if defined(MAP)\n‸\n#endif\n}',
      'a.frag',
      'map',
    ],
    [
      'glslify',
      '#pragma glslify: noisy = require(glsl-noise/simplex/2d)\nvoid main() { ‸ }',
      'a.frag',
      'noisy',
    ],
    ['an empty file', '‸', 'a.frag', 'uniform'],
    ['an inline shader', inScript('vec2 own; ‸'), 'a.ts', 'own'],
    ['a chunk of statements', 'vec2 p; if (p.x > 0.) { p.‸ }', 'a.glsl', 'xy'],
    ['a guarded chunk', '#ifndef A\n#define A\nvarying vec2 p;\nvoid f() { p.‸ }\n#endif', 'a.glsl', 'xy'],
    ['Shadertoy', 'void mainImage(out vec4 c, vec2 p) { c = iRes‸ }', 'a.glsl', 'iResolution'],
    [
      'Shadertoy, a channel',
      'void mainImage(out vec4 c, vec2 p) { c = texture(iCh‸ }',
      'a.glsl',
      'iChannel3',
    ],
    ['three', 'void main() { gl_Position = projectionMatrix * mod‸ }', 'a.vert', 'modelViewMatrix'],
    ['three, before the text shows it', 'void main() { gl_Position = proj‸ }', 'a.vert', 'projectionMatrix'],
    [
      'a marked template',
      'const n = 2, a = /* glsl */ `uniform vec2 own; void main() { int n = ${n}; own.‸ }`',
      'a.js',
      'xy',
    ],
    [
      'a material',
      "import { ShaderMaterial } from 'three'\nnew ShaderMaterial({ vertexShader: `void main() { ‸ }`, fragmentShader: '' })",
      'a.js',
      'normalMatrix',
    ],
    ["three's chunks", '#include <common>\nvoid main() { ‸ }', 'a.frag', 'pow2'],
  ])('in %s', async (_, text, name, label) => {
    expect(await completions(text, name, {}, ['three', 'glsl-noise'])).toContain(label)
  })

  test('in an include, of what its open includer declares', async () => {
    const editor = openProject({ 'lamps.glsl': LAMPS, 'body.glsl': '' })
    await editor.type('a.frag', inMain('#ifndef OFF\n#include "body.glsl"\n#endif'))
    await editor.diagnostics('a.frag')
    await editor.type('body.glsl', 'o.x = fog.‸')
    expect(labelsOf(await editor.ask('completion'))).toEqual(['near'])
  })

  test('keeps up with single keys', async () => {
    const editor = openProject({ 'lamps.glsl': LAMPS })
    for (const typed of ['p', 'p.', 'p.z', 'p.', 'p']) {
      await editor.type('a.frag', inMain('').replace('#include', `void f(vec3 p) { ${typed}‸ }\n#include`))
      expect(labelsOf(await editor.ask('completion'))).toContain(typed === 'p' ? 'p' : 'xyz')
      await editor.diagnostics('a.frag')
    }
  })
})

describe('signature help', () => {
  test.each([
    ['glow(lamps[0], ‸', 'float glow(Lamp lamp, out float falloff)', 'out float falloff'],
    [
      'o.xy = smoothstep(uv, max(uv, vec2(1, 2)), (1. + ‸',
      'vec2 smoothstep(vec2 edge0, vec2 edge1, vec2 x)',
      'vec2 x',
    ],
    ['o.x = max(1., step(‸));', 'float step(float edge, float x)', 'float edge'],
    ['Lamp(vec3(0), ‸', 'Lamp(vec3 position, vec2 size)', 'vec2 size'],
    ['o = vec4(lamps[0].position, ‸', 'vec4(vec3 xyz, float w)', 'float w'],
    ['TWICE(‸', 'TWICE(x)', 'x'],
  ])('%j', async (code, label, parameter) => {
    const { signatures, activeSignature, activeParameter } = await ask('signatureHelp', inMain(code))
    const active = signatures[activeSignature]
    expect([active.label, active.label.slice(...active.parameters[activeParameter].label)]).toEqual([
      label,
      parameter,
    ])
  })

  test.each(['if (‸', 'sin(1.)‸', 'nope(‸'])('%j has none', async (code) => {
    expect(await ask('signatureHelp', inMain(code))).toBeNull()
  })
})

test("the outline has the file's own declarations, also an unfinished one", async () => {
  const symbols = await ask(
    'documentSymbol',
    `${TOP}#define N 2\nstruct S {\n  int a, b;\n};\nvoid f();\nvoid f() {\n}\nvoid main() {\n  o.‸`,
  )
  const brief = ({ name, range, children }) =>
    `${name} ${range.start.line}-${range.end.line}${children ? ` (${children.map(brief)})` : ''}`
  expect(symbols.map(brief)).toEqual([
    'o 2-2',
    'Fog 4-4 (near 4-4)',
    'GAIN 5-5',
    'uv 6-6',
    'N 7-7',
    'S 8-10 (a 9-9,b 9-9)',
    'f 12-13',
    'main 14-15',
  ])
})
