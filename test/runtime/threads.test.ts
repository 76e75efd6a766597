import { setTimeout as delay } from 'node:timers/promises'
import { compile } from 'unplugin-softshade/compiler'
import { dispatch } from 'unplugin-softshade/compute'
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
} from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { counterOf } from '../../src/runtime/buffer/query.ts'
import { bundlers } from '../plugin/bundle.ts'
import { createProject, frag } from '../plugin/project.ts'

const build = (source, stage = 'fragment') => compile(source, { stage, filename: `test.${stage}` }).shader
const WAVES = frag('uniform float time;', 'vec4(sin(gl_FragCoord.xyx * vec3(.1, .07, .03) + time), 1)')
const waves = build(WAVES)
/** Takes as long as `rounds` says, where y is at least `from`. */
const slow = build(
  frag(
    `uniform int rounds; uniform float from;
float wander() {
  float x = gl_FragCoord.x;
  if (gl_FragCoord.y > from) for (int i = 0; i != rounds; i++) x = sin(x) + 1.;
  return x;
}`,
    'vec4(wander())',
  ),
)
const HOURS = { width: 4096, height: 4096, uniforms: { rounds: 2000 } }
const SMALL = { width: 300, height: 200, uniforms: { time: 1 } }

async function open(options) {
  const pool = await createPool(options)
  onTestFinished(pool.dispose)
  return pool
}
const expectSame = (actual, expected) =>
  expect(Buffer.from(actual.data).compare(Buffer.from(expected.data))).toBe(0)
const expectUsable = async (pool) => expectSame(await pool.render(waves, SMALL), render(waves, SMALL))

let seed = 1
const random = () => (seed = (seed * 16807) % 2147483647) / 2 ** 30 - 1
const corners = new Float32Array(90_000)
for (let i = 0; i < corners.length; i++) corners[i] = i % 9 < 3 ? random() : corners[i - 3] + random() / 9
const attributes = { p: { data: corners, size: 3 } }
const vertex = build(
  '#version 300 es\nin vec3 p; out vec3 v; void main() { gl_Position = vec4(v = p + float(gl_InstanceID) / 50., 1); }',
  'vertex',
)
const blend = { src: 'src-alpha', dst: 'one-minus-src-alpha' }
const [tinted, sampled] = [
  frag('in vec3 v;', 'vec4(v * .5 + .5, .6)'),
  frag('in vec3 v; uniform sampler2D layer;', 'texture(layer, v.xy * 2.)'),
].map((source) => createPipeline({ vertex, fragment: build(source), blend, depthTest: 'less' }))

/** Blends random triangles: one large draw, an instanced one, and many small ones. */
function recordLayer(context) {
  const size = { width: 333, height: 257, context }
  const layer = createTexture({ ...size, minFilter: 'linear-mipmap-linear' })
  const target = createTarget({ color: layer, depth: createTexture({ ...size, format: 'depth24-stencil8' }) })
  const shared = { p: { data: createBuffer(corners, { context }), size: 3 } }
  clear(target, { color: [0, 0, 0.2, 1], depth: 1 })
  draw(target, tinted, { attributes, count: 30_000 })
  draw(target, tinted, { attributes, count: 5001, instances: 4 })
  for (let first = 0; first < 9000; first += 30)
    draw(target, tinted, { attributes: shared, first, count: 30 })
  return { layer, size }
}

/** Shows that layer through its mipmaps, multisampled. */
function recordScene(context) {
  const { layer, size } = recordLayer(context)
  const color = createTexture({ ...size, samples: 4 })
  draw(createTarget({ color }), sampled, { attributes, count: 3000, uniforms: { layer } })
  return color
}

describe.each([1, 2, 5])('on %i threads', (threads) => {
  test('render gives the bytes of one thread', async () => {
    const pool = await open({ threads })
    expect(pool).toMatchObject({ threads, fallback: undefined })
    const region = { x: 3, y: 5, width: 401, height: 1777 }
    for (const options of [{ width: 1, height: 1 }, SMALL, { width: 1001, height: 1999, region }])
      expectSame(await pool.render(waves, options), render(waves, options))
  })

  test('draws give the bytes of one thread', async () => {
    const expected = readPixels(recordScene(createContext()))
    expect(new Set(expected.data).size).toBeGreaterThan(200)
    const pool = await open({ threads })
    for (let round = 0; round < 3; round++) {
      const color = recordScene(pool.context)
      if (round) await pool.finish()
      expectSame(round ? readPixels(color) : await pool.readPixels(color), expected)
    }
  })

  test('rows that are read while their pass runs are final', async () => {
    const pool = await open({ threads })
    const region = { x: 7, y: 70, width: 300, height: 150 }
    for (const options of [{}, { region }, { region, rows: 'bottom-first' }]) {
      const early = await pool.readPixels(recordLayer(pool.context).layer, options)
      const { layer } = recordLayer(pool.context)
      await pool.finish()
      expectSame(early, readPixels(layer, options))
    }
  })

  // The last tiles of a pass are cut into strips if they hold little, as all of these do.
  test.each([1, 4])(
    'a few large primitives with %i samples give the bytes of one thread',
    async (samples) => {
      const fragment = build(frag('in vec3 v;', 'vec4(v * .5 + .5, .6)'))
      const large = { p: { data: corners.filter((_, i) => i % 9 < 3), size: 3 } }
      const covering = { p: { data: Float32Array.of(-1, -1, 0, 3, -1, 0, -1, 3, 0), size: 3 } }
      function record(context, width, height) {
        const size = { width, height, samples, context }
        const [color, query] = [createTexture(size), createQuery({ context })]
        const target = createTarget({ color, depth: createTexture({ ...size, format: 'depth24-stencil8' }) })
        const drawAs = (state, options) =>
          draw(target, createPipeline({ vertex, fragment, blend, ...state }), {
            attributes: large,
            ...options,
          })
        clear(target, { color: [0, 0, 0.2, 1], depth: 1 })
        drawAs({}, { attributes: covering, count: 3 })
        clear(target, { color: [1, 0, 0, 1], depth: 0.4, scissor: [3, height - 39, 50, 37] })
        drawAs({ depthTest: 'less' }, { count: 12, query, scissor: [1, 1, width - 2, height - 4] })
        drawAs({ primitive: 'lines' }, { first: 12, count: 4 })
        drawAs({ primitive: 'points' }, { first: 16, count: 4 })
        return { color, query }
      }

      const pool = await open({ threads })
      for (const [width, height] of [
        [64, 64],
        [101, 113],
        [333, 250],
      ]) {
        const [expected, actual] = [createContext(), pool.context].map((one) => record(one, width, height))
        expectSame(await pool.readPixels(actual.color), readPixels(expected.color))
        const count = readQuery(expected.query)
        expect(count).toBeGreaterThan(100)
        expect(readQuery(actual.query)).toBe(count)
      }
    },
  )

  // They reach so many tiles that shelves fill up, and some of the lines are clipped.
  test.each(['points', 'lines'])(
    'one large draw of %s gives the bytes of many small ones',
    async (primitive) => {
      const pipeline = createPipeline({
        vertex: build(
          '#version 300 es\nin vec3 p; out vec3 v; void main() { gl_Position = vec4(v = p * 1.02, 1); gl_PointSize = 70.; }',
          'vertex',
        ),
        fragment: build(frag('in vec3 v;', 'vec4(v * .5 + .5, .3)')),
        primitive,
        blend,
      })
      const scattered = corners.filter((_, i) => i % 9 < 3)
      function record(context, count) {
        const color = createTexture({ width: 700, height: 500, context })
        const [target, p] = [createTarget({ color }), { data: createBuffer(scattered, { context }), size: 3 }]
        for (let first = 0; first < 10_000; first += count)
          draw(target, pipeline, { attributes: { p }, first, count })
        return color
      }
      const pool = await open({ threads })
      expectSame(await pool.readPixels(record(pool.context, 10_000)), readPixels(record(createContext(), 2)))
    },
  )

  test('a dispatch counts with atomics from every thread', async () => {
    const { context, finish } = await open({ threads })
    const source = `#version 310 es
layout(local_size_x = 64) in;
buffer Tally { uint counts[4]; };
void main() { atomicAdd(counts[gl_GlobalInvocationID.x & 3u], 1u); }`
    const Tally = createBuffer(16, { context })
    dispatch(build(source, 'compute'), { groups: 50_000, uniforms: { Tally }, context })
    await finish()
    expect([...readBuffer(Tally, new Uint32Array(4))]).toEqual(Array(4).fill(800_000))
  })

  test('long work reports progress, leaves the event loop running, and can be aborted', async () => {
    const pool = await open({ threads })
    const [controller, seen] = [new AbortController(), []]
    const work = pool.render(slow, {
      ...HOURS,
      signal: controller.signal,
      onProgress: (done) => seen.push(done),
    })
    while (!(seen.at(-1) > 0)) await delay(5)
    controller.abort(new Error('enough'))
    await expect(work).rejects.toThrow('enough')
    await pool.render(waves, { ...SMALL, onProgress: (done) => seen.push(done) })
    expect(seen.at(-1)).toBe(1)
    await expectUsable(pool)
  })

  test('an endless loop on any thread rejects with the name of its shader', async () => {
    const pool = await open({ threads })
    for (const from of [0, 100, 180]) {
      const work = pool.render(slow, { ...SMALL, uniforms: { rounds: -1, from }, loopBudget: 200_000 })
      await expect(work).rejects.toThrow(/test.fragment: a loop did not end.*loopBudget/)
    }
    await expectUsable(pool)
  })
})

describe('while many draws are recorded, the workers start on them', () => {
  const pipelineOf = (fragment) => createPipeline({ vertex, fragment, blend })

  /** Pauses now and then, so that the workers get somewhere. `between` runs halfway. */
  async function recordMany(context, pipeline, uniforms, between = () => {}) {
    const color = createTexture({ width: 333, height: 257, context })
    const target = createTarget({ color })
    const shared = { p: { data: createBuffer(corners, { context }), size: 3 } }
    clear(target, { color: [0, 0, 0.2, 1] })
    for (let i = 0; i < 900; i++) {
      draw(target, pipeline, { attributes: shared, first: i * 30, count: 30, uniforms })
      if (i % 16 === 0) await delay(1)
      if (i === 600) await between(color)
    }
    return color
  }
  async function recordTwoPasses(context, between) {
    const layer = await recordMany(context, tinted)
    return recordMany(context, sampled, { layer }, between)
  }

  /** The draws go on while the workers are being stopped. */
  function abortWhileDrawing(_, pool) {
    pool.render(slow, { ...HOURS, signal: AbortSignal.timeout(20) }).catch(() => {})
  }

  test.each([
    ['nothing', () => {}],
    ['a synchronous read', (color) => readPixels(color)],
    ['a read by the pool', (color, pool) => pool.readPixels(color)],
    ['a picture that has nothing to do with them', (_, pool) => expectUsable(pool)],
    ['an aborted call', abortWhileDrawing],
    ['a call that is not awaited', (_, pool) => void pool.render(waves, SMALL)],
  ])('and give the same bytes with %s in between', async (_, between) => {
    const pool = await open({ threads: 3 })
    const expected = readPixels(await recordTwoPasses(createContext()))
    const color = await recordTwoPasses(pool.context, (own) => between(own, pool))
    expectSame(await pool.readPixels(color), expected)
  })

  test('and leave them whole if the pool is disposed', async () => {
    const pool = await open({ threads: 2 })
    const color = await recordMany(pool.context, tinted)
    pool.dispose()
    expectSame(readPixels(color), readPixels(await recordMany(createContext(), tinted)))
  })

  test('and stop between two draws of a tile for another call', async () => {
    const pool = await open({ threads: 2 })
    const { context } = pool
    const [color, query] = [createTexture({ width: 32, height: 32, context }), createQuery({ context })]
    const [target, pipeline] = [createTarget({ color }), pipelineOf(slow)]
    const covering = { p: { data: Float32Array.of(-1, -1, 0, 3, -1, 0, -1, 3, 0), size: 3 } }
    const counted = () => context.heap.ints[counterOf(query).internal.addressIn(context) >> 2] / 32 ** 2
    // The first 256 draws make one list, for the one tile.
    for (let i = 0; !counted(); i++) {
      draw(target, pipeline, { attributes: covering, count: 3, query, uniforms: { rounds: 20_000, from: 0 } })
      if (i > 250) await delay(5)
    }
    await expectUsable(pool)
    expect(counted()).toBeLessThan(256)
  })

  test('but not on a few', async () => {
    const { context } = await open({ threads: 2 })
    const target = createTarget({ color: createTexture({ width: 64, height: 64, context }) })
    const drawSome = (count) => {
      for (let i = 0; i < count; i++) draw(target, tinted, { attributes, count: 3 })
      return context.pass.work.nextTask
    }
    expect(drawSome(200)).toBe(0)
    expect(drawSome(200)).toBeGreaterThan(0)
  })

  test.each([
    ['finish', (pool) => pool.finish()],
    ['readPixels', (pool, color) => pool.readPixels(color)],
  ])('and keep a failure for %s, and from other calls', async (_, ask) => {
    const pool = await open({ threads: 2 })
    const color = createTexture({ width: 200, height: 200, context: pool.context })
    const target = createTarget({ color })
    const [pipeline, uniforms] = [pipelineOf(slow), { rounds: -1, from: 0 }]
    for (let i = 0; i < 400; i++) {
      draw(target, pipeline, { attributes, count: 30, uniforms, loopBudget: 100 })
      if (i > 250 && i % 8 === 0) await delay(5)
    }
    await expectUsable(pool)
    await expect(ask(pool, color)).rejects.toThrow(/a loop did not end/)
    await expectUsable(pool)
  })

  test('and give their memory back if the target is disposed', async () => {
    const pool = await open({ threads: 2 })
    dispose(await recordMany(pool.context, pipelineOf(slow), { rounds: 300, from: 0 }))
    await expectUsable(pool)
    expect(pool.context.pending.size).toBe(0)
  })
})

test('overlapping calls take turns, and one that waits can be aborted', async () => {
  const pool = await open({ threads: 2 })
  const [running, waiting] = [new AbortController(), new AbortController()]
  const first = pool.render(slow, { ...HOURS, signal: running.signal })
  const second = pool.render(waves, { ...SMALL, signal: waiting.signal })
  const rest = [0, 1, 2].map((time) => pool.render(waves, { ...SMALL, uniforms: { time } }))
  waiting.abort()
  await expect(second).rejects.toThrow('aborted')
  running.abort()
  await expect(first).rejects.toThrow('aborted')
  for (const [time, picture] of (await Promise.all(rest)).entries())
    expectSame(picture, render(waves, { ...SMALL, uniforms: { time } }))
})

test('a loop of short frames lets timers fire', async () => {
  const pool = await open({ threads: 2 })
  const signal = AbortSignal.timeout(20)
  const loop = async () => {
    for (;;) await pool.render(waves, { width: 8, height: 8, signal })
  }
  await expect(loop()).rejects.toThrow('timeout')
})

test('workers follow the kernel cache as it turns over', async () => {
  const pool = await open({ threads: 2 })
  for (let i = 0; i < 300; i++) {
    const shader = build(frag('', `vec4(${i % 256}. / 255.)`))
    const { data } = await pool.render(shader, { width: 2, height: 64 })
    expect(new Set(data)).toEqual(new Set([i % 256]))
  }
  await expectUsable(pool)
})

test('a worker that dies rejects the work, and all that follows', async () => {
  const started = new Promise((resolve) => process.once('worker', resolve))
  const pool = await open({ threads: 2 })
  const work = pool.render(slow, HOURS)
  await (await started).terminate()
  await expect(work).rejects.toThrow('A worker of the pool died')
  await expect(pool.finish()).rejects.toThrow('A worker of the pool died')
  expect(() => render(waves, { ...SMALL, context: pool.context })).toThrow('context was lost')
})

test('disposal rejects work under way, and leaves finished work readable', async () => {
  const busy = await open({ threads: 2 })
  const work = busy.render(slow, HOURS)
  busy.dispose()
  await expect(work).rejects.toThrow('The pool is disposed.')

  const idle = await open({ threads: 2 })
  const color = createTexture({ width: 1, height: 1, context: idle.context })
  clear(createTarget({ color }), { color: [1, 0, 1, 1] })
  await idle.finish()
  idle.dispose()
  expect([...readPixels(color).data]).toEqual([255, 0, 255, 255])
  await expect(idle.render(waves, SMALL)).rejects.toThrow('The pool is disposed.')
})

test('without shared memory or wasm it draws on one thread, and says why', async () => {
  const interpreted = await open({ threads: 4, engine: 'interpreter' })
  expect(interpreted).toMatchObject({ threads: 1, fallback: expect.stringContaining('interpreter') })
  await expectUsable(interpreted)
  vi.stubGlobal('SharedArrayBuffer', undefined)
  const unshared = await open({ threads: 4 }).finally(vi.unstubAllGlobals)
  expect(unshared).toMatchObject({ threads: 1, fallback: expect.stringContaining('shared memory') })
  await expectUsable(unshared)
})

test('bad options are refused by name', async () => {
  await expect(createPool({ threads: 0 })).rejects.toThrow('`threads` must be a whole number')
  await expect(createPool({ thread: 2 })).rejects.toThrow('Unknown createPool option `thread`')
  const pool = await open({ threads: 2 })
  await expect(pool.render(waves, { ...SMALL, engine: 'wasm' })).rejects.toThrow('option `engine`')
  await expect(pool.render(waves, { ...SMALL, uniforms: { tim: 1 } })).rejects.toThrow('No uniform `tim`')
  await expectUsable(pool)
})

test.each(['vite', 'webpack', 'esbuild'])(
  'bundled by %s, it works and lets the process end',
  async (name) => {
    const project = createProject({
      'waves.frag': WAVES,
      'main.js': `import { render } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import waves from './waves.frag'
const size = { width: 600, height: 600 }
const [pool] = [await createPool({ threads: 3 }), await createPool({ threads: 2 })]
const expected = render(waves, size).data
let same = true
for (let i = 0; i < 5; i++) same &&= Buffer.from((await pool.render(waves, size)).data).equals(Buffer.from(expected))
console.log(pool.threads, same)`,
    })
    await bundlers[name](project)
    expect(await project.node('out/main.js')).toMatchObject({ status: 0, stdout: '3 true\n', stderr: '' })
  },
)
