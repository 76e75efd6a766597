import { readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { createPipeline, createTexture, render } from '../../src/runtime/index.ts'
import { build, CHECKOUT, createProject, errors, frag, pixel, places } from './project.ts'

const solid = (...color) => createTexture({ width: 1, height: 1, data: new Uint8ClampedArray(color) })
const withThree = (text, name = 'a.frag', options = {}) => build({ [name]: text }, options, ['three'])

describe('three', () => {
  test.each([[['three']], [[]]])(
    'a run-time define warns, and stops a CPU render (packages: %j)',
    async (packages) => {
      const built = await createProject({}, packages)
        .withFixture('host')
        .build('three-ok.frag', { minify: true })
      expect(errors(built)).toEqual([])
      expect(built.source).toMatch(
        /^#include <common>\n[^]*\n#pragma unroll_loop_start\nfor\(int i=0;[^]*\n#include <colorspace_fragment>\n/,
      )
      expect(() => pixel(built)).toThrow(packages.length ? /STEPS/ : /<common>/)
    },
  )

  test('with its defines given, it renders', async () => {
    const project = createProject({}, ['three']).withFixture('host')
    const built = await project.build('three-ok.frag', { defines: { STEPS: 3 } })
    expect(built.diagnostics).toEqual([])
    // .2 pi / 3, encoded as sRGB; and the position changes by 1 across the one pixel.
    expect(pixel(built, { w: [9, 0.2] })).toEqual([126, 255, 0, 255])
  })

  test.each([
    [
      'a misspelt function',
      '#include <common>\nvoid main() { gl_FragColor = vec4(smoothstpe(0., 1., PI)); }',
      'smoothstpe',
    ],
    [
      'a misspelt variable',
      'varying vec2 vUv;\nvoid main() { gl_FragColor = vec4(vUV, fwidth(vUv)); }',
      'vUV',
    ],
    ['a type error', '#include <common>\nvoid main() { gl_FragColor = vec3(PI); }', 'vec3'],
    [
      'a clash with the prefix',
      '#include <common>\nfloat luminance(const in vec3 c) { return c.g; }\nvoid main() { gl_FragColor = vec4(cameraPosition, 1); }',
      'luminance',
    ],
  ])('%s still fails', async (_, text, culprit) => {
    expect(errors(await withThree(text))).toEqual([
      expect.stringMatching(new RegExp(`^a.frag:2: .*${culprit}`)),
    ])
  })

  test.each([
    [
      'a.vert',
      'void main() { gl_Position = projectionMatrix * modelViewMatrix * instanceMatrix * vec4(position + color, 1.); }',
    ],
    ['a.vert', 'void main() { gl_Position = vec4(position, color.a); }'],
    [
      'a.vert',
      'uniform mat4 projectionMatrix;\nattribute vec3 position;\nvoid main() { gl_Position = projectionMatrix * position.xyzz; }',
    ],
    [
      'a.frag',
      'in vec2 vUv;\nout vec4 color;\nuniform sampler3D t;\nvoid main() { color = texture(t, vUv.xyy); }',
    ],
    ['a.frag', 'varying vec2 vUv;\nvoid main() { gl_FragColor = vec4(toneMapping(saturate(vUv.xyy)), 1.); }'],
    [
      'a.frag',
      '#include <common>\n#include <lights_pars_begin>\nvoid main() { gl_FragColor = directionalLights[0].color.rgbb; }',
    ],
  ])('%s builds cleanly: %j', async (name, text) => {
    expect((await withThree(text, name)).diagnostics).toEqual([])
  })

  test.each([
    [
      'a.vert',
      'void main() { gl_Position = projectionMatrx * vec4(1); }',
      'did you mean `projectionMatrix`?',
    ],
    ['a.glsl', 'void main() { gl_position = vec4(position, 1); }', 'did you mean `gl_Position`?'],
    ['a.frag', 'void main() { gl_FragColor = modelMatrix[0]; }', 'add `uniform mat4 modelMatrix;`'],
    ['a.frag', 'void main() { gl_FragColor = uv.xyxy; }', 'pass it on in a varying'],
    ['a.frag', 'void main() { csm_Roughnes = 1.; }', 'did you mean `csm_Roughness`?'],
    [
      'a.vert',
      'void main() { gl_FragColor = viewMatrix[0]; }',
      '`gl_FragColor` is only for fragment shaders',
    ],
    ['a.vert', 'attribute vec2 uv; void main() { gl_Position = viewMatrix[0]; }', '`uv` is already declared'],
    ['a.frag', 'void main() {\n#include <colorspace_fragmnet>\n}', 'did you mean `colorspace_fragment`?'],
  ])('%s is told its slip: %j', async (name, text, advice) => {
    expect((await withThree(text, name)).diagnostics).toMatchObject([
      { message: expect.stringContaining(advice) },
    ])
  })

  test.each([
    ['a.glsl', 'void main() { csm_Position += normal; }', 'vertex'],
    ['vertex.glsl', 'varying vec2 vUv; void main() { vUv = uv; }', 'vertex'],
    ['a.glsl', 'void main() { csm_DiffuseColor.r = saturate(rand(gl_FragCoord.xy)); }', 'fragment'],
  ])('%s of three-custom-shader-material builds: %j', async (name, text, stage) => {
    expect(await withThree(text, name)).toMatchObject({ diagnostics: [], shader: { reflection: { stage } } })
  })

  test('a GPUComputationRenderer shader builds, and warns unless its host is named', async () => {
    const text = 'void main() { gl_FragColor = texture2D(state, vec2(0)) * (gl_FragCoord.x / resolution.x); }'
    const built = await withThree(text)
    expect(built.diagnostics).toMatchObject([{ code: 'guessed-host', severity: 'warning', column: 76 }])
    expect(pixel(built, { state: solid(20, 40, 60, 80) })).toEqual([10, 20, 30, 40])
    expect((await withThree(text, 'a.frag', { host: 'three-gpgpu' })).diagnostics).toEqual([])
    expect((await build({ 'a.frag': text })).failed).toBe(true)
  })

  test.each([
    [
      'uniform int n; varying vec2 v; void main() { v = uv; gl_Position = viewMatrix[n]; }',
      'precision mediump float; uniform int n; varying vec2 v; void main() { gl_FragColor = vec4(v, n, 1); }',
    ],
    [
      'attribute vec4 p; varying vec4 v; void main() { gl_Position = v = p; }',
      'varying vec4 v; void main() { gl_FragColor = v; }',
    ],
  ])('stages link when only one of them needs the host: %s', async (...texts) => {
    const vertex = (await withThree(texts[0], 'a.vert')).shader
    const fragment = (await withThree(texts[1])).shader
    expect(vertex.reflection.version).not.toBe(fragment.reflection.version)
    expect(() => createPipeline({ vertex, fragment })).not.toThrow()
  })

  test("WebGL 1's rules for loops do not bind a shader that three may compile", async () => {
    const text =
      'precision highp float; uniform int n; void main() { for (int i = 0; i < n; i++) gl_FragColor++; }'
    expect((await withThree(text)).diagnostics).toEqual([])
    expect((await build({ 'a.frag': text })).diagnostics).toMatchObject([{ code: 'not-webgl' }])
  })

  test.each([
    '#version 300 es\n#extension GL_ANGLE_multi_draw : require\nvoid main() { gl_Position = vec4(gl_DrawID); }',
    'void main() { gl_Position = viewMatrix[0]; gl_ClipDistance[0] = 1.; }',
  ])('what only a GPU has stays text, with a warning: %j', async (text) => {
    const built = await withThree(text, 'a.vert')
    expect(built).toMatchObject({
      failed: false,
      source: text,
      diagnostics: [{ code: 'gpu-only', severity: 'warning' }],
    })
    expect(built.shader).toBeUndefined()
  })

  test('a name that only some define declares warns', async () => {
    const built = await withThree(
      '#ifdef USE_TINT\nuniform vec4 tint;\n#endif\nvoid main() { gl_FragColor = tint; }',
    )
    expect(places(built)).toEqual(['a.frag:4:30 warning'])
  })

  test("no false error in the examples' shaders or in three's own, minified to the same IR", async () => {
    const folder = join(CHECKOUT, 'node_modules/three/examples/jsm/shaders')
    const modules = await Promise.all(readdirSync(folder).map((name) => import(join(folder, name))))
    const materials = [...modules, (await import('three')).ShaderLib]
      .flatMap(Object.entries)
      .filter(([, one]) => one.fragmentShader)
    expect(materials.length).toBeGreaterThan(50)
    const project = createProject({}, ['three'])
    const found = []
    let compared = 0
    for (const [name, { vertexShader, fragmentShader }] of materials) {
      for (const [file, text] of [
        [`${name}.vert`, vertexShader],
        [`${name}.frag`, fragmentShader],
      ]) {
        project.write(file, text)
        const built = await project.build(file, { minify: true })
        found.push(...errors(built))
        if (built.failed || built.shader.unrunnable) continue
        project.write(file, built.source)
        expect((await project.build(file)).shader?.code, file).toBe(built.shader.code)
        compared++
      }
    }
    expect(compared).toBeGreaterThan(materials.length)
    expect(found).toEqual([])
  })
})

describe('Shadertoy', () => {
  test('renders as it is', async () => {
    const built = await createProject().withFixture('host').build('shadertoy.glsl')
    expect(pixel(built)).toEqual([51, 0, 0, 255])
    const { data } = render(built.shader, { width: 2, height: 1, uniforms: { iTime: 0.8 } })
    expect([data[0], data[4]]).toEqual([102, 204])
  })

  test('a typo is the only error, whatever the channels are', async () => {
    const text =
      'void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) + texture(iChannel3, p.xyy); c *= oops; }'
    expect(errors(await build({ 'a.glsl': text }))).toEqual(['a.glsl:1: no variable named `oops`'])
  })

  test("a channel's type follows its use, and the picture is opaque", async () => {
    const text =
      'uniform float iTime;\nvoid mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p) + texture(iChannel2, p.xyy); }'
    const { uniforms } = (await build({ 'a.glsl': text })).shader.reflection
    expect(uniforms.filter(({ type }) => /sampler/.test(type)).map(({ type }) => type)).toEqual([
      'sampler2D',
      'samplerCube',
    ])
    expect(pixel(await build({ 'a.glsl': 'void mainImage(out vec4 c, vec2 p) { c = vec4(0); }' }))).toEqual([
      0, 0, 0, 255,
    ])
  })
})

test.each([
  ['void mian() {}', ['misspelt-entry']],
  ['void mainimage(out vec4 c, vec2 p) {}', ['misspelt-entry']],
  ['void rain() {}', []],
])('a chunk that may be a slip: %s', async (text, codes) => {
  expect((await build({ 'a.frag': text })).diagnostics.map(({ code }) => code)).toEqual(codes)
})

describe('gl-transitions', () => {
  test('renders as it is, with its defaults', async () => {
    const built = await createProject().withFixture('host').build('transition.glsl')
    expect(built.shader.reflection.uniforms.find(({ name }) => name === 'bias').default).toEqual([0.25])
    const pictures = { from: solid(0, 0, 0, 255), to: solid(200, 100, 0, 255) }
    expect(pixel(built, { ...pictures, progress: 1 })).toEqual([200, 100, 0, 255])
    expect(pixel(built, { ...pictures, progress: 0.4 })).toEqual([100, 50, 0, 255])
  })

  test("the whole collection builds, with the package's own defaults, minified to the same IR", async () => {
    const collection = createRequire(import.meta.url)('gl-transitions')
    expect(collection.length).toBeGreaterThan(100)
    const project = createProject()
    for (const { name, glsl, defaultParams } of collection) {
      project.write('a.glsl', glsl)
      const built = await project.build('a.glsl', { minify: true })
      expect([errors(built), built.shader?.unrunnable], name).toEqual([[], undefined])
      for (const [key, value] of Object.entries(defaultParams).filter(([, value]) => value !== null)) {
        const uniform = built.shader.reflection.uniforms.find((one) => one.name === key)
        // The package's own table takes a bool's `// = 1` for false.
        const isOne = new RegExp(`bool ${key}; // = 1`).test(glsl)
        expect(uniform.default, `${name} ${key}`).toEqual(isOne ? [1] : [value].flat().map(Number))
      }
      project.write('a.glsl', built.source)
      expect((await project.build('a.glsl')).shader.code, name).toBe(built.shader.code)
    }
  })
})

test('pixi', async () => {
  expect(pixel(await createProject().withFixture('host').build('pixi.frag'))).toEqual([51, 102, 0, 255])
  const mixed =
    'in vec2 vTextureCoord;\nuniform sampler2D t;\nvoid main() { gl_FragColor = texture2D(t, vTextureCoord) + texture(t, vec2(0)); }'
  expect(pixel(await build({ 'a.frag': mixed }), { t: solid(1, 2, 3, 4) })).toEqual([2, 4, 6, 8])
  const old = 'out vec4 finalColor;\nvoid main() { vec4 sample = vec4(.2); finalColor = sample; }'
  expect(pixel(await build({ 'a.frag': old }))).toEqual([51, 51, 51, 51])
  const late = 'out vec4 finalColor;\n#version 300 es\nvoid main() { finalColor = vec4(1); }'
  expect((await build({ 'a.frag': late }, { host: 'pixi' })).diagnostics).toEqual([])
})

describe('choosing a host', () => {
  const text = 'void main() { gl_Position = vec4(position, 1.); }'

  test('by option, by glob or by pragma', async () => {
    expect((await build({ 'a.vert': text })).failed).toBe(true)
    expect((await build({ 'a.vert': text }, { host: 'three' })).failed).toBe(false)
    expect((await build({ 'gl/a.vert': text }, { host: { 'ui/**': 'pixi', 'gl/**': 'three' } })).failed).toBe(
      false,
    )
    const built = await build({ 'a.vert': `#pragma softshade host(three)\n${text}` }, { host: 'pixi' })
    expect([built.failed, built.source]).toEqual([false, text])
    expect((await withThree(text, 'a.vert', { host: 'none' })).failed).toBe(true)
  })

  test('an unknown one is refused', async () => {
    await expect(build({ 'a.vert': text }, { host: 'tree' })).rejects.toThrow(/unknown host `tree`.*three/)
    expect(places(await build({ 'a.vert': `#pragma softshade host(tree)\n${text}` }))).toEqual([
      'a.vert:1:9 error',
    ])
  })

  test.each([
    [{ hosts: { mine: { prefx: '' } } }, /`hosts.mine`: `prefx`; expected one of extends, prefix/],
    [{ host: ['three'] }, /`host` must be of type string or object, not array/],
    [{ alias: [{ find: '@' }] }, /`alias` must be of type object, not array/],
    [{ importKeywords: '#import' }, /`importKeywords` must be of type array, not string/],
  ])('ill-shaped options are refused: %j', async (options, message) => {
    await expect(async () => build({ 'a.vert': text }, options)).rejects.toThrow(message)
  })

  test('users can describe their own', async () => {
    const mine = {
      entry: 'paint',
      version: '300 es',
      prefix: 'precision highp float; uniform float gain; out vec4 o;',
      suffix: 'void main() { o = paint(); }',
      defines: { ONE: '1.' },
      chunks: { fifth: 'const float FIFTH = .2;' },
    }
    const files = {
      'a.glsl':
        '#extension all : warn\n#include <fifth>\nvec4 paint() { return vec4(FIFTH * gain, 0, 0, ONE); }',
    }
    expect(pixel(await build(files, { hosts: { mine } }), { gain: 2 })).toEqual([102, 0, 0, 255])
    const hosts = { app: { extends: 'three', chunks: { fifth: mine.chunks.fifth } } }
    const extended =
      '#include <common>\n#include <fifth>\nvoid main() { gl_FragColor = vec4(pow2(1.) * FIFTH); }'
    expect(pixel(await withThree(extended, 'a.frag', { hosts, host: 'app' }))).toEqual([51, 51, 51, 51])
  })

  test('with its own #version and no host, an undefined macro is an error, unless the text is the export', async () => {
    const files = { 'a.frag': frag('#if QUALITY > 1\n#endif') }
    expect(places(await build(files))).toEqual(['a.frag:4:5 error'])
    expect(places(await build(files, { defaultExport: 'source' }))).toEqual(['a.frag:4:5 warning'])
  })
})
