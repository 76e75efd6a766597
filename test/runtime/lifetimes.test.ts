import { setImmediate } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import {
  clear,
  createBuffer,
  createContext,
  createPipeline,
  createQuery,
  createTarget,
  createTexture,
  dispose,
  draw,
  readBuffer,
  readPixels,
  readQuery,
  render,
  updateBuffer,
} from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import { ADD, canvas, cover, fragmentOf, range, seeded, sketch, vertexOf } from './harness.ts'

const fragment = fragmentOf('uniform float k;', 'o = vec4(k);')
const position = Float32Array.from(cover().flat())
const MEGABYTE = 2 ** 20

/** Where the next large block would go. Unlike the memory's size, this shows a leak of a few bytes a round. */
function highWater({ heap }) {
  const address = heap.allocate(4 * MEGABYTE)
  heap.free(address)
  return address
}

function expectFlat(context, rounds, round) {
  for (let i = 0; i < 50; i++) round(i)
  const before = [highWater(context), context.heap.bytes.length]
  for (let i = 0; i < rounds; i++) round(i)
  expect([highWater(context), context.heap.bytes.length]).toEqual(before)
}

describe('memory stays flat', () => {
  test('over 10,000 calls of render', () => {
    const context = createContext()
    expectFlat(context, 10_000, (k) => render(fragment, { width: 4, height: 4, uniforms: { k }, context }))
  })

  test('over 10,000 frames', () => {
    const context = createContext()
    const view = canvas(context, 4, 4)
    const pipeline = createPipeline({ vertex: vertexOf(), fragment, depthTest: 'less' })
    expectFlat(context, 10_000, (k) => {
      clear(view.target, { depth: 1 })
      draw(view.target, pipeline, { attributes: { position }, count: 3, uniforms: { k } })
      if (view.floats()[0] !== k) expect.fail(`frame ${k} is wrong`)
    })
  })

  test('over 10,000 rounds of create and dispose', () => {
    const context = createContext()
    const next = seeded(1)
    expectFlat(context, 10_000, () => {
      const size = Math.ceil(next(0, 20))
      const made = [
        createBuffer(size * 100, { context }),
        createTexture({ width: size, height: 3, context }),
        createQuery({ context }),
      ]
      dispose(...(size % 2 ? made : made.reverse()))
    })
  })

  test('over refused draws, and draws that are never read', () => {
    const context = createContext()
    const view = canvas(context, 4, 4)
    const pipeline = createPipeline({ vertex: vertexOf(), fragment })
    const attributes = { position: new Float32Array(2 ** 16) }
    for (let i = 0; i < 1000; i++) {
      draw(view.target, pipeline, { attributes, count: 3 })
      expect(() => draw(view.target, pipeline, { attributes, count: 3, depthRange: [0] })).toThrow(
        /depthRange/,
      )
    }
    expect(context.heap.bytes.length).toBeLessThanOrEqual(32 * MEGABYTE)
  })

  test('in one draw of many large triangles', () => {
    const context = createContext()
    const view = canvas(context, 1024, 512, { format: 'r8' })
    view.draw(
      range(400).flatMap(() => cover()),
      { depthTest: 'never' },
    )
    view.bytes()
    expect(context.heap.bytes.length).toBeLessThanOrEqual(16 * MEGABYTE)
  })

  test('when each frame draws another part of an index buffer', () => {
    const context = createContext()
    const indices = createBuffer(new Uint8Array(30_000), { context })
    const pipeline = createPipeline({ vertex: vertexOf() })
    for (let count = 30_000; count > 29_000; count -= 3) draw(null, pipeline, { indices, count, context })
    const kept = [...indices.internal.assemblies.values()].reduce(
      (sum, { corners }) => sum + corners.length,
      0,
    )
    expect(kept).toBeLessThan(20 * 30_000)
  })

  test('when resources are dropped without dispose', async () => {
    setFlagsFromString('--expose-gc')
    const collect = runInNewContext('gc')
    for (const create of [
      (context) => createBuffer(6 * MEGABYTE, { context }),
      (context) => createTexture({ width: 1536, height: 1024, context }),
    ]) {
      const context = createContext()
      for (let i = 0; i < 6; i++) {
        create(context)
        collect()
        await setImmediate()
      }
      expect(context.heap.bytes.length).toBeLessThanOrEqual(32 * MEGABYTE)
    }
  })
})

test('the kernel cache is bounded, and a dropped kernel is made again', () => {
  const context = createContext({ engine: 'interpreter' })
  const table = fragmentOf(
    'uniform int i; const float T[40] = float[](' + range(40).map((i) => `${i}.`) + ');',
    'o = vec4(T[i] / 255.);',
  )
  const pixel = (shader) => render(shader, { width: 1, height: 1, uniforms: { i: 17 }, context }).data[0]
  const churn = () => range(300).map(() => pixel({ ...table }))
  expect([pixel(table), ...churn()].every((value) => value === 17)).toBe(true)
  const before = [context.kernels.length, context.kernelsById.size]
  churn()
  expect([context.kernels.length, context.kernelsById.size]).toEqual(before)
  expect(pixel(table)).toBe(17)
})

describe.each(['wasm', 'interpreter'])('on %s', (engine) => {
  test('growth spoils neither an array that a user holds nor recorded work', () => {
    const context = createContext({ engine })
    const picture = render(fragment, { width: 1, height: 1, uniforms: { k: 0.2 }, context })
    const view = canvas(context, 2, 1)
    view.draw(cover(), { blend: ADD })
    const first = view.floats()
    view.draw(cover(), { blend: ADD })
    createBuffer(context.heap.bytes.length, { context })
    // This one grows the memory while it is recorded.
    view.draw(
      cover(),
      { blend: ADD },
      { attributes: { position: Object.assign(new Float32Array(context.heap.bytes.length / 4), position) } },
    )
    expect([[...picture.data], sketch(first, 2), sketch(view.floats(), 2)]).toEqual([
      [51, 51, 51, 51],
      ['11'],
      ['33'],
    ])
  })

  test('a draw is not spoilt by disposing what it reads', () => {
    const context = createContext({ engine })
    const view = canvas(context, 1, 1)
    const B = createBuffer(Float32Array.of(2, 2, 2, 2), { context })
    const map = createTexture({ width: 1, height: 1, data: Uint8Array.of(255, 255, 255, 255), context })
    view.draw(
      cover(),
      {
        fragment: fragmentOf('uniform B { vec4 v; }; uniform sampler2D map;', 'o = v + texture(map, v.xy);'),
      },
      { uniforms: { B, map } },
    )
    dispose(B, map)
    createBuffer(4096, { context })
    expect(view.floats()[0]).toBe(3)
  })
})

test('what is disposed throws when it is used, but not when it is disposed again', () => {
  const view = canvas(undefined, 1, 1)
  const [buffer, indices, query] = [
    createBuffer(position),
    createBuffer(Uint8Array.of(0, 1, 2)),
    createQuery(),
  ]
  const texture = createTexture({ width: 1, height: 1 })
  const target = createTarget({ color: texture })
  for (const _ of range(2)) dispose(buffer, indices, query, texture)
  for (const attempt of [
    () => updateBuffer(buffer, position),
    () => readBuffer(buffer, new Float32Array(1)),
    () => readQuery(query),
    () => readPixels(texture),
    () => createTarget({ color: texture }),
    () => clear(target, { color: [0, 0, 0, 0] }),
    () => draw(target, createPipeline({ vertex: vertexOf() }), { count: 3 }),
    () => view.draw(cover(), {}, { attributes: { position: buffer } }),
    () => view.draw(cover(), {}, { indices }),
    () => view.draw(cover(), {}, { query }),
    () => view.draw(cover(), { capture: ['gl_Position'] }, { capture: buffer }),
    () =>
      view.draw(
        cover(),
        { fragment: fragmentOf('uniform B { vec4 v; };', 'o = v;') },
        { uniforms: { B: buffer } },
      ),
    () =>
      view.draw(
        cover(),
        { fragment: fragmentOf('uniform sampler2D map;', 'o = texture(map, o.xy);') },
        { uniforms: { map: texture } },
      ),
  ])
    expect(attempt).toThrow(/disposed/)
})
