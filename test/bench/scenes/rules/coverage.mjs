// Which pixels a primitive covers.
import {
  at,
  cover,
  fragmentShader,
  panels,
  rectangle,
  rule,
  shape,
  vertexShader,
  ADD,
  BLUE,
  GREEN,
  RED,
  SIZE,
  WHITE,
  YELLOW,
} from './common.mjs'

export default ({ random, range, TAU }) => {
  const next = random(1)
  const whole = (low, high) => Math.floor(next(low, high + 1))
  const paints = [RED, GREEN, BLUE, YELLOW]
  const ramp = {
    blend: ADD,
    fragment: fragmentShader('', 'fragColor = vec4(0.2 + gl_FragCoord.xy / 512.0, 0.3, 0.0);'),
  }

  // Vertices on pixel centres put many edges through pixel centres. A pixel drawn twice or never breaks the ramp.
  const lattice = range(19 * 19).map((i) =>
    at(((i % 19) - 1) * 8 + whole(-1, 1) + 0.5, (Math.floor(i / 19) - 1) * 8 + whole(-1, 1) + 0.5),
  )
  const cells = range(18 * 18).flatMap((cell) => {
    const a = cell + Math.floor(cell / 18)
    return [
      [a, a + 1, a + 20, a, a + 20, a + 19],
      [a, a + 1, a + 19, a + 1, a + 19, a + 20],
    ][whole(0, 1)]
  })
  const spokes = range(97).map((i) =>
    at(
      64.5 + Math.round(100 * Math.cos((i * TAU) / 96)),
      64.5 + Math.round(100 * Math.sin((i * TAU) / 96)),
      0,
      2 ** (i % 3),
    ),
  )

  const specks = range(256).flatMap((i) => {
    const [x, y] = [(i % 16) * 8 + 3 + whole(0, 7) / 8 + 1 / 16, (i >> 4) * 8 + 3 + whole(0, 7) / 8 + 1 / 16]
    const size = [0, 0.5625, 1.0625, 2.0625][i % 4]
    return [at(x, y), at(x + size + (size ? 0 : 2), y), at(x, y + size)]
  })

  const zigzag = range(8).map((i) => at(8.25 + 16 * i, i % 2 ? 110.0625 - 5 * i : 12.0625 + 3 * i))
  const star = (x, y, radius, corners, turns = 1) =>
    range(corners).map((i) =>
      at(
        x + Math.round(radius * Math.cos(0.2 + (turns * TAU * i) / corners)) + 0.3125,
        y + Math.round(radius * Math.sin(0.2 + (turns * TAU * i) / corners)) + 0.375,
      ),
    )
  // OpenGL lets a line stray by a pixel from the diamond-exit rule, mostly at its ends.
  const ends = (count) => ({ tolerance: { level: 6, share: count / SIZE ** 2 } })

  const restarted = (Indices, primitive) => {
    const stop = 2 ** (8 * Indices.BYTES_PER_ELEMENT) - 1
    const corners = range(3).flatMap((i) =>
      [
        [0, 0],
        [1, 0],
        ...(primitive === 'triangle-fan'
          ? [
              [1, 1],
              [0, 1],
            ]
          : [
              [0, 1],
              [1, 1],
            ]),
      ].map(([x, y]) => at(8 + 40 * i + 32 * x, 16 + 8 * i + 80 * y)),
    )
    return shape(corners, paints, {
      primitive,
      cull: 'back',
      indices: Indices.of(0, 1, 2, 3, stop, 4, 5, stop, stop, 4, 5, 6, 7, stop, 8, 9, 10, 11, stop),
    })
  }

  const points = (body, fragment) =>
    shape(
      range(36).map((i) => at(11.25 + (i % 6) * 21, 11.25 + Math.floor(i / 6) * 21)),
      paints,
      { primitive: 'points', vertex: vertexShader('', body), fragment },
    )
  const sized = (width, height) =>
    rule(
      `size-${width}x${height}`,
      [
        cover('', 'fragColor = vec4(vUv, float((pixel.x + pixel.y) % 3) * 0.4 + 0.2, 1.0);'),
        rectangle(96, 0, 32, 128, [0, 0, 0.2, 0], { blend: ADD, depthTest: 'less' }),
      ],
      { width, height },
    )

  return [
    rule('shared-edges', [shape(lattice, WHITE, { ...ramp, indices: Uint16Array.from(cells) })]),
    rule('shared-edges-fan', [
      shape([at(64.5, 64.5), ...spokes], WHITE, { ...ramp, primitive: 'triangle-fan' }),
    ]),
    // Triangles without area, smaller than a pixel, and a little larger.
    rule('pixel-centres', [shape(specks, WHITE)]),

    rule(
      'clip-near-far',
      [
        shape([at(8.25, 8.0625, -2.1), at(120.25, 20.125, 0.3), at(50.125, 120.25, 2.3)], [RED, GREEN, BLUE]),
        shape(
          [at(70.25, 70.125, 0.5, 1), at(124.125, 60.25, -1.7, 0.5), at(110.25, 124.0625, 0.9, 3)],
          [YELLOW, WHITE, RED],
        ),
        rectangle(4, 100, 24, 24, WHITE, { z: 1.01 }),
        rectangle(4, 70, 16, 24, WHITE, { z: -1.01 }),
      ],
      { tolerance: { level: 2, share: 0.001 } },
    ),
    // One, two and all three vertices behind the eye.
    rule(
      'clip-behind-eye',
      panels(
        2,
        2,
        [
          [3, 4, -1],
          [3, -1, -2],
          [-1, -2, -3],
          [2, -0.05, 3],
        ].map((distances) =>
          shape(
            [
              [-1.3, -0.8],
              [1.7, -0.6],
              [0.2, -0.45],
            ].map(([x, y], i) => [x, y + 0.37 * distances[i], 1.02 * distances[i] - 0.202, distances[i]]),
            [RED, GREEN, BLUE],
          ),
        ),
      ),
      { tolerance: { level: 2, share: 0.001 } },
    ),
    rule(
      'huge-triangles',
      [
        shape([at(-1e6, -1e6), at(3e6, -1e6), at(-1e6, 3e6)], [RED, GREEN, BLUE]),
        shape([at(20.25, 100.125), at(40000, -29000), at(41000, -9000)], YELLOW),
        shape([at(-5000, -4950.25), at(5000, 5050.25), at(-5000, 5000)], BLUE),
        shape([at(200, -1e5), at(1e7, 0), at(200, 1e5)], WHITE),
      ],
      { tolerance: { level: 1, share: 0.001 } },
    ),

    // Culling shows that every other triangle of a strip has its winding turned round.
    rule('triangle-strip', [shape(zigzag, paints, { primitive: 'triangle-strip', cull: 'front' })]),
    rule('triangle-fan', [
      shape([at(60.125, 66.0625), ...star(64, 64, 58, 7)], [WHITE, RED, GREEN, BLUE, YELLOW], {
        primitive: 'triangle-fan',
        cull: 'back',
      }),
    ]),
    rule(
      'lines',
      [
        shape(
          star(64, 64, 58, 17).flatMap((end, i) => [star(64, 64, 16, 17)[i], end]),
          paints,
          { primitive: 'lines' },
        ),
      ],
      ends(34),
    ),
    rule(
      'line-strip',
      [shape([at(-40.25, 60.125), ...zigzag, at(170.25, 20.125)], paints, { primitive: 'line-strip' })],
      ends(12),
    ),
    rule('line-loop', [shape(star(64, 64, 58, 5, 2), paints, { primitive: 'line-loop' })], ends(10)),
    rule('point-size', [points('gl_PointSize = float(1 + gl_VertexID / 2);', fragmentShader())]),
    rule('point-coord', [
      points(
        'gl_PointSize = float(8 + gl_VertexID / 3);',
        fragmentShader(
          '',
          `
  if (gl_PointCoord.x < 0.33 && gl_PointCoord.y < 0.33) discard;
  fragColor = vec4(gl_PointCoord, vColor.b, 1.0);`,
        ),
      ),
    ]),
    rule(
      'primitive-restart',
      panels(
        2,
        4,
        [Uint8Array, Uint16Array, Uint32Array].flatMap((Indices) =>
          ['triangle-strip', 'triangle-fan'].map((primitive) => restarted(Indices, primitive)),
        ),
      ),
    ),

    // The standard four sample positions, with depth tested per sample.
    rule(
      'multisample',
      [
        shape([at(6.1875, 10.0625, -0.5), at(120.3125, 30.1875, 0.5), at(30.0625, 118.1875, 0)], RED, {
          depthTest: 'less',
        }),
        shape([at(122.1875, 8.0625, -0.6), at(100.0625, 122.3125, -0.1), at(8.3125, 56.1875, 0.6)], BLUE, {
          depthTest: 'less',
        }),
        ...range(4).map((i) => rectangle(4 + 8 * i, 122, (i + 1) / 4, 4, WHITE)),
      ],
      { samples: 4, tolerance: { level: 2, share: 0.001 } },
    ),

    sized(1, 1),
    sized(67, 3),
    sized(5, SIZE - 1),
  ]
}
