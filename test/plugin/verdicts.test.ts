// What a shader is told when no script says how it is used. The fixtures' first lines give the right results.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { compile } from '../../src/compiler/index.ts'
import { loadChunks } from '../../src/plugin/hosts/three/modules.ts'
import {
  createPipeline,
  createTarget,
  createTexture,
  draw,
  readPixels,
  render,
} from '../../src/runtime/index.ts'
import { build, CHECKOUT, createProject, errors, pixel } from './project.ts'

const LIBRARIES = ['three', 'pixi.js', 'postprocessing', 'three-custom-shader-material']
const AS_TEXT = { defaultExport: 'source' }
const told = ({ diagnostics }) =>
  diagnostics.map(({ line, severity, message }) => `${line} ${severity}: ${message}`)
const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern))
const fixture = (name, packages = LIBRARIES, options = {}) =>
  createProject({}, packages)
    .withFixture('host')
    .build(name, { ...AS_TEXT, ...options })
const inThree = (text, name = 'a.frag', packages = ['three']) => build({ [name]: text }, AS_TEXT, packages)

describe.each([[['three']], [LIBRARIES]])('with %j installed', (packages) => {
  test.each([
    ['csm-pi.frag'],
    ['csm-varying-only/vs.glsl'],
    ['csm-base-material-names.frag'],
    ['pragma-shader-stage.glsl'],
    [
      'postprocessing-typo.frag',
      /^4 error: .*`sinn`; did you mean `sin`/,
      /^4 error: .*`uAmpp`; did you mean `uAmp`/,
    ],
    ['three-collision.frag', /^2 error: `luminance` is already declared.*taken to be three/],
    ['three-function-macro.frag', /^3 warning: `keep` is not declared/],
    ['three-ifdef-branch.frag', /^6 warning: .*`uColr`; did you mean `uColor`.*`USE_GLOW` is defined/],
    ['three-late-extension.frag', /^2 error: `#extension` must come before/, /^2 warning: .*remove the line/],
    ['three-missing-pi.frag', /^4 error: .*`PI`; add `#include <common>`/, /^4 error: .*did you mean `GAIN`/],
    ['three-own-round.frag', /^4 error: .*`round`.*taken to be three/],
    ['three-prepended-code.frag', /^3 warning: `myNoise` is not declared.*`hosts`/],
    ['three-removed-chunk.frag', /^5 error: .*it is now <colorspace_fragment>/, /^4 error: .*`uColr`/],
    ['three-typo-with-pixi.frag', /^5 error: no function named `smoothstpe`; did you mean `smoothstep`\?$/],
  ])('%s', async (name, ...expected) => {
    expect(told(await fixture(name, packages))).toEqual(like(...expected))
  })
})

describe('three', () => {
  test.each(['three-collision.frag', 'three-own-round.frag'])(
    '%s fails when the host is named too',
    async (name) => {
      expect(errors(await fixture(name, LIBRARIES, { host: 'three' }))).toEqual([
        expect.not.stringContaining('taken to be'),
      ])
    },
  )

  test('a guess does not stop a shader that may only be meant for the runtime', async () => {
    const options = { defaultExport: 'shader' }
    const built = await fixture('three-collision.frag', ['three'], options)
    expect(told(built)).toContainEqual(expect.stringMatching(/^2 warning: `luminance` is already declared/))
    expect(pixel(built, { luminance: 0.2 })).toEqual([51, 51, 51, 51])
    expect(errors(await fixture('three-prepended-code.frag', ['three'], options))).toEqual(
      like(/`hosts`.*`unchecked`/),
    )
  })

  test.each([
    ['three-r125', 'gl_FragColor = LinearTosRGB(vec4(GAMMA_FACTOR));', false],
    ['three', 'gl_FragColor = LinearTosRGB(vec4(1));', true],
    ['three-r125', 'gl_FragColor = sRGBTransferOETF(vec4(1));', true],
    ['three-r162', '#include <encodings_fragment>', false],
    ['three-r125', '#include <colorspace_fragment>', true],
  ])('the prefix and the chunks are those of %s: %s', async (three, line, isTold) => {
    const built = await inThree(`void main() {\ngl_FragColor = viewMatrix[0];\n${line}\n}`, 'a.frag', [three])
    expect(built.diagnostics.length).toBe(Number(isTold))
  })

  test.each(['three-r125', 'three-r162', 'three'])(
    'every chunk of %s is read as it exports it',
    async (three) => {
      const path = join(CHECKOUT, 'node_modules', three, 'src/renderers/shaders/ShaderChunk.js')
      expect({ ...loadChunks(path) }).toEqual(createRequire(import.meta.url)(path).ShaderChunk)
    },
  )

  test('an unknown chunk hides no typo', async () => {
    const text =
      'uniform vec3 uColor;\nfloat a = oops;\n#include <wind>\nvoid main() { gl_FragColor = vec4(uColr, gust()); }'
    expect(told(await inThree(text))).toEqual(
      like(/^3 warning: the chunk <wind>/, /^2 error: .*`oops`/, /^4 warning: .*`uColor`\?/),
    )
  })

  test.each([
    ['const float COLOR_A = 1.;', 'COLOR_B'],
    ['#define MIN_STEPS 1', 'MAX_STEPS'],
    ['#define LIGHT1 1', 'LIGHT2'],
    ['int steps = 1;', 'STEPS'],
  ])('beside `%s`, %s may well be a define', async (line, name) => {
    expect((await inThree(`${line}\nvoid main() { gl_FragColor = vec4(${name}); }`)).failed).toBe(false)
  })

  test.each([
    ['material.defines.PI = 3', false],
    ['const defines = { PI: Math.PI }', false],
    ['const turn = 2 * Math.PI // PI', true],
  ])('PI, where a script has `%s`', async (script, fails) => {
    const files = { 'a.frag': 'void main() { gl_FragColor = vec4(PI); }', 'app.js': script }
    expect((await build(files, AS_TEXT, ['three'])).failed).toBe(fails)
  })
})

describe('skipped branches', () => {
  const check = async (lines) =>
    told(
      await inThree(
        `uniform float gain;\nvoid main() {\nfloat x = 0.;\n${lines}\ngl_FragColor = vec4(x);\n}`,
      ),
    )

  test.each([
    ['#ifdef A\nx = 1;\n#endif', /^5 warning: .*`A` is defined/],
    ['#if defined(A) && !defined(B)\nx = gian;\n#endif', /^5 warning: .*`gain`/],
    ['#ifdef A\nx = 1.;\n#elif defined(B)\nx = sinn(x);\n#endif', /^7 warning: .*`sin`.*`B` is defined/],
    ['#ifndef MODE\n#define MODE 0\n#endif\n#if MODE == 2\nx = gain.y;\n#endif', /^8 warning: .*`MODE` is 2/],
    ['#ifdef A\n#ifdef B\nx = gain\n#endif\n#endif', /^6 warning: .*`A` is defined and `B` is defined/],
  ])('%j has a fault', async (lines, expected) => expect(await check(lines)).toEqual(like(expected)))

  test.each([
    '#if 0\nx = gian;\n#endif',
    '#ifndef GL_ES\nx = 1;\n#endif',
    '#ifdef TINT\nx *= TINT.r;\n#endif',
    '#ifdef SHAPE\nx = SHAPE(x);\n#endif',
    '#ifdef A\nfloat y = 1.;\n#endif\n#ifdef B\nfloat y = 2.;\n#endif',
    '#ifdef A\nfloat y = 1.;\n#endif\n#ifdef A\nx = y;\n#endif',
    '#ifdef SHADERTOY\nx = iTime;\n#endif',
    '#define FIXED 1\n#if FIXED == 2\nx = gian;\n#endif',
  ])('%j has none', async (lines) => expect(await check(lines)).toEqual([]))
})

describe('the stage', () => {
  const stageOf = async (name, text) => (await inThree(text, name)).shader?.reflection.stage

  test.each([
    'vs.glsl',
    'wave.vertex.glsl',
    'waveVertex.glsl',
    'wave_vert.glsl',
    'VertexShader.glsl',
    'vertex/wave.glsl',
  ])('of %s is in its name', async (name) =>
    expect(await stageOf(name, 'void main() { vec2 a = uv; }')).toBe('vertex'),
  )

  test.each([
    ['a.glsl', 'varying vec2 spot; void main() { spot.xy = uv; }', 'vertex'],
    ['a.glsl', 'out vec2 spot; void main() { spot = uv; }', 'vertex'],
    ['a.glsl', 'in vec2 spot; out float depth; void main() { depth = spot.x; }', 'fragment'],
    ['vertexColors.glsl', 'void main() { gl_FragColor = vec4(1); }', 'fragment'],
    ['invert.glsl', 'out vec4 o; void main() { o = vec4(1); }', 'fragment'],
    [
      'a.glsl',
      '#ifdef VERTEX\nvoid main() { gl_Position = vec4(1); }\n#else\nvoid main() { discard; }\n#endif',
      'fragment',
    ],
  ])('of %s with %j is %s', async (name, text, stage) => expect(await stageOf(name, text)).toBe(stage))

  test('is what a pragma says, to the compiler too', async () => {
    const built = await fixture('pragma-shader-stage.glsl', [])
    expect([built, compile(built.source)].map(({ shader }) => shader.reflection.stage)).toEqual([
      'vertex',
      'vertex',
    ])
  })

  test('is named by a message that rests on a guess at it, and by no other', async () => {
    expect(errors(await inThree('void main() {\nvec2 a = uv;\nfloat b = 1;\n}', 'a.glsl'))).toEqual([
      expect.stringMatching(/^a.glsl:2: .*taken for a fragment shader.*shader_stage\(vertex\)/),
      expect.not.stringContaining('taken for'),
    ])
  })
})

test('pixi compiles GLSL ES 1.00 unless the text has `#version`', async () => {
  for (const packages of [[], ['pixi.js'], LIBRARIES]) {
    const found = errors(await fixture('pixi-es3-without-version.frag', packages))
    expect(found).toEqual(like(/:4: .*`out vec4 finalColor;`/, /:6: .*`texelFetch`/))
  }
})

describe('Shadertoy', () => {
  test.each(['shadertoy-main-in-skipped-branch.glsl', 'shadertoy-ich0.glsl'])('%s', async (name) => {
    const built = await fixture(name, [])
    expect([built.diagnostics, pixel(built)]).toEqual([[], [51, 102, 0, 255]])
  })

  test('a buffer keeps its alpha', async () => {
    const fragment = (await fixture('shadertoy-buffer-alpha.glsl', [])).shader
    const corners =
      '#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }'
    const pipeline = createPipeline({ vertex: compile(corners).shader, fragment })
    let [from, to] = [0, 1].map(() => createTexture({ width: 1, height: 1, format: 'rgba32f' }))
    for (let pass = 0; pass < 3; pass++) {
      draw(createTarget({ color: to }), pipeline, { count: 3, uniforms: { iChannel0: from } })
      ;[from, to] = [to, from]
    }
    expect([...readPixels(from, { type: 'floats' }).data]).toEqual([3, 3, 3, 3])
  })
})

describe.each([[[]], [LIBRARIES]])('an effect for postprocessing, with %j installed', (packages) => {
  const image = (body) =>
    `void mainImage(const in vec4 inputColor, const in vec2 uv, out vec4 outputColor) { ${body} }`
  const inputBuffer = () =>
    createTexture({ width: 2, height: 1, data: new Uint8ClampedArray([10, 20, 30, 255, 40, 50, 60, 255]) })

  test('renders over its input', async () => {
    const text = `uniform float time;\nvoid mainUv(inout vec2 uv) { uv.x = 1. - uv.x; }\n${image('outputColor = vec4(inputColor.r, time, texelSize.x * .4, aspect / resolution.x);')}`
    const built = await build({ 'a.frag': text }, {}, packages)
    expect(built.diagnostics).toEqual([])
    const { data } = render(built.shader, {
      width: 2,
      height: 1,
      uniforms: { inputBuffer: inputBuffer(), time: 0.4 },
    })
    expect([...data]).toEqual([40, 102, 51, 255, 10, 102, 51, 255])
  })

  test.each([
    ['outputColor = inputColour;', 'inputColor'],
    ['outputColor = texture2D(inputBufer, uv);', 'inputBuffer'],
    ['outputColor = vec4(readDepht(uv));', 'readDepth'],
    ['outputColor = resolutoin.xyxy;', 'resolution'],
  ])('is told of `%s`', async (body, name) => {
    expect(errors(await build({ 'a.frag': image(body) }, AS_TEXT, packages))).toEqual(
      like(new RegExp(`did you mean \`${name}\``)),
    )
  })
})
