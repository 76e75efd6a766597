// Runs GLSL on textures, in every engine.
import { expect } from 'vitest'
import { compile } from 'unplugin-softshade/compiler'
import { createPipeline, createTarget, createTexture, draw, readPixels } from 'unplugin-softshade/runtime'
import { onEvery } from '../harness.ts'

export { onEvery }

export function shaderOf(text, stage = 'fragment') {
  const { shader, diagnostics } = compile(text.startsWith('#') ? text : `#version 460\n${text}`, { stage })
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([])
  return shader
}

const vertex = shaderOf(
  'void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }',
  'vertex',
)

/** Covers a target or an attachment with a fragment shader. */
export function cover(color, text, uniforms = {}) {
  const pipeline = createPipeline({ vertex, fragment: shaderOf(text) })
  draw(color.internal?.all ? color : createTarget({ color }), pipeline, { count: 3, uniforms })
}

/**
 * The `vec4` that an expression of `t` gives for each point `p`. Every point has a quad of its own, in which
 * `d` is 0 or 1 along each axis. `make` is the texture's options, or a function of the context.
 */
export function probe(make, type, expression, points = [[]]) {
  return onEvery((context) => {
    const t = make.call ? make(context) : createTexture({ rows: 'bottom-first', ...make, context })
    const floats = { format: 'rgba32f', context }
    const data = Float32Array.from(points.flatMap((point) => [...point, 0, 0, 0, 0].slice(0, 4)))
    const color = createTexture({ width: 2 * points.length, height: 2, ...floats })
    cover(
      color,
      `uniform ${type} t; uniform sampler2D points; out vec4 color;
      void main() {
        vec4 p = texelFetch(points, ivec2(gl_FragCoord.xy) / 2, 0);
        vec2 d = vec2(ivec2(gl_FragCoord.xy) & 1);
        color = vec4(${expression});
      }`,
      { t, points: createTexture({ width: points.length, height: 1, data, ...floats }) },
    )
    const pixels = readPixels(color, { type: 'floats', rows: 'bottom-first' }).data
    return points.map((_, i) => [...pixels.subarray(8 * i, 8 * i + 4)])
  })
}

export const reds = (results) => results.map(([red]) => red)

export function expectClose(actual, wanted, tolerance) {
  const values = wanted.flat()
  expect(actual.flat().map((x, i) => (Math.abs(x - values[i]) <= tolerance ? values[i] : x))).toEqual(values)
}

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i))
