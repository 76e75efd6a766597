import { describe, expect, test } from 'vitest'
import {
  ADD,
  canvas,
  channel,
  cover,
  expectClose,
  fragmentOf,
  onEvery,
  range,
  seeded,
  sketch,
  vertexOf,
} from './harness.ts'

/** How often each pixel is hit by a draw of points given in pixels. */
const hits = (width, height, points, state, options) =>
  sketch(
    onEvery((context) => {
      const view = canvas(context, width, height)
      view.draw(
        points.map((point) => view.at(...point)),
        { blend: ADD, ...state },
        options,
      )
      return view.floats()
    }),
    width,
  )

describe('a mesh with shared edges covers each sample once', () => {
  /** A grid that reaches past the target. Its vertices move too little to fold it, and its triangles wind either way. */
  function mesh(next, cells, reach, place) {
    const shift = (i) => ((i + (i % cells ? next(-0.2, 0.2) : 0)) / cells) * 2 - 1
    const positions = range((cells + 1) ** 2).map((i) =>
      place(reach * shift(i % (cells + 1)), reach * shift(Math.floor(i / (cells + 1)))),
    )
    const triangles = range(cells * cells).flatMap((cell) => {
      const first = cell + Math.floor(cell / cells)
      const [a, b, c, d] = [first, first + 1, first + cells + 2, first + cells + 1]
      return next() < 0.5
        ? [
            [a, b, c],
            [a, c, d],
          ]
        : [
            [a, b, d],
            [b, c, d],
          ]
    })
    return {
      positions,
      indices: Uint16Array.from(triangles.flatMap((corners) => (next() < 0.5 ? corners : corners.reverse()))),
    }
  }

  const [width, height] = [131, 70]
  const flat = (x, y) => [x, y, 0, 1]
  const onHalves = (value, side) => Math.round(value * side) / side
  const kinds = {
    'of large triangles': (next) => mesh(next, 2, 1.1, flat),
    'of triangles of a few pixels': (next) => mesh(next, 40, 1.05, flat),
    'with vertices on pixel centres and corners': (next) =>
      mesh(next, 8, 1, (x, y) => flat(onHalves(x, width), onHalves(y, height))),
    'in perspective': (next) =>
      mesh(next, 7, 1.2, (x, y) => {
        const w = 10 ** next(-2, 2)
        return flat(x, y).map((value) => value * w)
      }),
    'that crosses the guard band': (next) => mesh(next, 4, next(300, 2000), flat),
    'that is huge': (next) => mesh(next, 1 + Math.floor(next(0, 3)), 10 ** next(4, 30), flat),
    'that reaches behind the eye': (next) =>
      mesh(next, 9, 30, (x, y) => {
        const w = 1 + 0.4 * x + 0.3 * y
        return [x, y, w - 0.2, w]
      }),
  }

  test.each(
    Object.keys(kinds).flatMap((kind) => [
      [kind, 1],
      [kind, 4],
    ]),
  )('%s, with %i sample(s)', (kind, samples) => {
    for (const seed of range(4)) {
      const { positions, indices } = kinds[kind](seeded(seed))
      // The stencil counts for each sample, where an average would let a miss hide a double hit.
      const data = onEvery((context) => {
        const view = canvas(context, width, height, { samples, format: 'r8' })
        view.draw(positions, { stencil: { pass: 'incr' }, fragment: undefined }, { indices })
        view.draw(cover(), { stencil: { test: 'equal', ref: 1 } })
        return view.bytes()
      })
      expect(
        channel(data).findIndex((value) => value !== 255),
        `seed ${seed}`,
      ).toBe(-1)
    }
  })

  test('on a target of the greatest width', () => {
    const { positions, indices } = mesh(seeded(1), 5, 1.5, flat)
    const data = onEvery((context) => {
      const view = canvas(context, 16384, 3)
      view.draw(positions, { blend: ADD }, { indices })
      return view.floats()
    })
    expect(data.every((value) => value === 1)).toBe(true)
  })
})

test.each(['triangles', 'slivers'])('random %s cover the pixel centres that lie inside them', (kind) => {
  const next = seeded(5)
  const [width, height] = [128, 128]
  const triangles = range(60).map((i) => {
    const [x, y, reach] = [next(0, width), next(0, height), 2 ** (i % 10)]
    const near = (centre, most) =>
      centre.map((at) => Math.round((at + next(-most, most)) * 128) / 128 + 1 / 256)
    const [first, second] = [near([x, y], reach), near([x, y], reach)]
    return [first, second, kind === 'slivers' ? near(first, 3) : near([x, y], reach)]
  })
  const side = ([ax, ay], [bx, by], x, y) => Math.sign((bx - ax) * (y - ay) - (by - ay) * (x - ax))
  const count = (x, y) =>
    triangles.filter(([a, b, c]) => Math.abs(side(a, b, x, y) + side(b, c, x, y) + side(c, a, x, y)) === 3)
      .length
  const wanted = range(height).map((y) =>
    range(width)
      .map((x) => count(x + 0.5, y + 0.5) || '.')
      .join(''),
  )
  expect(hits(width, height, triangles.flat())).toEqual(wanted.reverse())
})

describe('primitives', () => {
  const square = [
    [0, 0],
    [2, 0],
    [0, 2],
    [2, 2],
    [3, 0],
    [4, 0],
    [3, 1],
    [4, 1],
  ]

  test.each([Uint8Array, Uint16Array, Uint32Array])(
    'an index of all ones restarts a strip: %o',
    (Indices) => {
      const indices = Indices.of(-1, 0, 1, 2, 3, -1, -1, 0, -1, 4, 5, 6, 7, -1)
      expect(hits(4, 2, square, { primitive: 'triangle-strip', cull: 'back' }, { indices })).toEqual([
        '11..',
        '11.1',
      ])
    },
  )

  test('a fan turns about its first vertex, and `first` and `count` pick the indices', () => {
    const indices = Uint8Array.of(4, 0, 1, 3, 2, 7)
    expect(
      hits(4, 2, square, { primitive: 'triangle-fan', cull: 'back' }, { indices, first: 1, count: 4 }),
    ).toEqual(['11..', '11..'])
  })

  test('vertices that make no whole primitive are ignored', () => {
    expect(
      hits(2, 1, [
        [0, 0],
        [9, 0],
        [0, 9],
        [0, 0],
        [9, 0],
      ]),
    ).toEqual(['11'])
    for (const options of [{ count: 0 }, { count: 2 }, { instances: 0 }])
      expect(
        hits(
          2,
          1,
          [
            [0, 0],
            [9, 0],
            [0, 9],
          ],
          {},
          options,
        ),
      ).toEqual(['..'])
  })

  // By the diamond-exit rule, a line from centre to centre has its first pixel and not its last.
  const corners = [
    [0.5, 0.5],
    [4.5, 0.5],
    [4.5, 3.5],
    [0.5, 3.5],
  ]
  test.each([
    ['lines', ['.1111', '.....', '.....', '1111.']],
    ['line-strip', ['.1111', '....1', '....1', '11111']],
    ['line-loop', ['11111', '1...1', '1...1', '11111']],
  ])('%s', (primitive, wanted) => {
    expect(hits(5, 4, corners, { primitive })).toEqual(wanted)
  })

  test('a sloping line has one pixel in each column', () => {
    expect(
      hits(
        7,
        3,
        [
          [0.5, 0.5],
          [6.5, 2.5],
        ],
        { primitive: 'lines' },
      ),
    ).toEqual(['.....1.', '..111..', '11.....'])
  })

  // They cross several tiles, and the longest leave the guard band along either axis.
  test.each([60, 1e6])('a line of %i pixels in any direction is one pixel across', (length) => {
    const side = 130
    for (const turn of range(16)) {
      const along = [Math.cos, Math.sin].map((of) => of(((turn + 0.7) * Math.PI) / 8))
      const ends = [-1, 1].map((sign) => along.map((part) => 64.3 + (sign * part * length) / 2))
      const rows = hits(side, side, ends, { primitive: 'lines' }).toReversed()
      const major = +(Math.abs(along[1]) > Math.abs(along[0]))
      for (const step of range(side)) {
        const fromMiddle = (step + 0.5 - 64.3) / along[major]
        const across = 64.3 + fromMiddle * along[1 - major]
        // Where it passes between two pixels, snapping decides.
        if (Math.abs(across - Math.round(across)) < 0.05) continue
        const wanted =
          Math.abs(fromMiddle) < length / 2 && across > 0 && across < side ? [Math.floor(across)] : []
        const found = range(side).filter((other) => (major ? rows[step][other] : rows[other][step]) === '1')
        expect(found, `turn ${turn}, step ${step}`).toEqual(wanted)
      }
    }
  })

  test('with multisampling, a line in any direction is one pixel thick', () => {
    for (const turn of range(8)) {
      const along = [Math.cos, Math.sin].map((of) => of(((turn + 0.3) * Math.PI) / 4))
      const data = onEvery((context) => {
        const view = canvas(context, 130, 130, { samples: 4 })
        const ends = [-60, 60].map((far) => view.at(...along.map((part) => 65 + far * part)))
        view.draw(ends, { primitive: 'lines', blend: ADD })
        return view.floats()
      })
      expect(channel(data).reduce((sum, share) => sum + share) / 120).toBeCloseTo(1, 1)
    }
  })

  test('a line is cut by the near plane and by the guard band', () => {
    expect(
      hits(
        8,
        1,
        [
          [0, 0.5, -2],
          [8, 0.5, 0],
        ],
        { primitive: 'lines' },
      ),
    ).toEqual(['....1111'])
    expect(
      hits(
        8,
        1,
        [
          [-1e9, 0.5],
          [1e9, 0.5],
        ],
        { primitive: 'lines' },
      ),
    ).toEqual(['11111111'])
  })

  test('a point is a square of its size, at least 1, and is never culled', () => {
    const state = {
      primitive: 'points',
      cull: 'front-and-back',
      vertex: vertexOf('in float size;', 'gl_PointSize = size;'),
    }
    const attributes = { size: Float32Array.of(3, 2, 0, NaN, 9) }
    const points = [
      [1.5, 1.5],
      [5, 1],
      [7.5, 0.5],
      [7.5, 2.5],
      [4, 1, 1.5],
    ]
    expect(hits(8, 3, points, state, { attributes })).toEqual(['111....1', '111.11..', '111.11.1'])
  })

  test('gl_PointCoord runs from the top left', () => {
    const data = onEvery((context) => {
      const view = canvas(context, 2, 2)
      view.draw([[0, 0, 0, 1]], {
        primitive: 'points',
        vertex: vertexOf('', 'gl_PointSize = 2.;'),
        fragment: fragmentOf('', 'o = gl_PointCoord.xyxy;'),
      })
      return view.floats()
    })
    expectClose(channel(data, 0), [0.25, 0.75, 0.25, 0.75])
    expectClose(channel(data, 1), [0.75, 0.75, 0.25, 0.25])
  })

  test('gl_PointCoord also varies in the tiles that a point covers', () => {
    const data = onEvery((context) => {
      const view = canvas(context, 200, 200)
      view.draw([[0, 0, 0, 1]], {
        primitive: 'points',
        vertex: vertexOf('', 'gl_PointSize = 200.;'),
        fragment: fragmentOf('', 'o = gl_PointCoord.xyxy;'),
      })
      return view.floats()
    })
    const pixels = range(200 * 200)
    expectClose(
      channel(data, 0),
      pixels.map((i) => ((i % 200) + 0.5) / 200),
    )
    expectClose(
      channel(data, 1),
      pixels.map((i) => 1 - (Math.floor(i / 200) + 0.5) / 200),
    )
  })
})

describe('facing', () => {
  const pair = [
    [0, 0],
    [1, 0],
    [0.5, 9],
    [1, 0],
    [1.5, 9],
    [2, 0],
  ]
  const fragment = fragmentOf('', 'o = vec4(gl_FrontFacing ? 1 : 2);')
  test.each([
    ['none', 'ccw', '12'],
    ['none', 'cw', '21'],
    ['back', 'ccw', '1.'],
    ['back', 'cw', '.1'],
    ['front', 'ccw', '.2'],
    ['front', 'cw', '2.'],
    ['front-and-back', 'ccw', '..'],
  ])('cull %s, front %s', (cull, frontFace, wanted) => {
    expect(hits(2, 1, pair, { fragment, cull, frontFace })).toEqual([wanted])
  })
})

describe('bounds', () => {
  const everything = [
    [-50, -50],
    [500, -50],
    [-50, 500],
  ]
  test.each([
    [{ viewport: [1, 1, 3, 1] }, ['.....', '.111.', '.....']],
    [{ scissor: [1, 0, 2, 2] }, ['.....', '.11..', '.11..']],
    [{ viewport: [-2, 1, 5, 9], scissor: [1, -4, 99, 6] }, ['.....', '.11..', '.....']],
    [{ scissor: [1, 1, 0, 0] }, ['.....', '.....', '.....']],
    [{ scissor: [70, 70, 5, 5] }, ['.....', '.....', '.....']],
    [{ viewport: [0, 0, 0, 0] }, ['.....', '.....', '.....']],
    [{ viewport: [-1e6, -1e6, 2e6, 2e6] }, ['11111', '11111', '11111']],
  ])('%j', (options, wanted) => {
    expect(hits(5, 3, everything, {}, options)).toEqual(wanted)
  })

  test('the near and the far plane cut a triangle', () => {
    const ramp = [
      [0, 0, -2],
      [8, 0, 2],
      [0, 1, -2],
      [8, 1, 2],
    ]
    expect(hits(8, 1, ramp, { primitive: 'triangle-strip' })).toEqual(['..1111..'])
  })
})

describe('vertices that make no sense', () => {
  const ODD = [NaN, Infinity, -Infinity, 3e38, -3e38, 1e20, -1e9, 1e-40, -1e-30, 0, -0, 1, -1, 0.5]

  test.each(
    ['points', 'lines', 'triangles'].flatMap((primitive) => [
      [primitive, 1],
      [primitive, 4],
    ]),
  )('%s with %i sample(s) stay within the scissor and their own target', (primitive, samples) => {
    const next = seeded(samples)
    const positions = range(1500).map(() =>
      range(4).map(() => (next() < 0.5 ? next(-2, 2) : ODD[Math.floor(next(0, ODD.length))])),
    )
    const state = {
      primitive,
      depthTest: 'always',
      polygonOffset: [1, 1],
      vertex: vertexOf('out vec4 v;', 'v = position; gl_PointSize = position.x;'),
      fragment: fragmentOf('in vec4 v;', 'o = vec4(v.xy, gl_FragCoord.z, 1);'),
    }
    const [before, data, after] = onEvery((context) => {
      const views = range(3).map(() => canvas(context, 20, 12, { samples }))
      views[1].draw(positions, state, { scissor: [3, 3, 14, 6] })
      return [...views.map((view) => view.floats()), views[1].depths()]
    })
    expect([...before, ...after].some(Boolean)).toBe(false)
    const isInside = (i) => Math.abs((i % 20) - 9.5) < 7 && Math.abs(Math.floor(i / 20) - 5.5) < 3
    expect(channel(data, 3).some((alpha, i) => alpha && !isInside(i))).toBe(false)
    expect(channel(data, 3).some(Boolean)).toBe(true)
  })

  test('a triangle without area, or with a NaN, draws nothing and spares its neighbours', () => {
    const good = [
      [0, 0],
      [9, 0],
      [0, 9],
    ]
    const points = [
      [0.5, 0.5],
      [1.5, 0.5],
      [2.5, 0.5],
      ...good.with(1, [NaN, 0]),
      ...good,
      ...good.with(2, [0, 9, NaN]),
    ]
    expect(hits(3, 1, points)).toEqual(['111'])
  })
})
