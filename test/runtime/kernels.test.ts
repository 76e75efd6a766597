// Kernels are specialised for what a draw leaves constant. These draws differ in just that.
import { createContext, createPipeline, draw, render } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { expect, test } from 'vitest'
import { canvas, fragmentOf, onEvery, range, vertexOf } from './harness.ts'

test('one pipeline interpolates a varying that is per vertex, after a draw in which it was per instance', () => {
  const pipeline = createPipeline({
    vertex: vertexOf('in float tint; out float shade;', 'shade = tint;'),
    fragment: fragmentOf('in float shade;', 'o = vec4(shade);'),
    primitive: 'triangle-strip',
  })
  const position = { data: Float32Array.of(-1, -1, 1, -1, -1, 1, 1, 1), size: 2 }
  const reds = onEvery((context) => {
    const targets = [1, 0].map((divisor) => {
      const picture = canvas(context, 4, 1)
      const tint = { data: Float32Array.of(8, 16, 8, 16), divisor }
      return { picture, options: { attributes: { position, tint }, count: 4 } }
    })
    for (const { picture, options } of targets) draw(picture.target, pipeline, options)
    return targets.map(({ picture }) => [...picture.floats()].filter((_, i) => i % 4 === 0))
  })
  expect(reds).toEqual([
    [8, 8, 8, 8],
    [9, 11, 13, 15],
  ])
})

function hugeShader() {
  const steps = range(3000)
    .map((i) => `x = sin(x + ${i}.);`)
    .join('\n')
  return fragmentOf('in vec2 p;', `float x = p.x; ${steps} o = vec4(abs(x) <= 1.);`)
}

test('a kernel of a hundred thousand instructions runs on wasm', () => {
  const shader = hugeShader()
  const context = createContext({ engine: 'wasm' })
  expect([...render(shader, { width: 1, height: 1, context }).data]).toEqual([255, 255, 255, 255])
  expect(context.kernels.map(({ engine }) => engine)).toEqual(['wasm'])
})

test('and on the threads of a pool', async () => {
  const pool = await createPool({ threads: 2 })
  const { data } = await pool.render(hugeShader(), { width: 16, height: 128 })
  await pool.dispose()
  expect(data.every((byte) => byte === 255)).toBe(true)
})

test('a context for the interpreter refuses wasm by name', () => {
  const options = { width: 1, height: 1, engine: 'wasm', context: createContext({ engine: 'interpreter' }) }
  expect(() => render(fragmentOf('', 'o = vec4(1);'), options)).toThrow('for the interpreter')
})

test('pipelines share kernels if their state is equal but for its values, and not if it differs', () => {
  const context = createContext()
  const shaders = { vertex: vertexOf('', ''), fragment: fragmentOf('', 'o = vec4(1);') }
  const position = { data: Float32Array.of(-1, -1, 3, -1, -1, 3), size: 2 }
  const drawWith = (src, color) => {
    const picture = canvas(context, 1, 1)
    const pipeline = createPipeline({ ...shaders, blend: { src, dst: 'zero', color } })
    draw(picture.target, pipeline, { attributes: { position }, count: 3 })
    return { red: picture.floats()[0], kernels: context.kernels.length }
  }
  const { red, kernels } = drawWith('constant-color', [0.25, 0, 0, 0])
  expect(red).toBe(0.25)
  expect(drawWith('constant-color', [0.5, 0, 0, 0])).toEqual({ red: 0.5, kernels })
  expect(drawWith('one-minus-constant-color', [0.25, 0, 0, 0]).red).toBe(0.75)
  expect(context.kernels.length).toBeGreaterThan(kernels)
})
