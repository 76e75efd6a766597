// What the runtime's tests draw with. Arrays of pixels have the bottom row first, as OpenGL counts them.
import { compile, formatDiagnostic } from 'unplugin-softshade/compiler'
import {
  clear,
  createContext,
  createPipeline,
  createTarget,
  createTexture,
  draw,
  readPixels,
  render,
} from 'unplugin-softshade/runtime'
import { expect } from 'vitest'
import { ENGINES } from '../engines.ts'

export const contexts = ENGINES.map((engine) => createContext({ engine }))

const bitsOf = (value) =>
  ArrayBuffer.isView(value)
    ? Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('hex')
    : Array.isArray(value)
      ? value.map(bitsOf)
      : value

/** Runs `work(context)` on each engine, checks that all give the same bits, and gives that result. */
export function onEvery(work) {
  const [first, ...others] = contexts.map((context) => work(context))
  others.forEach((other, i) => expect(bitsOf(other), `${ENGINES[i + 1]} against wasm`).toEqual(bitsOf(first)))
  return first
}

const shaders = new Map()

/** Compiles GLSL ES 3.00, unless the text has a version of its own. */
export function shaderOf(stage, text) {
  const key = stage + text
  if (!shaders.has(key)) {
    const header = text.startsWith('#version')
      ? ''
      : '#version 300 es\nprecision highp float;\nprecision highp int;\n'
    const { shader, diagnostics } = compile(header + text, { stage, filename: `test.${stage.slice(0, 4)}` })
    if (!shader) throw new Error(diagnostics.map((each) => formatDiagnostic(each)).join('\n'))
    shaders.set(key, shader)
  }
  return shaders.get(key)
}

/** A fragment shader whose `body` writes `vec4 o`. */
export const fragmentOf = (declarations, body) =>
  shaderOf('fragment', `out vec4 o;\n${declarations}\nvoid main() { ${body} }`)
/** A vertex shader that passes `position` on, and then runs `body`. */
export const vertexOf = (declarations = '', body = '') =>
  shaderOf('vertex', `in vec4 position;\n${declarations}\nvoid main() { gl_Position = position; ${body} }`)

/** The bytes from `render`, top row first. */
export const rendered = (shader, options) => [
  ...onEvery((context) => render(shader, { width: 1, height: 1, ...options, context }).data),
]

/** One triangle over everything, at a depth in clip space. Reversed, it faces back. */
export const cover = (z = 0) => [
  [-1, -1, z, 1],
  [3, -1, z, 1],
  [-1, 3, z, 1],
]
export const ADD = { src: 'one', dst: 'one' }

/** A colour and a depth texture, cleared, with short ways to draw into them and read them. */
export function canvas(
  context,
  width,
  height,
  { format = 'rgba32f', depthFormat = 'depth24-stencil8', samples } = {},
) {
  const [color, depth] = [format, depthFormat].map((format) =>
    createTexture({ width, height, format, samples, rows: 'bottom-first', context }),
  )
  const target = createTarget({ color, depth })
  clear(target, { depth: 1 })
  return {
    color,
    depth,
    target,
    /** The clip position of a point given in pixels. */
    at: (x, y, z = 0, w = 1) => [((2 * x) / width - 1) * w, ((2 * y) / height - 1) * w, z * w, w],
    /** `state` is for `createPipeline`, and `options` for `draw`. The default shaders paint in the uniform `tint`. */
    draw(positions, state, options) {
      const pipeline = createPipeline({
        vertex: vertexOf(),
        fragment: fragmentOf('uniform vec4 tint;', 'o = tint;'),
        ...state,
      })
      draw(target, pipeline, {
        count: options?.indices ? undefined : positions.length,
        uniforms: state && 'fragment' in state ? {} : { tint: [1, 1, 1, 1] },
        ...options,
        attributes: { position: Float32Array.from(positions.flat()), ...options?.attributes },
      })
    },
    floats: () => readPixels(color, { type: 'floats' }).data,
    bytes: () => readPixels(color).data,
    depths: () => channel(readPixels(depth, { type: 'floats' }).data),
  }
}

export const channel = (data, index = 0) => data.filter((_, i) => i % 4 === index)
export const range = (count) => Array.from({ length: count }, (_, i) => i)

/** The red channel as text, top row first, with a dot for 0. */
export function sketch(data, width) {
  const cells = Array.from(channel(data), (value) => value || '.')
  return range(cells.length / width)
    .map((y) => cells.slice(y * width, (y + 1) * width).join(''))
    .reverse()
}

export function expectClose(got, wanted, tolerance = 1e-5) {
  expect(got.length).toBe(wanted.length)
  const wrong = [...wanted].findIndex((value, i) => !(Math.abs(got[i] - value) <= tolerance))
  if (wrong >= 0) expect.fail(`value ${wrong} is ${got[wrong]}, not ${wanted[wrong]}`)
}

/** Gives a function that gives numbers from `low` up to `high`. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1)
  return (low = 0, high = 1) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0
    return low + ((high - low) * (Math.imul(state ^ (state >>> 15), 0x85ebca6b) >>> 0)) / 2 ** 32
  }
}
