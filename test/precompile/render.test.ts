// A precompiled `render` must give what the runtime's gives: the same bytes, or the same error.
import { readFileSync } from 'node:fs'
import { runInNewContext } from 'node:vm'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { toSettings } from '../../src/plugin/options.ts'
import { emitRender } from '../../src/plugin/precompile/module.ts'
import { createTexture, render } from '../../src/runtime/index.ts'
import * as stub from '../../src/runtime/stub/index.ts'
import { reserve } from '../../src/runtime/stub/kernel.ts'
import { CHECKOUT, createProject, errors, frag, HEAD } from '../plugin/project.ts'

async function precompile(text, options = {}) {
  const project = createProject({ 'a.frag': text })
  const built = await project.build('a.frag', options)
  expect(errors(built)).toEqual([])
  const where = { settings: toSettings(options), root: project.root }
  const { code } = emitRender(built.shader, project.path('a.frag'), where, { stub: 'stub' })
  const own = new Function('$stub', `${code.replace(/^import .*|^export /gm, '')}\nreturn render`)(stub)
  return { own, runtime: (given) => render(built.shader, given) }
}

function outcomeOf(draw, options) {
  try {
    const { width, height, data } = draw(options)
    return { width, height, data: Buffer.from(data).toString('hex') }
  } catch (error) {
    return String(error)
  }
}

const SIZE = { width: 37, height: 35 }

/** Gives the outcome. `forRuntime` has what the runtime must be given in another form. */
function compare({ own, runtime }, options, forRuntime) {
  const outcome = outcomeOf(own, { ...SIZE, ...options })
  expect(outcome).toEqual(outcomeOf(runtime, { ...SIZE, ...options, ...forRuntime }))
  return outcome
}
const draws = (...args) => expect(compare(...args)).toHaveProperty('data')
const fails = (...args) => expect(compare(...args)).toMatch(/Error/)

const noise = (width, height) => ({
  width,
  height,
  data: Uint8Array.from({ length: width * height * 4 }, (_, i) => (i * i * 31 + i * 7) % 251),
})

describe('gives the bytes of the runtime', () => {
  test.each(['silk', 'julia'])('for %s', async (name) => {
    const shader = await precompile(
      readFileSync(`${CHECKOUT}/playground/shaders/${name}.frag`, 'utf8').replace(
        /#include "\.?\/?/g,
        `#include "${CHECKOUT}/playground/shaders/`,
      ),
      { root: '/' },
    )
    draws(shader, {})
  })

  test('in any region, and into any array', async () => {
    const shader = await precompile(
      `${HEAD}in vec2 uv; void main() { if (uv.x > .9) discard; o = vec4(uv, 30. * dFdx(uv.x * uv.x), 30. * dFdy(uv.y * uv.y)); }`,
    )
    for (const [width, height] of [
      [1, 1],
      [16, 16],
      [300, 17],
      [2, 300],
    ])
      draws(shader, { width, height })
    for (const [x, y, width, height] of [
      [1, 1, 1, 1],
      [3, 2, 33, 32],
      [36, 0, 1, 35],
      [0, 34, 37, 1],
    ])
      draws(shader, { region: { x, y, width, height } })
    draws(shader, { width: 2 ** 22, height: 2 ** 22, region: { x: 3e6, y: 1001, width: 9, height: 20 } })
    const whole = runInNewContext('new Uint8Array(8 + 37 * 35 * 4)')
    const { data } = shader.own({ ...SIZE, into: whole.subarray(8) })
    expect([data.buffer === whole.buffer, [...whole.subarray(8)]]).toEqual([
      true,
      [...shader.runtime(SIZE).data],
    ])
    for (const wrong of [
      { width: 0 },
      { height: '3' },
      { region: { x: 30, y: 0, width: 8, height: 1 } },
      { into: new Uint8Array(4) },
      { loopBudget: 0 },
      { uniforms: [] },
    ])
      fails(shader, wrong)
    expect(() => shader.own({ ...SIZE, uniform: {} })).toThrow(/Unknown render option `uniform`/)
    expect(() => shader.own()).toThrow(/`width` must be/)
  })

  test('with defaults and automatic uniforms, which come back after a call that set them', async () => {
    const shader = await precompile(
      '#version 330\nuniform float gain = .5; void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, gain, iTime); }',
    )
    for (const uniforms of [{}, { gain: 0.1, iTime: 0.7, iResolution: [99, 99, 1] }, {}])
      draws(shader, { uniforms })
  })

  test('with uniforms in every form, and names the wrong ones alike', async () => {
    const shader = await precompile(
      frag(
        `struct Lamp { vec3 tint; float value; }; uniform Lamp lamps[2], sun; uniform float weights[3]; uniform mat2 turn;
        uniform bool on; uniform int count; uniform uvec2 bits; uniform vec3 tint; uniform vec2 spare;
        layout(std140, row_major) uniform Look { mat2 warp; float fade[2]; } look;`,
        `vec4(lamps[1].tint * lamps[0].value + tint, sun.value + weights[2]) + vec4(turn[0], on, float(count) * .1)
        + vec4(vec2(bits) * .1, look.warp[0].y, look.fade[1])`,
      ),
    )
    const right = [
      { lamps: [{ value: 0.5 }, { tint: [0.1, 0.2, 0.3] }], sun: { value: 0.4 } },
      { 'lamps[1].tint': { r: 1, g: 0.5, b: 0 }, 'lamps[0]': { value: 0.3 }, 'weights[1]': [0.1, 0.6] },
      { tint: { value: { x: 0.1, y: 0.2, z: 0.3 } }, sun: { value: { value: 0.2 } }, count: { value: null } },
      {
        turn: [0.1, 0.2, 0.3, 0.4],
        on: true,
        count: 3,
        bits: [2, 5],
        spare: [1, 2],
        weights: undefined,
      },
      runInNewContext(
        '({ tint: new Float32Array([.3, .2, .1]), weights: [0, 0, .5], Look: new Float32Array(16).fill(.3).buffer })',
      ),
      { look: { warp: [0.1, 0.2, 0.3, 0.4], fade: [0.5, 0.6] } },
      { look: Float32Array.from({ length: 20 }, (_, i) => i / 20).subarray(2) },
      {},
    ]
    expect(new Set(right.map((uniforms) => compare(shader, { uniforms }).data ?? expect.fail())).size).toBe(
      right.length,
    )
    const bytes = new ArrayBuffer(64)
    const wrong = [
      { tnit: 1 },
      { tint: [1, 2] },
      { tint: '123' },
      { count: 1.5 },
      { bits: [-1, 0] },
      { on: 'yes' },
      { toString: 1 },
      { weights: [1, 2, 3, 4] },
      { 'weights[3]': 1 },
      { lamps: {} },
      { sun: [] },
      { sun: { valu: 1 } },
      { look: 1 },
      { look: new ArrayBuffer(8) },
      { Look: bytes, 'look.fade': [1] },
      { 'look.fade': [1], Look: bytes },
      { Look: bytes, look: bytes },
    ]
    for (const uniforms of wrong) fails(shader, { uniforms })
  })

  test('after a loop that did not end, and within a getter of another render', async () => {
    const shader = await precompile(
      `${HEAD}uniform float step, red; void main() { float x = 0.; while (x < 100.) x += step; o = vec4(red, x / 200., 0, 1); }`,
    )
    const tiny = { width: 2, height: 2 }
    expect(compare(shader, tiny)).toMatch(/a\.frag: a loop did not end/)
    fails(shader, { ...tiny, uniforms: { step: 1 }, loopBudget: 10 })
    const uniforms = {
      red: 0.5,
      get step() {
        return shader.own({ width: 900, height: 1, uniforms: { step: 7, red: 1 } }).height
      },
    }
    draws(shader, { uniforms })
  })
})

describe('samplers', () => {
  const SAMPLING = frag(
    'uniform sampler2D photo; uniform float zoom; in vec2 uv;',
    'texture(photo, (uv * uv - .3) * vec2(zoom, 2.))',
  )

  test.each([
    {},
    { minFilter: 'nearest', magFilter: 'nearest', wrap: 'repeat' },
    { wrap: ['mirrored-repeat', 'repeat'] },
    { minFilter: 'linear-mipmap-linear', wrap: 'repeat' },
    { minFilter: 'nearest-mipmap-nearest' },
    { minFilter: 'linear-mipmap-linear', anisotropy: 4 },
  ])('read as a texture with %o does', async (sampling) => {
    const shader = await precompile(SAMPLING, { samplers: { photo: sampling } })
    for (const photo of [noise(131, 70), noise(1, 1), noise(3, 16)]) {
      const texture = createTexture(photo, sampling)
      for (const zoom of [0.5, 9])
        draws(shader, { uniforms: { photo, zoom } }, { uniforms: { photo: texture, zoom } })
    }
    draws(shader, { uniforms: { zoom: 2 } })
  })

  test('take arrays of images, and may be left unset', async () => {
    const shader = await precompile(
      frag(
        'uniform sampler2D photos[2], spare; uniform samplerCube sky; in vec2 uv;',
        `.3 * texture(photos[0], uv) + .3 * texelFetch(photos[1], ivec2(gl_FragCoord), 0)
        + .01 * vec4(textureSize(photos[1], 0), textureSize(photos[1], 1)) + .1 * texture(sky, uv.xyy)`,
      ),
    )
    const [small, large] = [
      noise(5, 4),
      { ...noise(30, 40), data: runInNewContext('new Uint8ClampedArray(4800).fill(90)') },
    ]
    for (const uniforms of [
      { photos: [small, large], spare: small },
      { 'photos[1]': small },
      { photos: [large] },
      {},
    ])
      draws(shader, { uniforms })
    expect(() => shader.own({ ...SIZE, uniforms: { spare: { ...small, width: 6 } } })).toThrow(
      'Uniform `spare` of a.frag is a sampler2D: expected the `width`, `height` and RGBA bytes of an image.',
    )
    expect(() => shader.own({ ...SIZE, uniforms: { sky: small } })).toThrow(
      /`sky`.*samplerCube.*use the runtime/,
    )
  })

  test('follow each entry of `samplers` that names them, in order', async () => {
    const samplers = {
      '*': { wrap: 'repeat', magFilter: 'nearest' },
      'a.frag#photo': { wrap: 'mirrored-repeat' },
      'b.frag#photo': { magFilter: 'linear' },
      other: { magFilter: 'linear' },
    }
    const photo = noise(7, 7)
    const texture = createTexture(photo, { wrap: 'mirrored-repeat', magFilter: 'nearest' })
    draws(
      await precompile(SAMPLING, { samplers }),
      { uniforms: { photo, zoom: 3 } },
      { uniforms: { photo: texture, zoom: 3 } },
    )
    expect(() => toSettings({ samplers: { photo: { wrap: 'tile' } } })).toThrow(
      /unknown `wrap` `tile`.*repeat/,
    )
    expect(() => toSettings({ samplers: { photo: { filter: 'linear' } } })).toThrow(/`filter`.*minFilter/)
    expect(() => toSettings({ samplers: { wrap: 'repeat' } })).toThrow(/`wrap` must be an object/)
  })

  test('keep no memory from one call to the next', async () => {
    const { own } = await precompile(SAMPLING)
    const photo = noise(200, 200)
    const draw = () => own({ width: 64, height: 64, uniforms: { photo } })
    draw()
    const { byteLength } = reserve(0)
    for (let i = 0; i < 20; i++) draw()
    expect(reserve(0).byteLength).toBe(byteLength)
  })
})

test.each([
  ['#version 300 es\nout highp ivec4 o; void main() { o = ivec4(1); }', /`o` of a.frag is a ivec4/],
  [frag('buffer Data { float x; };', 'vec4(x)').replace('300', '310'), /`Data` of a.frag needs a buffer/],
])('a shader that makes no picture builds, and its render says why', async (text, reason) => {
  const { own } = await precompile(text)
  expect(() => own(SIZE)).toThrow(reason)
})

test('where wasm is refused, the module loads and its render says what to do', async () => {
  const spy = vi.spyOn(WebAssembly, 'Module').mockImplementation(function () {
    throw new WebAssembly.CompileError('disallowed by embedder')
  })
  onTestFinished(() => spy.mockRestore())
  const { own } = await precompile(frag(''))
  expect(() => own(SIZE)).toThrow(/wasm: 'file'/)
})
