import { describe, expect, test } from 'vitest'
import { createTexture, render, setSampling } from 'unplugin-softshade/runtime'
import { seeded } from '../../compiler/lower/run.ts'
import { cover, expectClose, probe, reds, shaderOf, times } from './probe.ts'

const WRAPS = {
  'clamp-to-edge': (i, size) => Math.min(Math.max(i, 0), size - 1),
  repeat: (i, size) => ((i % size) + size) % size,
  'mirrored-repeat': (i, size) => size - 0.5 - Math.abs(WRAPS.repeat(i, 2 * size) - size + 0.5),
}

/** The specification's formula, for channel 0 of a texture with any number of axes. */
function reference(read, size, wrap, isLinear, point, offset = [0, 0, 0], texel = []) {
  const axis = texel.length
  if (axis === size.length) return read(texel.reduceRight((index, i, at) => index * size[at] + i))
  const u = point[axis] * size[axis] + offset[axis] - (isLinear ? 0.5 : 0)
  const [low, high] = [0, 1].map((side) =>
    reference(read, size, wrap, isLinear, point, offset, [
      ...texel,
      WRAPS[wrap[axis]](Math.floor(u) + side, size[axis]),
    ]),
  )
  return isLinear ? low + (high - low) * (u - Math.floor(u)) : low
}

const SHOW = 'uniform sampler2D t; out vec4 color; void main() { color = texture(t, vec2(0)); }'
const random = seeded(1)
const points = times(60, () => times(3, () => random(6 << 16) / 2 ** 16 - 3))
const WRAP_ORDERS = times(3, (turn) => times(3, (axis) => Object.keys(WRAPS)[(turn + axis) % 3]))

// One format for each way through the filter.
describe.each([
  ['rgba8', 4, 0.005],
  ['rg8', 2, 0.005],
  ['rgba16', 4, 1e-4],
  ['r32f', 1, 1e-5],
  ['rg32f', 2, 1e-5],
  ['rgb32f', 3, 1e-5],
])('%s', (format, channels, tolerance) => {
  const data = Uint8Array.from(times(5 * 3 * 4 * channels, () => random(256)))
  const read = (texel) => data[texel * channels + channels - 1] / 255
  const channel = 'rgba'[channels - 1]

  test.each(WRAP_ORDERS.flatMap((wrap) => ['nearest', 'linear'].map((filter) => [filter, wrap])))(
    '%s with %j follows the formula',
    (filter, wrap) => {
      const options = { width: 5, height: 3, format, wrap, minFilter: filter, magFilter: filter }
      const expected = (size, offset) =>
        points.map((point) => reference(read, size, wrap, filter === 'linear', point, offset))
      const flat = probe(
        { ...options, data: data.subarray(0, 15 * channels) },
        'sampler2D',
        `texture(t, p.xy).${channel}, textureOffset(t, p.xy, ivec2(-7, 2)).${channel}, 0, 0`,
        points,
      )
      expectClose(reds(flat), expected([5, 3]), tolerance)
      expectClose(
        flat.map((result) => result[1]),
        expected([5, 3], [-7, 2]),
        tolerance,
      )
      const volume = probe(
        { ...options, kind: '3d', depth: 4, data },
        'sampler3D',
        `texture(t, p.xyz).${channel}`,
        points,
      )
      expectClose(reds(volume), expected([5, 3, 4]), tolerance)
    },
  )
})

test('the centre of a texel gives that texel, whatever the other pixels read', () => {
  const image = {
    width: 256,
    height: 1,
    data: Uint8Array.from(times(1024, (i) => (i >> 2) * (2 * (i & 3) + 1))),
  }
  const centres = times(256, (i) => [(i + 0.5) / 256, 0.5])
  const fetched = probe(image, 'sampler2D', 'texelFetch(t, ivec2(p.x * 256., 0), 0)', centres)
  expect(probe(image, 'sampler2D', 'texture(t, p.xy)', centres)).toEqual(fetched)
  for (const step of ['d', 'vec2(d.x, 0)', 'vec2(0, d.y)'])
    expect(probe(image, 'sampler2D', `texture(t, p.xy + ${step} * .1)`, centres)).toEqual(fetched)
  expect(fetched[255][0]).toBe(1)
})

test.each(WRAP_ORDERS)('textureGather wraps each texel with %s and %s', (...wrap) => {
  const data = Uint8Array.from(times(30, (i) => i))
  const image = { width: 5, height: 3, format: 'rg8ui', wrap, data }
  // Texel centres too, where the footprint must not flip with a mirror.
  const places = [...points, [-0.5, -0.5], [1.5, 1.5]]
  const corner = (point, offset) =>
    reference(
      (texel) => data[2 * texel + 1],
      [5, 3],
      wrap,
      false,
      point,
      offset.map((x) => x - 0.5),
    )
  const square = (x, y) => [
    [x, y + 1],
    [x + 1, y + 1],
    [x + 1, y],
    [x, y],
  ]
  const check = (call, offsets) =>
    expect(probe(image, 'usampler2D', call, places)).toEqual(
      places.map((p) => offsets.map((offset) => corner(p, offset))),
    )
  check('textureGather(t, p.xy, 1)', square(0, 0))
  check('textureGatherOffset(t, p.xy, ivec2(3, -2), 1)', square(3, -2))
  check('textureGatherOffsets(t, p.xy, ivec2[](ivec2(0), ivec2(1, 2), ivec2(-4, 0), ivec2(0, 7)), 1)', [
    [0, 0],
    [1, 2],
    [-4, 0],
    [0, 7],
  ])
})

describe('levels', () => {
  /** Every texel of a level holds the level's number. */
  const ladder = (options, side = 16) => {
    const [data, ...mipmaps] = times(Math.log2(side) + 1, (i) => new Float32Array((side >> i) ** 2).fill(i))
    return {
      width: side,
      height: side,
      format: 'r32f',
      minFilter: 'linear-mipmap-linear',
      data,
      mipmaps,
      ...options,
    }
  }
  const at = (options, expression, values) =>
    reds(
      probe(
        ladder(options),
        'sampler2D',
        expression,
        values.map((value) => [value].flat()),
      ),
    )

  test('come from the faster axis, plus the bias', () => {
    const steps = [
      [0.5, 0.5, 0],
      [2, 1, 0],
      [1, 8, 0],
      [4, 4, -0.5],
      [0, 0, 3],
      [999, 0, 0],
    ]
    const wanted = [0, 1, 3, 1.5, 0, 4]
    expect(at({}, 'texture(t, d * p.xy / 16., p.z)', steps)).toEqual(wanted)
    expect(at({}, 'textureGrad(t, d, vec2(0, p.x / 16.), vec2(-p.y / 16., 0))', steps.slice(0, 3))).toEqual([
      0, 1, 3,
    ])
    expectClose(at({}, 'texture(t, d * p.x / 16.)', [1.2, 3, 7]), [1.2, 3, 7].map(Math.log2), 0.045)
  })

  test('a tie between two goes to the sharper', () => {
    const options = { minFilter: 'nearest-mipmap-nearest' }
    expect(at(options, 'textureLod(t, d, p.x)', [0.5, 0.51, 1.5, 2.5, 2.6])).toEqual([0, 1, 1, 2, 3])
  })

  test('may differ within a quad', () => {
    expect(at({}, 'textureLod(t, d, p.x + 3. * d.x)', [0, 0.25])).toEqual([0, 0.25])
    expect(at({}, 'dFdxFine(textureLod(t, d, p.x + 3. * d.x))', [0, 0.25])).toEqual([3, 3])
  })

  test('keep within their limits', () => {
    const lods = [-5, 0.5, 1.25, 9]
    expect(at({ baseLevel: 1, maxLevel: 3 }, 'textureLod(t, d, p.x)', lods)).toEqual([1, 1.5, 2.25, 3])
    expect(at({ minLod: 1, maxLod: 2.5 }, 'textureLod(t, d, p.x)', lods)).toEqual([1, 1, 1.25, 2.5])
    const queries =
      'textureSize(t, 1).x, textureQueryLevels(t), texelFetch(t, ivec2(0), 2).r, texelFetch(t, ivec2(0), 3).r'
    expect(probe(ladder({ baseLevel: 1, maxLevel: 3 }), 'sampler2D', queries)).toEqual([[4, 3, 3, 0]])
  })

  test('textureQueryLod gives the level read and the one wanted', () => {
    const results = probe(ladder({}), 'sampler2D', 'textureQueryLod(t, d * p.x / 16.), 0, 0', [
      [0.25],
      [4],
      [64],
    ])
    expect(results.map((result) => result.slice(0, 2))).toEqual([
      [0, -2],
      [2, 2],
      [4, 6],
    ])
  })

  test('an infinite texel in the next level does not leak in', () => {
    const mipmaps = [Float32Array.of(Infinity)]
    expect(reds(probe(ladder({ mipmaps }, 2), 'sampler2D', 'textureLod(t, d, p.x)', [[0], [0.5]]))[0]).toBe(0)
  })

  test('anisotropy reads a sharper level, with taps along the long axis', () => {
    const slants = [
      [8, 1],
      [1, 8],
      [8, 8],
      [0.5, 0.1],
    ]
    expect(at({ anisotropy: 16 }, 'texture(t, d * p.xy / 16.)', slants)).toEqual([0, 0, 3, 0])
    expect(at({ anisotropy: 2 }, 'texture(t, d * p.xy / 16.)', slants)).toEqual([2, 2, 3, 0])
    const data = Float32Array.from(times(256, (i) => (i % 16) ** 2))
    const [result] = at(
      { anisotropy: 4, data },
      'textureGrad(t, vec2(.5), vec2(.25, 0), vec2(0, .0625))',
      [0],
    )
    expect(result).toBe((36 + 49 + 64 + 81) / 4)
  })

  test('setSampling can change the wrap of a texture that has been read', () => {
    const make = (context) => {
      const texture = createTexture({
        width: 2,
        height: 1,
        format: 'r32f',
        data: Float32Array.of(0, 1),
        context,
      })
      cover(createTexture({ width: 1, height: 1, context }), SHOW, { t: texture })
      setSampling(texture, { wrap: 'repeat' })
      return texture
    }
    expect(reds(probe(make, 'sampler2D', 'texture(t, vec2(0))'))).toEqual([0.5])
  })
})

describe('cubes', () => {
  /** The direction of a face's point, by the specification's table. */
  const directionOf = (face, s, t) =>
    [
      [1, -t, -s],
      [-1, -t, s],
      [s, 1, t],
      [s, -1, -t],
      [s, -t, 1],
      [-s, -t, -1],
    ][face]
  const centre = (i) => ((i % 8) + 0.5) / 4 - 1
  const directions = times(6 * 64, (i) => directionOf(i >> 6, centre(i), centre(i >> 3)))
  const unit = (direction) => direction.map((x) => x / Math.hypot(...direction))
  const cube = {
    kind: 'cube',
    width: 8,
    height: 8,
    format: 'rgb32f',
    data: Float32Array.from(directions.flatMap(unit)),
  }

  test('every texel lies where the specification has it', () => {
    expectClose(
      probe(cube, 'samplerCube', 'texture(t, 3. * p.xyz)', directions),
      directions.map((p) => [...unit(p), 1]),
      1e-6,
    )
  })

  test.each(['rgb32f', 'rgb8-snorm', 'rgb16-snorm'])('%s has no seam at any edge or corner', (format) => {
    const edges = times(3, (axis) =>
      [-1, -0.9, 0.3, 1].flatMap((along) =>
        times(4, (i) => [i & 1 ? 1 : -1, i & 2 ? 1 : -1].toSpliced(axis, 0, along)),
      ),
    ).flat()
    const nudged = ['1.0001, 1, 1', '1, 1.0001, 1', '1, 1, 1.0001'].map((scale) =>
      probe({ ...cube, format }, 'samplerCube', `texture(t, p.xyz * vec3(${scale}))`, edges),
    )
    for (const other of nudged) expectClose(other, nudged[0], 0.004)
    expectClose(
      nudged[0],
      edges.map((p) => [...unit(p), 1]),
      0.05,
    )
  })

  test('the level follows the change on the face', () => {
    const options = { ...cube, minFilter: 'linear-mipmap-linear' }
    const results = probe(options, 'samplerCube', 'textureQueryLod(t, p.xyz + p.zxy * d.x * .5).y', [
      [2, 0, 0],
      [0, -2, 0],
      [0, 0, 2],
    ])
    expect(reds(results)).toEqual([1, 1, 1])
  })

  test('an array has six faces to a layer', () => {
    const array = {
      kind: 'cube-array',
      width: 1,
      height: 1,
      depth: 3,
      format: 'r8ui',
      data: Uint8Array.from(times(18, (i) => i)),
    }
    const places = [
      [1, 0, 0, -4],
      [0, -1, 0, 1.4],
      [0, 0, -1, 9],
    ]
    expect(probe(array, 'usamplerCubeArray', 'texture(t, p).r, textureSize(t, 0)', places)).toEqual(
      [0, 9, 17].map((face) => [face, 1, 1, 3]),
    )
  })
})

test('a shadow sampler filters and gathers comparisons', () => {
  const depths = { width: 2, height: 2, format: 'depth32f', data: Float32Array.of(0.25, 0.5, 0.75, 0.75) }
  const shares = { never: 0, less: 2, equal: 1, lequal: 3, greater: 1, notequal: 3, gequal: 2, always: 4 }
  for (const [compare, share] of Object.entries(shares))
    expect(reds(probe({ ...depths, compare }, 'sampler2DShadow', 'texture(t, vec3(.5))'))).toEqual([
      share / 4,
    ])
  expect(
    probe({ ...depths, compare: 'lequal' }, 'sampler2DShadow', 'textureGather(t, vec2(.5), .5)'),
  ).toEqual([[1, 1, 1, 0]])
  // Only a fixed-point format clamps the reference.
  const far = { width: 1, height: 1, data: Float32Array.of(1), compare: 'lequal' }
  const beyond = (format) =>
    reds(probe({ ...far, format }, 'sampler2DShadow', 'texture(t, vec3(0, 0, 2))'))[0]
  expect(['depth16', 'depth32f'].map(beyond)).toEqual([1, 0])
})

test.each([
  [
    'sampler1D',
    { kind: '1d', width: 4 },
    'texture(t, .5).r, texelFetch(t, 3, 0).r, textureSize(t, 0), 0',
    [15, 30, 4, 0],
  ],
  [
    'sampler1DArray',
    { kind: '1d-array', width: 2, depth: 2 },
    'texture(t, vec2(.5, 1)).r, texelFetch(t, ivec2(0, 1), 0).r, textureSize(t, 0)',
    [25, 20, 2, 2],
  ],
  [
    'samplerBuffer',
    { kind: 'buffer', width: 4 },
    'texelFetch(t, 2).r, texelFetch(t, 4).r, textureSize(t), 0',
    [20, 0, 4, 0],
  ],
  [
    'sampler2DRect',
    { width: 2, height: 2 },
    'texture(t, vec2(1, 1.5)).r, texelFetch(t, ivec2(1, 0)).r, textureSize(t)',
    [25, 10, 2, 2],
  ],
  [
    'sampler2DArray',
    { kind: '2d-array', width: 1, height: 1, depth: 4 },
    'texture(t, vec3(0, 0, 1.6)).r, textureSize(t, 0)',
    [20, 1, 1, 4],
  ],
])('%s reads its kind', (type, shape, expression, wanted) => {
  expect(probe({ ...shape, format: 'r32f', data: Float32Array.of(0, 10, 20, 30) }, type, expression)).toEqual(
    [wanted],
  )
})

test.each([
  ['OES_EGL_image_external', { height: 2 }, 'samplerExternalOES', 'texture2D(t, vec2(.5))'],
  ['OES_texture_3D', { kind: '3d', height: 1, depth: 2 }, 'sampler3D', 'texture3D(t, vec3(.5))'],
])('GL_%s works in ES 1.00', (extension, shape, type, call) => {
  const t = createTexture({ ...shape, width: 1, format: 'r8', data: Uint8Array.of(10, 30) })
  const shader = shaderOf(
    `#extension GL_${extension} : require\nuniform lowp ${type} t; void main() { gl_FragColor = ${call}; }`,
  )
  expect([...render(shader, { width: 1, height: 1, uniforms: { t } }).data]).toEqual([20, 0, 0, 255])
})

describe('no coordinate leaves the texture', () => {
  const wild = [NaN, Infinity, -Infinity, 3e38, -3e38, 2 ** 31, -(2 ** 23) - 1, 1e-40, -1e-9, 0]
  const places = wild.flatMap((x) => wild.map((y) => [x, y, x, y]))
  const modes = [
    [
      'sampler2D',
      {},
      'texture(t, p.xy * d, p.z) * textureGrad(t, p.xy, p.zw, p.wz) * textureGatherOffset(t, p.xy, ivec2(p.zw))',
    ],
    ['sampler3D', { kind: '3d', depth: 3 }, 'texture(t, p.xyz) * textureLod(t, p.yxw, p.z)'],
    [
      'samplerCubeArray',
      { kind: 'cube-array', depth: 2 },
      'texture(t, p) * textureLod(t, p.xxyz, p.w) * textureGather(t, p)',
    ],
  ]
  const filters = [
    { minFilter: 'nearest', magFilter: 'nearest' },
    {},
    { minFilter: 'nearest-mipmap-linear', anisotropy: 4 },
  ]

  test.each(modes.flatMap((mode) => filters.map((filter, i) => [...mode, filter, WRAP_ORDERS[i]])))(
    '%s %j %s %j',
    (type, shape, expression, filter, wrap) => {
      const texels = 9 * (shape.depth ?? 1) * (type.includes('Cube') ? 6 : 1)
      for (const format of ['rgba8', 'rgba16f']) {
        // All that lies round a white texture is black.
        const white = {
          width: 3,
          height: 3,
          format,
          wrap,
          data: new Uint8Array(texels * 4).fill(255),
          ...shape,
          ...filter,
        }
        expect(new Set(probe(white, type, expression, places).flat())).toEqual(new Set([1]))
      }
    },
  )

  test('a fetch from outside finds zeros', () => {
    const white = { width: 3, height: 3, data: new Uint8Array(36).fill(255) }
    const outside = [
      [-1, 0],
      [3, 0],
      [0, 3],
      [0, 0, 1],
      [0, 0, -1],
      [2e9, 2e9, 2e9],
    ]
    expect(
      new Set(probe(white, 'sampler2D', 'texelFetch(t, ivec2(p.xy), int(p.z))', outside).flat()),
    ).toEqual(new Set([0]))
  })
})
