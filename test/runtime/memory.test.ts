import { setTimeout as delay } from 'node:timers/promises'
import { createBuffer, createContext, createTexture, dispose, render } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { Heap } from '../../src/runtime/core/heap.ts'
import { canvas, cover, fragmentOf, range, seeded } from './harness.ts'

const MEGABYTE = 2 ** 20
const grey = fragmentOf('', 'o = vec4(.2);')
const sampling = fragmentOf('uniform sampler2D map;', 'o = texture(map, vec2(.5));')
const PIXEL = { width: 1, height: 1 }

afterEach(vi.restoreAllMocks)

test('blocks never overlap, and freeing all of them leaves the heap as it was', () => {
  const heap = new Heap()
  const next = seeded(3)
  const first = heap.allocate(1)
  heap.free(first)
  const blocks = []
  for (let i = 0; i < 20_000; i++) {
    if (blocks.length && next() < 0.45) heap.free(blocks.splice(next(0, blocks.length), 1)[0].start)
    else {
      const size = Math.ceil(2 ** next(0, 13))
      blocks.push({ start: heap.allocate(size), size })
    }
  }
  const inOrder = blocks.toSorted((a, b) => a.start - b.start)
  expect(inOrder.filter(({ start, size }, i) => start + size > inOrder[i + 1]?.start)).toEqual([])
  for (const { start } of blocks) heap.free(start)
  expect(heap.allocate(64 * MEGABYTE)).toBe(first)
})

test('the collector frees dropped textures long before they fill the context', async () => {
  const context = createContext()
  for (const _ of range(150)) {
    render(sampling, {
      ...PIXEL,
      uniforms: { map: createTexture({ width: 1920, height: 1080, context }) },
      context,
    })
    await delay(2)
  }
  expect(context.heap.bytes.length).toBeLessThanOrEqual(512 * MEGABYTE)
})

test('textures that are disposed during a pass do not pile up', () => {
  const context = createContext()
  const view = canvas(context, 1, 1)
  for (const _ of range(40)) {
    const map = createTexture({ width: 1024, height: 512, context })
    view.draw(cover(), { fragment: sampling }, { uniforms: { map } })
    dispose(map)
  }
  expect(context.heap.bytes.length).toBeLessThanOrEqual(16 * MEGABYTE)
})

describe('a host that refuses memory', () => {
  function refuse(isRefused) {
    const { Memory } = WebAssembly
    vi.spyOn(WebAssembly, 'Memory').mockImplementation(function (limits) {
      if (isRefused(limits)) throw new RangeError('Out of memory')
      return new Memory(limits)
    })
  }

  test.each([
    ['a large maximum', ({ maximum }) => maximum > 16384, 2],
    ['a shared one', ({ shared }) => shared, 1],
    ['every one', () => true, 1],
  ])('still draws if it refuses %s', async (_, isRefused, threads) => {
    refuse(isRefused)
    expect(render(grey, { ...PIXEL, context: createContext() }).data[0]).toBe(51)
    const pool = await createPool({ threads: 2 })
    onTestFinished(pool.dispose)
    expect(pool).toMatchObject({
      threads,
      fallback: threads > 1 ? undefined : expect.stringContaining('refuses'),
    })
    expect(new Set((await pool.render(grey, { width: 256, height: 256 })).data)).toEqual(new Set([51]))
  })

  test('gives a clear error if wasm is demanded, or if the memory is full, and goes on', () => {
    refuse(({ maximum }) => maximum > 1000)
    const context = createContext()
    const kept = [createBuffer(20 * MEGABYTE, { context }), createBuffer(11.5 * MEGABYTE, { context })]
    expect(() => createBuffer(20 * MEGABYTE, { context })).toThrow('Out of memory: a context cannot grow')
    expect(render(grey, { ...PIXEL, context }).data[0]).toBe(51)
    dispose(...kept)
    vi.restoreAllMocks()
    refuse(() => true)
    expect(() => createContext({ engine: 'wasm' })).toThrow('refuses a WebAssembly memory')
  })
})
