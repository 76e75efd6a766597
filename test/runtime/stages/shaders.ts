import { dispatch } from 'unplugin-softshade/compute'
import { createBuffer, createContext, readBuffer, readPixels } from 'unplugin-softshade/runtime'
import { channel, shaderOf as compiled } from '../harness.ts'

export { ENGINES } from '../../engines.ts'

/** A text without a version gets GLSL ES 3.20. */
export const shaderOf = (stage, text) =>
  compiled(stage, text.startsWith('#version') ? text : `#version 320 es\nprecision highp float;\n${text}`)

export const range = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i))

/** Dispatches with a buffer for each typed array in `blocks`, and gives what they hold afterwards. */
export function runCompute(engine, text, groups, blocks, uniforms = {}) {
  const context = createContext({ engine })
  const names = Object.keys(blocks)
  const buffers = Object.fromEntries(names.map((name) => [name, createBuffer(blocks[name], { context })]))
  dispatch(shaderOf('compute', text), { groups, uniforms: { ...buffers, ...uniforms }, context })
  return Object.fromEntries(names.map((name) => [name, [...readBuffer(buffers[name], blocks[name].slice())]]))
}

/** A vertex shader whose three vertices cover the target. */
export const COVER =
  'void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }'

/** The red channel, bottom row first. */
export const reds = (texture) => [...channel(readPixels(texture, { rows: 'bottom-first' }).data)]
