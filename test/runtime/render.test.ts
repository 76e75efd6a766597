import { readdirSync, readFileSync } from 'node:fs'
import { compile } from 'unplugin-softshade/compiler'
import { createContext, render } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import { FORMAT } from '../../src/ir/module.ts'
import { contexts, fragmentOf, onEvery, range, rendered, seeded, shaderOf, vertexOf } from './harness.ts'

describe('reported shaders', () => {
  const folder = new URL('../fixtures/reports/', import.meta.url)
  const cases = readdirSync(folder)
    .filter((name) => name.endsWith('.frag'))
    .map((name) => [name, readFileSync(new URL(name, folder), 'utf8')])
    .filter(([, text]) => text.includes('EXPECT pixel'))

  test.each(cases)('%s', (_, text) => {
    const pixel = /EXPECT pixel (\S+)/.exec(text)[1].split(',').map(Number)
    const { shader } = compile(text, { stage: 'fragment' })
    for (const [width, height] of [
      [1, 1],
      [5, 3],
      [17, 18],
    ])
      expect(rendered(shader, { width, height })).toEqual(range(width * height).flatMap(() => pixel))
  })
})

describe('the picture', () => {
  const coordinates = fragmentOf('in vec2 uv;', 'o = vec4(floor(gl_FragCoord.xy) / 255., uv);')

  test('has the top row first, with gl_FragCoord and the 0..1 position from the bottom left', () => {
    expect(rendered(coordinates, { width: 2, height: 2 })).toEqual([
      0, 1, 64, 191, 1, 1, 191, 191, 0, 0, 64, 64, 1, 0, 191, 64,
    ])
  })

  test('rounds to the nearest byte, clamps, and does not premultiply', () => {
    const shader = fragmentOf('uniform vec4 c;', 'o = c;')
    expect(rendered(shader, { uniforms: { c: [1.49 / 255, 1.51 / 255, 1, 0] } })).toEqual([1, 2, 255, 0])
    expect(rendered(shader, { uniforms: { c: [-3, 7, Infinity, -Infinity] } })).toEqual([0, 255, 255, 0])
  })

  test('keeps a NaN to its own channel, as 0', () => {
    const shader = fragmentOf('uniform vec4 c;', 'o = c / c * .2;')
    for (const at of range(4))
      expect(rendered(shader, { uniforms: { c: [1, 1, 1, 1].with(at, 0) } })).toEqual(
        [51, 51, 51, 51].with(at, 0),
      )
  })

  test('is transparent black where the shader discards, also in a used array', () => {
    const shader = fragmentOf('', 'o = vec4(1); if (gl_FragCoord.x < 1.) discard;')
    expect(rendered(shader, { width: 2, into: new Uint8Array(8).fill(9) })).toEqual([
      0, 0, 0, 0, 255, 255, 255, 255,
    ])
  })

  test('takes location 0, and is opaque if that has no alpha', () => {
    const text =
      'layout(location = 1) out vec4 b; layout(location = 0) out vec2 a; void main() { a = vec2(.2); b = vec4(.4); }'
    expect(rendered(shaderOf('fragment', text))).toEqual([51, 51, 0, 255])
  })

  test('is a fresh array, unless one is given', () => {
    const size = { width: 2, height: 1 }
    expect(render(coordinates, size).data.buffer).not.toBe(render(coordinates, size).data.buffer)
    const whole = new Uint8Array(16).fill(9)
    const { data } = render(coordinates, { ...size, into: whole.subarray(3, 11) })
    expect(data).toBeInstanceOf(Uint8ClampedArray)
    expect([...whole]).toEqual([9, 9, 9, ...render(coordinates, size).data, 9, 9, 9, 9, 9])
  })

  test('is whole across bands', () => {
    const [width, height] = [701, 211]
    const data = onEvery(
      (context) =>
        render(fragmentOf('', 'o = vec4(mod(floor(gl_FragCoord.xy), 251.) / 255., 0, 0);'), {
          width,
          height,
          context,
        }).data,
    )
    const wrong = new Uint32Array(data.buffer).findIndex(
      (pixel, i) => pixel !== ((i % width) % 251) + 256 * (height - 1 - Math.floor(i / width)),
    )
    expect(wrong).toBe(-1)
  })
})

describe('a region', () => {
  test('has the pixels of that part of the whole, derivatives too', () => {
    const shader = fragmentOf(
      'in vec2 uv;',
      'float v = sin(uv.x * uv.y * 90.); o = vec4(v, abs(dFdx(v)), abs(dFdy(v)), uv.y);',
    )
    const size = { width: 149, height: 43 }
    const whole = rendered(shader, size)
    const next = seeded(1)
    const pick = (low, high) => Math.floor(next(low, high + 1))
    for (let round = 0; round < 30; round++) {
      const [x, y] = [pick(0, 148), pick(0, 42)]
      const region = { x, y, width: pick(1, 149 - x), height: pick(1, 43 - y) }
      const rows = range(region.height).map((row) => ((y + row) * 149 + x) * 4)
      expect(rendered(shader, { ...size, region }).join()).toBe(
        rows.flatMap((start) => whole.slice(start, start + region.width * 4)).join(),
      )
    }
  })

  test('can lie in a picture too large to hold', () => {
    const shader = fragmentOf('', 'o = vec4(ivec4(gl_FragCoord.xyxy) >> ivec4(0, 0, 16, 16) & 255) / 255.;')
    const region = { x: 0x3f0005, y: 1, width: 1, height: 1 }
    expect(rendered(shader, { width: 2 ** 22, height: 2 ** 22, region })).toEqual([5, 254, 63, 63])
  })
})

describe('arithmetic and memory', () => {
  test('integers wrap at 32 bits, and floats round at each step', () => {
    const shader = fragmentOf(
      'uniform int i; uniform float f;',
      'o = vec4(i + 1 < 0, i * i == 1, f + 1. + 1. == f, f / 3. == 5592405.5);',
    )
    expect(rendered(shader, { uniforms: { i: 2 ** 31 - 1, f: 2 ** 24 } })).toEqual([255, 255, 255, 255])
  })

  test('variables start at zero, in every pixel', () => {
    const shader = fragmentOf(
      'float g; void f(out float x) {}',
      `float a[40], s, t = 1.; int i = int(gl_FragCoord.x) % 40; f(t);
      o = vec4(a[i], s, g, t); a[(i + 16) % 40] = 1.; o.x += a[(i + 1) % 40];`,
    )
    expect(new Set(rendered(shader, { width: 200, height: 40 }))).toEqual(new Set([0]))
  })

  test('an index out of range is clamped', () => {
    const shader = fragmentOf(
      'uniform float u[3]; uniform int i; const float C[3] = float[](.2, .4, .6);',
      `int at = i + int(gl_FragCoord.x);
      float a[50]; a[at] = .8; vec3 v = vec3(.2, .4, .6); o = vec4(u[at], C[at], v[at], a[i < 0 ? 0 : 49]);`,
    )
    const u = [0.2, 0.4, 0.6]
    for (const i of [-1, -(2 ** 31)])
      expect(rendered(shader, { uniforms: { u, i } })).toEqual([51, 51, 51, 204])
    for (const i of [50, 2 ** 31 - 1])
      expect(rendered(shader, { uniforms: { u, i } })).toEqual([153, 153, 153, 204])
  })
})

describe('refusals', () => {
  const shader = fragmentOf('', 'o = vec4(1);')
  const size = { width: 4, height: 4 }

  test.each([
    ['no options', () => render(shader), /render options must be an object/],
    ['a size of 0', () => render(shader, { width: 4, height: 0 }), /`height` must be a whole number from 1/],
    ['a fraction', () => render(shader, { width: 1.5, height: 1 }), /`width`.* not 1\.5/],
    ['a size as text', () => render(shader, { width: '4', height: 1 }), /`width`.* not "4"/],
    ['too many pixels', () => render(shader, { width: 1e6, height: 1e6 }), /width \* height/],
    ['a misspelt option', () => render(shader, { ...size, uniform: {} }), /`uniform`.*`uniforms`/],
    [
      'a region past the edge',
      () => render(shader, { ...size, region: { x: 2, y: 0, width: 3, height: 1 } }),
      /`region.width`.* 1 to 2/,
    ],
    ['a short array', () => render(shader, { ...size, into: new Uint8Array(63) }), /64 bytes/],
    ['an array of floats', () => render(shader, { ...size, into: new Float32Array(16) }), /64 floats/],
    ['an array of words', () => render(shader, { ...size, into: new Int32Array(16) }), /64 bytes/],
    [
      'bytes for floats',
      () => render(shader, { ...size, type: 'floats', into: new Uint8Array(64) }),
      /64 floats/,
    ],
    ['an unknown type', () => render(shader, { ...size, type: 'float' }), /`bytes`, `floats`/],
    ['an unknown engine', () => render(shader, { ...size, engine: 'gpu' }), /`gpu`.*`wasm`/],
    ['a misspelt context option', () => createContext({ engin: 'wasm' }), /`engin`.*`engine`/],
    ['a false context', () => render(shader, { ...size, context: {} }), /createContext/],
    ['GLSL text', () => render('void main() {}', size), /compiled shader/],
    ['a vertex shader', () => render(vertexOf(), size), /test\.vert is a vertex shader/],
    [
      'an output of integers',
      () => render(shaderOf('fragment', 'out uvec4 id; void main() { id = uvec4(7); }'), size),
      /`id`.*uvec4/,
    ],
    [
      'a newer format',
      () => render({ ...shader, format: FORMAT + 1 }, size),
      /test\.frag.*upgrade unplugin-softshade/,
    ],
  ])('%s', (_, attempt, message) => {
    expect(attempt).toThrow(message)
    expect([...render(shader, { width: 1, height: 1 }).data]).toEqual([255, 255, 255, 255])
  })
})

test('a shader is plain data', () => {
  const copy = JSON.parse(JSON.stringify(fragmentOf('uniform float x;', 'o = vec4(x);')))
  expect(rendered(copy, { uniforms: { x: 0.2 } })).toEqual([51, 51, 51, 51])
})

test('one kernel serves every size and value', () => {
  const shader = fragmentOf('uniform float k;', 'o = vec4(k);')
  for (const context of contexts.map(({ engine }) => createContext({ engine }))) {
    for (const width of [1, 7, 300]) render(shader, { width, height: 2, uniforms: { k: width }, context })
    expect(context.kernels.length).toBe(1)
  }
})
