// A failure or an abort belongs to its own target and caller, and what it lost throws when it is read.
import { setTimeout as delay } from 'node:timers/promises'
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
  resolve,
  setSampling,
  updateBuffer,
  updateTexture,
} from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ADD, cover, fragmentOf, range, seeded, shaderOf, vertexOf } from './harness.ts'

const LOST = /lost its contents.*a loop did not end/
const [RED, GREEN] = [
  [1, 0, 0, 1],
  [0, 1, 0, 1],
]
const position = Float32Array.from(cover().flat())
const vertex = vertexOf('out vec2 uv;', 'uv = position.xy * .5 + .5;')
const tinted = fragmentOf('uniform vec4 tint;', 'o = tint;')
const endless = fragmentOf('uniform float step;', 'while (o.x < 1.) o.x += step;')
/** Gives its texture's colour, in a time that `rounds` sets. */
const sampling = fragmentOf(
  'uniform sampler2D map; uniform int rounds; in vec2 uv;',
  'float x = uv.x * uv.y; for (int i = 0; i < rounds; i++) x = sin(x) + 1.; o = texture(map, uv) + step(9., x);',
)
const image = (...bytes) => ({ width: 1, height: 1, data: Uint8Array.from(bytes) })
const colorsOf = ({ data }) =>
  [...new Set(new Uint32Array(data.buffer))].map((word) => `${new Uint8Array(Uint32Array.of(word).buffer)}`)

function surface(context, side = 8, options = {}) {
  const color = createTexture({ width: side, height: side, context, ...options })
  const target = createTarget({ color })
  const paint = (fragment, uniforms, state?, more?) =>
    draw(target, createPipeline({ vertex, fragment, ...state }), {
      attributes: { position },
      count: 3,
      uniforms,
      ...more,
    })
  return { color, target, paint, spoil: () => paint(endless, {}, {}, { loopBudget: 100 }) }
}

async function open(threads) {
  const pool = await createPool({ threads })
  onTestFinished(pool.dispose)
  return pool
}

describe.each([
  ['without a pool', async () => createContext()],
  ["on a pool's context", async () => (await open(2)).context],
])('%s', (_, makeContext) => {
  test('an endless loop loses its own target, and no other', async () => {
    const context = await makeContext()
    const [before, faulty, after] = range(3).map(() => surface(context))
    clear(before.target, { color: RED })
    faulty.spoil()
    clear(after.target, { color: GREEN })
    expect(colorsOf(readPixels(after.color))).toEqual(['0,255,0,255'])
    expect(colorsOf(readPixels(before.color))).toEqual(['255,0,0,255'])
    for (const type of ['bytes', 'floats', 'bytes'])
      expect(() => readPixels(faulty.color, { type })).toThrow(LOST)
  })

  test('a loss follows the pixels through samplers, copies and mipmaps', async () => {
    const context = await makeContext()
    const faulty = surface(context, 8, { minFilter: 'linear-mipmap-linear' })
    const [sampled, copied] = [surface(context), surface(context)]
    const frame = () => {
      sampled.paint(sampling, { map: faulty.color })
      resolve(sampled.color, copied.color)
    }
    faulty.spoil()
    frame()
    expect(() => readPixels(copied.color)).toThrow(LOST)
    expect(() => readPixels(faulty.color, { level: 2 })).toThrow(LOST)
    expect(() => render(sampling, { width: 1, height: 1, uniforms: { map: copied.color }, context })).toThrow(
      LOST,
    )

    clear(faulty.target, { color: GREEN })
    frame()
    expect(colorsOf(readPixels(copied.color))).toEqual(['0,255,0,255'])
    expect(colorsOf(readPixels(faulty.color, { level: 2 }))).toEqual(['0,255,0,255'])
  })

  test('only writing all of it mends a texture', async () => {
    const context = await makeContext()
    const { color, target, paint, spoil } = surface(context, 100)
    const tint = { tint: GREEN }
    const strip = (right) => ({
      attributes: { position: { data: Float32Array.of(-1, -1, right, -1, -1, 1, right, 1), size: 2 } },
      count: 4,
    })
    const data = new Uint8Array(100 * 100 * 4).map((_, i) => (i % 2) * 255)
    const partial = [
      () => clear(target, { color: GREEN, scissor: [0, 0, 100, 99] }),
      () => updateTexture(color, { ...image(0, 255, 0, 255) }),
      () => paint(tinted, tint, { blend: ADD }),
      () => paint(tinted, tint, { colorMask: [true, true, true, false] }),
      () => paint(fragmentOf('', 'if (gl_FragCoord.x < 1.) discard; o = vec4(1);')),
      () => paint(tinted, tint, { primitive: 'triangle-strip' }, strip(0.98)),
      () => paint(tinted, tint, {}, { viewport: [1, 0, 100, 100] }),
    ]
    const whole = [
      () => clear(target, { color: GREEN }),
      () => updateTexture(color, { data }),
      () => paint(tinted, tint),
      () => paint(tinted, tint, { primitive: 'triangle-strip' }, strip(1)),
    ]
    for (const write of [...partial, ...whole]) {
      spoil()
      expect(() => readPixels(color)).toThrow(LOST)
      write()
      if (partial.includes(write)) expect(() => readPixels(color), `${write}`).toThrow(LOST)
      else expect(colorsOf(readPixels(color)), `${write}`).toEqual(['0,255,0,255'])
    }
    spoil()
    clear(target, { color: GREEN })
    expect(colorsOf(readPixels(color))).toEqual(['0,255,0,255'])
  })

  test('layers are lost one by one, and a lost depth spoils the draws that test it', async () => {
    const context = await makeContext()
    const size = { width: 2, height: 2, context }
    const texture = createTexture({ ...size, kind: '2d-array', depth: 2 })
    const depth = createTexture({ ...size, format: 'depth24-stencil8' })
    const target = createTarget({ color: { texture, layer: 1 }, depth })
    const frame = (fragment, cleared) => {
      clear(target, cleared)
      const pipeline = createPipeline({ vertex, fragment, depthTest: 'less' })
      draw(target, pipeline, { attributes: { position }, count: 3, loopBudget: 100 })
      return colorsOf(readPixels(texture, { layer: 1 }))
    }
    expect(() => frame(endless, { color: RED, depth: 1 })).toThrow(LOST)
    expect(colorsOf(readPixels(texture))).toEqual(['0,0,0,0'])
    expect(() => frame(tinted, { color: RED })).toThrow(LOST)
    expect(frame(tinted, { color: RED, depth: 1 })).toEqual(['0,0,0,0'])
  })

  test('a failed dispatch loses the buffers that it writes, and not those that it reads', async () => {
    const context = await makeContext()
    const shader = shaderOf(
      'compute',
      `#version 310 es
      layout(local_size_x = 1) in;
      buffer Source { float step; };
      buffer Sum { float sum; };
      void main() { while (sum < 1.) sum += step; }`,
    )
    const [Source, Sum] = range(2).map(() => createBuffer(4, { context }))
    const run = () => dispatch(shader, { groups: 1, uniforms: { Source, Sum }, loopBudget: 100, context })
    const read = (buffer) => readBuffer(buffer, new Float32Array(1))[0]
    expect(() => [run(), read(Sum)]).toThrow('a loop did not end')
    expect(() => read(Sum)).toThrow(LOST)
    expect(read(Source)).toBe(0)
    updateBuffer(Source, Float32Array.of(0.75))
    updateBuffer(Sum, Float32Array.of(0))
    run()
    expect(read(Sum)).toBe(1.5)
  })

  test('a lost count throws once', async () => {
    const context = await makeContext()
    const { paint } = surface(context)
    const query = createQuery({ context })
    paint(endless, {}, {}, { query, loopBudget: 100 })
    expect(() => readQuery(query)).toThrow(LOST)
    paint(tinted, {}, {}, { query })
    expect(readQuery(query)).toBe(64)
  })
})

describe.each([1, 3])('overlapping requests on %i threads', (threads) => {
  const HOURS = { rounds: 500 }

  test.each([true, false])('each gets its own picture (with dispose: %s)', async (disposes) => {
    const pool = await open(threads)
    const { context } = pool
    const next = seeded(threads)
    async function request(id) {
      await delay(next(0, 30))
      const map = createTexture({ ...image(id, 0, 0, 255), context })
      const view = surface(context, 128)
      const uniforms = { map, rounds: 20 }
      try {
        if (id % 5 === 0) return await pool.render(sampling, { width: 128, height: 128, uniforms })
        if (id % 5 === 4) view.spoil()
        else view.paint(sampling, uniforms)
        if (id % 5 === 1) return await pool.readPixels(view.color)
        if (id % 5 === 2) return await pool.readPixels(view.color, { signal: AbortSignal.timeout(1) })
        await pool.finish()
        return readPixels(view.color)
      } finally {
        if (disposes) dispose(map, view.color)
      }
    }
    for (const [id, { value, reason }] of (await Promise.allSettled(range(40).map(request))).entries()) {
      if (id % 5 === 4) expect(reason.message).toContain('a loop did not end')
      else if (id % 5 === 2 && reason) expect(reason.name).toBe('TimeoutError')
      else expect(reason ?? colorsOf(value)).toEqual([`${id},0,0,255`])
    }
    await pool.finish()
    expect(context.heldBytes).toBe(0)
  })

  test('a call takes its arguments, and its resources, as they are when it is made', async () => {
    const pool = await open(threads)
    const controller = new AbortController()
    const blocker = pool.render(sampling, {
      width: 4096,
      height: 4096,
      uniforms: HOURS,
      signal: controller.signal,
    })
    const data = Uint8Array.of(0, 0, 0, 255, 0, 0, 0, 0)
    const map = createTexture({ width: 2, height: 1, data, context: pool.context })
    const B = createBuffer(16, { context: pool.context })
    const shader = fragmentOf(
      'uniform sampler2D map, plain; uniform B { float b; }; uniform float k;',
      'o = vec4(texture(map, vec2(1.25)).r, texture(plain, vec2(0)).r, b / 255., k / 255.);',
    )
    const uniforms = { map, B, plain: image(0, 0, 0, 0), k: 0 }
    const pictures = range(4).map((i) => {
      data[0] = 100 + (data[4] = uniforms.plain.data[0] = uniforms.k = i)
      updateTexture(map, { data })
      setSampling(map, { wrap: i % 2 ? 'repeat' : 'clamp-to-edge' })
      updateBuffer(B, Float32Array.of(i))
      return pool.render(shader, { width: 1, height: 1, uniforms })
    })
    dispose(map, B)
    createBuffer(new Uint8Array(4096).fill(9), { context: pool.context })
    controller.abort()
    await expect(blocker).rejects.toThrow('aborted')
    expect((await Promise.all(pictures)).flatMap(colorsOf)).toEqual([
      '0,0,0,0',
      '101,1,1,1',
      '2,2,2,2',
      '103,3,3,3',
    ])
  })

  test("an abort leaves another caller's draws alone, and the draws that it only samples", async () => {
    const pool = await open(threads)
    const view = surface(pool.context, 512, { minFilter: 'linear-mipmap-linear' })
    clear(view.target, { color: RED })
    await pool.finish()
    view.paint(sampling, { map: image(0, 255, 0, 255), rounds: 100 })
    const options = { width: 8, height: 8, uniforms: { map: view.color } }
    const controller = new AbortController()
    const { signal } = controller
    const aborted = [pool.render(sampling, { ...options, signal }), pool.readPixels(view.color, { signal })]
    const others = [pool.readPixels(view.color), pool.render(sampling, options)]
    controller.abort(new Error('gave up'))
    await Promise.all(aborted.map((call) => expect(call).rejects.toThrow('gave up')))
    expect((await Promise.all(others)).flatMap(colorsOf)).toEqual(['0,255,0,255', '0,255,0,255'])
  })

  test.each(['readPixels', 'finish'])('an aborted %s loses its own target', async (call) => {
    const pool = await open(threads)
    const view = surface(pool.context, 4096)
    view.paint(sampling, HOURS)
    const options = { signal: AbortSignal.timeout(10) }
    await expect(
      call === 'finish' ? pool.finish(options) : pool.readPixels(view.color, options),
    ).rejects.toThrow('timeout')
    const region = { x: 0, y: 0, width: 1, height: 1 }
    await expect(pool.readPixels(view.color, { region })).rejects.toThrow(/lost its contents.*timeout/)
    clear(view.target, { color: GREEN })
    expect(colorsOf(await pool.readPixels(view.color, { region }))).toEqual(['0,255,0,255'])
  })

  test('the passes of an aborted frame do not hold up the next, nor stay behind once disposed', async () => {
    const pool = await open(threads)
    const [scene, output] = [surface(pool.context, 1024), surface(pool.context)]
    const frame = (rounds, signal?) => {
      clear(scene.target, { color: RED })
      scene.paint(sampling, { map: image(0, 255, 0, 255), rounds })
      output.paint(sampling, { map: scene.color })
      return pool.readPixels(output.color, { signal })
    }
    await expect(frame(5000, AbortSignal.timeout(5))).rejects.toThrow('timeout')
    expect(colorsOf(await frame(0, AbortSignal.timeout(5000)))).toEqual(['0,255,0,255'])
    await expect(frame(5000, AbortSignal.timeout(5))).rejects.toThrow('timeout')
    dispose(scene.color, output.color)
    await pool.finish()
    expect(pool.context.pending.size).toBe(0)
  })

  test('a synchronous read takes over work that is under way, and no triangle is blended twice', async () => {
    const pool = await open(threads)
    const view = surface(pool.context, 512)
    const map = image(1, 2, 3, 4)
    for (const _ of range(3)) view.paint(sampling, { map, rounds: 40 }, { blend: ADD })
    let early
    const late = await pool.readPixels(view.color, { onProgress: () => (early ??= readPixels(view.color)) })
    expect([early, late].flatMap(colorsOf)).toEqual(['3,6,9,12', '3,6,9,12'])
  })
})

/** Gives a function that makes the next of a row of random calls. `read` gets each read, and one of four ways to do it. */
function randomCalls(context, seed, read) {
  const next = seeded(seed)
  const pick = (count) => Math.floor(next(0, count))
  const fresh = () => surface(context, 96, { minFilter: 'linear-mipmap-linear' })
  const views = range(4).map(fresh)
  return () => {
    const at = pick(4)
    const [view, other] = [views[at], views[(at + 1 + pick(3)) % 4]]
    const choice = pick(20)
    if (choice < 4) clear(view.target, { color: [next(), next(), next(), 1] })
    else if (choice < 9)
      view.paint(sampling, { map: other.color, rounds: 30 }, choice < 7 ? { blend: ADD } : {})
    else if (choice < 10) view.spoil()
    else if (choice < 11) resolve(other.color, view.color)
    else if (choice < 13) updateTexture(view.color, { ...image(pick(256), 0, 0, 255), x: pick(96) })
    else if (choice < 14) {
      dispose(view.color)
      views[at] = fresh()
    } else read(view.color, { level: pick(2) }, pick(4))
  }
}

test.each(range(4))('under random calls and aborts, a read is right or throws (seed %i)', async (seed) => {
  const STEPS = 150
  const attempt = async (read) => read()
  const [expected, actual] = [[], []]
  const alone = randomCalls(createContext(), seed, (...args) =>
    expected.push(attempt(() => readPixels(...args)).catch(String)),
  )
  range(STEPS).forEach(alone)

  const pool = await open(1 + (seed % 3))
  const aborts = seed % 2 === 0
  const pooled = randomCalls(pool.context, seed, (texture, options, way) => {
    const signal = aborts && way === 1 ? AbortSignal.timeout(actual.length % 4) : undefined
    actual.push(
      attempt(() =>
        way ? pool.readPixels(texture, { ...options, signal }) : readPixels(texture, options),
      ).catch(String),
    )
  })
  for (const step of range(STEPS)) {
    pooled()
    if (step % 7 === 0) await delay(0)
  }
  const [wanted, got] = await Promise.all([expected, actual].map((reads) => Promise.all(reads)))
  expect(got.filter(({ data }) => data).length).toBeGreaterThan(0)
  got.forEach((result, i) => {
    if (result.data)
      expect(Buffer.from(result.data).equals(Buffer.from(wanted[i].data)), `read ${i}`).toBe(true)
    else expect(result).toMatch(aborts && wanted[i].data ? /timeout|gave up/ : /lost its contents|timeout/)
    if (!aborts) expect(!result.data).toBe(!wanted[i].data)
  })
})
