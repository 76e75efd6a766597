// However triangles are shared out among calls, shelves and threads, each pixel gets each of them once, and in order.
import { createBuffer, createPipeline, clear, draw, readPixels } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import { afterAll, describe, expect, test } from 'vitest'
import { Builder } from '../../src/ir/builder.ts'
import { bitsToFloat } from '../../src/ir/ir.ts'
import { areaOf, reciprocalOf } from '../../src/kernels/raster/area.ts'
import {
  ADD,
  canvas,
  channel,
  contexts,
  cover,
  fragmentOf,
  onEvery,
  range,
  seeded,
  shaderOf,
  vertexOf,
} from './harness.ts'

const pools = await Promise.all([2, 5].map((threads) => createPool({ threads })))
afterAll(() => pools.forEach((pool) => pool.dispose()))
const runners = [
  { name: 'one thread', context: contexts[0], read: readPixels },
  ...pools.map((pool) => ({ name: `${pool.threads} threads`, context: pool.context, read: pool.readPixels })),
]

// A rectangle is x, y, width and height in pixels. Red takes the number of the last one drawn, and alpha counts them.
const vertex = shaderOf(
  'vertex',
  `#version 330
  in vec4 rectangle;
  in vec2 numberAndTilt;
  uniform vec2 size;
  flat out float number;
  void main() {
    vec2 corner = vec2(0x16 >> gl_VertexID % 6 & 1, 0x34 >> gl_VertexID % 6 & 1);
    number = numberAndTilt.x;
    gl_Position = vec4((rectangle.xy + corner * rectangle.zw) / size * 2. - 1., corner.x * numberAndTilt.y, 1);
  }`,
)
const paint = (red) =>
  shaderOf(
    'fragment',
    `#version 330\nflat in float number; out vec4 o; void main() { o = vec4(${red}, 0, 0, 1); }`,
  )
const blend = { src: 'one', dst: 'zero', srcAlpha: 'one', dstAlpha: 'one' }
const pipeline = createPipeline({ vertex, fragment: paint('number'), blend })
const numbering = createPipeline({ vertex, fragment: paint('gl_PrimitiveID / 2 + 1'), blend })

/** A tilted rectangle loses its right half to the far plane. */
function rectangles(count, [width, height], longest, tiltedShare = 0) {
  const next = seeded(count)
  const below = (limit) => Math.floor(next(0, limit))
  return range(count).map((i) => {
    const sides = [2 + 2 * below(longest[0] / 2), 1 + below(longest[1])]
    const place = [below(width + sides[0]) - sides[0], below(height + sides[1]) - sides[1]]
    return { box: [...place, ...sides], number: i + 1, isTilted: next() < tiltedShare }
  })
}

function painted([width, height], list) {
  const pixels = new Float32Array(width * height * 4)
  for (const { box, number, isTilted } of list) {
    const [left, bottom, across, up] = box
    const right = Math.min(left + across / (isTilted ? 2 : 1), width)
    for (let y = Math.max(bottom, 0); y < Math.min(bottom + up, height); y++) {
      for (let x = Math.max(left, 0); x < right; x++) {
        pixels[(y * width + x) * 4] = number
        pixels[(y * width + x) * 4 + 3]++
      }
    }
  }
  return pixels
}

function attributesOf(context, list, divisor) {
  const attribute = (valuesOf) => {
    const values = list.flatMap((item) => Array(divisor ? 1 : 6).fill(valuesOf(item))).flat()
    return { data: createBuffer(Float32Array.from(values), { context }), divisor }
  }
  return {
    rectangle: attribute(({ box }) => box),
    numberAndTilt: attribute(({ number, isTilted }) => [number, isTilted ? 2 : 0]),
  }
}

const WAYS = {
  'one draw': (target, list, options) => draw(target, pipeline, { ...options(0), count: list.length * 6 }),
  instances: (target, list, options) =>
    draw(target, pipeline, { ...options(1), count: 6, instances: list.length }),
  'draws of many sizes': (target, list, options) => {
    const shared = options(0)
    for (let first = 0, i = 0; first < list.length; i++) {
      const count = Math.min([1, 7, 700, 3, 40][i % 5], list.length - first)
      draw(target, pipeline, { ...shared, first: first * 6, count: count * 6 })
      // Something else between two draws.
      if (i % 16 === 15) clear(target, { depth: 1 })
      first += count
    }
  },
  'numbered primitives': (target, list, options) =>
    draw(target, numbering, { ...options(0), count: list.length * 6 }),
}

const SCENES = [
  ['more small triangles than a call takes', [300, 200], 70_000, [4, 4], 0],
  ['small triangles, of which some are clipped', [300, 200], 6000, [20, 20], 0.05],
  ['small triangles, of which so many are clipped that shelves fill', [300, 200], 20_000, [4, 4], 0.3],
  ['long thin triangles, which fill shelves early', [2048, 130], 3000, [2048, 2], 0.01],
  ['triangles that cover whole tiles', [520, 520], 150, [900, 900], 0.1],
]

describe.each(SCENES)('%s', (_, size, count, longest, tiltedShare) => {
  const list = rectangles(count, size, longest, tiltedShare)
  const expected = painted(size, list)
  const cases = runners.flatMap((runner) => Object.keys(WAYS).map((way) => ({ ...runner, way })))

  test.each(cases)('as $way on $name', async ({ context, read, way }) => {
    const { target, color } = canvas(context, ...size)
    WAYS[way](target, list, (divisor) => ({
      attributes: attributesOf(context, list, divisor),
      uniforms: { size },
    }))
    const { data } = await read(color, { type: 'floats' })
    expect(data.findIndex((value, i) => value !== expected[i])).toBe(-1)
  })
})

describe.each([1, 2])('with %i threads, memory follows the size of the work', (threads) => {
  const MEGABYTE = 2 ** 20

  /** Gives the pixels that `record` draws on a new pool, and the size to which its memory has grown. */
  async function measure(size, record) {
    const pool = await createPool({ threads })
    try {
      const { target, color } = canvas(pool.context, ...size)
      record(target)
      const { data } = await pool.readPixels(color, { type: 'floats' })
      return { data, bytes: pool.context.heap.bytes.length }
    } finally {
      pool.dispose()
    }
  }

  test('for triangles of both faces that alternate with clipped ones', async () => {
    // Of each three in a pixel, one faces front, one faces back, and one is cut away.
    const vertex = shaderOf(
      'vertex',
      `#version 330
      void main() {
        int triangle = gl_VertexID / 3, pixel = triangle / 3;
        vec2 corner = vec2(gl_VertexID % 3 & 1, gl_VertexID % 3 >> 1) * 1.2;
        if (triangle % 3 == 1) corner = corner.yx;
        gl_Position = vec4((vec2(pixel % 256, pixel / 256) + corner) / 128. - 1., 0, 1);
        gl_ClipDistance[0] = triangle % 3 == 2 ? -1. : 1.;
      }`,
    )
    const fragment = shaderOf(
      'fragment',
      '#version 330\nout vec4 o; void main() { o = vec4(gl_FrontFacing, !gl_FrontFacing, 0, 1); }',
    )
    const { data, bytes } = await measure([256, 256], (target) =>
      draw(target, createPipeline({ vertex, fragment, blend: ADD }), { count: 256 * 256 * 9 }),
    )
    expect(data.findIndex((value, i) => value !== [1, 1, 0, 2][i % 4])).toBe(-1)
    expect(bytes).toBeLessThanOrEqual(64 * MEGABYTE)
  })

  test('for a long run of draws that each reach many tiles', async () => {
    const adding = createPipeline({
      vertex: vertexOf(),
      fragment: fragmentOf('', 'o = vec4(1);'),
      blend: ADD,
    })
    const position = Float32Array.from(cover().flat())
    const { data, bytes } = await measure([16384, 1], (target) => {
      for (let i = 0; i < 6000; i++) draw(target, adding, { attributes: { position }, count: 3 })
    })
    expect(new Set(data)).toEqual(new Set([6000]))
    expect(bytes).toBeLessThanOrEqual(64 * MEGABYTE)
  })
})

test.each([
  ['counterclockwise', 'back', 1],
  ['counterclockwise', 'front', 0],
  ['clockwise', 'back', 0],
  ['clockwise', 'front', 1],
])(
  'a %s sliver whose area is lost in floats, with %s faces culled, covers %i pixel',
  (winding, cull, hits) => {
    // Twice its area is 3 square subpixels, as the difference of two products near 2^37. One centre lies within it.
    const reach = 2 ** 18
    const corners = [
      [reach + 1, reach],
      [reach, reach - 1],
      [-2 * reach - 1, -2 * reach + 1],
    ]
      .map((corner) => corner.map((subpixels) => 0.5 + subpixels / 256))
      .toReversed()
    const data = onEvery((context) => {
      const view = canvas(context, 4, 4)
      const ordered = winding === 'counterclockwise' ? corners : corners.toReversed()
      view.draw(
        ordered.map((corner) => view.at(...corner)),
        { cull },
      )
      return view.floats()
    })
    expect([...channel(data)]).toEqual(range(16).map((i) => (i ? 0 : hits)))
  },
)

test.each([8, 14, 17, 23])(
  'the reciprocal of an area is the nearest float, for places of %i bits',
  (bits) => {
    const next = seeded(bits)
    const wrong = range(5000).filter(() => {
      const [xs, ys] = [0, 1].map(() => range(3).map(() => Math.floor(next(0, 2 ** bits))))
      const area = (xs[1] - xs[0]) * (ys[2] - ys[0]) - (xs[2] - xs[0]) * (ys[1] - ys[0])
      // The builder folds constants, so this gives the bits that an engine would.
      const b = new Builder()
      const [x, y] = [xs, ys].map((places) => places.map((place) => b.int(place)))
      return area && bitsToFloat(reciprocalOf(b, areaOf(b, x, y)).imm) !== Math.fround(2 ** 16 / area)
    })
    expect(wrong).toEqual([])
  },
)
