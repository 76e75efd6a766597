import {
  clear,
  createPipeline,
  createQuery,
  createTarget,
  createTexture,
  draw,
  readPixels,
  readQuery,
  resolve,
} from 'unplugin-softshade/runtime'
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
  shaderOf,
  sketch,
  vertexOf,
} from './harness.ts'

/** Runs `paint(view, context)` on a fresh canvas, and gives what it returns, or else the colours. */
const painted = (width, height, paint, settings) =>
  onEvery((context) => {
    const view = canvas(context, width, height, settings)
    return paint(view, context) ?? view.floats()
  })
const tint = (...values) => ({ uniforms: { tint: values.length > 1 ? values : Array(4).fill(values[0]) } })
/** For a value below, equal to and above what is stored. */
const COMPARES = {
  never: '...',
  less: '1..',
  equal: '.1.',
  lequal: '11.',
  greater: '..1',
  notequal: '1.1',
  gequal: '.11',
  always: '111',
}
/** It takes the path on which the tests come after the shader. */
const discarding = fragmentOf('uniform vec4 tint;', 'if (tint.x < 0.) discard; o = tint;')

describe('depth', () => {
  test.each(Object.entries(COMPARES))('%s', (depthTest, wanted) => {
    for (const shaders of [{}, { fragment: discarding }]) {
      const [colors, depths] = painted(3, 1, (view) => {
        clear(view.target, { depth: 0.5 })
        for (const x of range(3))
          view.draw(cover((x - 1) / 2), { depthTest, ...shaders }, { ...tint(1), scissor: [x, 0, 1, 1] })
        return [view.floats(), view.depths()]
      })
      expect(sketch(colors, 3)).toEqual([wanted])
      expectClose(
        depths,
        range(3).map((x) => (wanted[x] === '1' ? (x + 1) / 4 : 0.5)),
      )
    }
  })

  test('is not written without a test, with `depthWrite` off, or after discard', () => {
    const depths = painted(1, 1, (view) => {
      view.draw(cover())
      view.draw(cover(), { depthTest: 'less', depthWrite: false })
      view.draw(cover(), { depthTest: 'less', fragment: discarding }, tint(-1))
      return view.depths()
    })
    expect(depths[0]).toBe(1)
  })

  test('follows the depth range, which the shader can read', () => {
    const fragment = fragmentOf(
      '',
      'o = vec4(gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff, gl_FragCoord.z);',
    )
    expectClose(
      painted(1, 1, (view) => view.draw(cover(0.5), { fragment }, { depthRange: [0.75, 0.25] })),
      [0.75, 0.25, -0.5, 0.375],
    )
    expectClose(
      painted(1, 1, (view) => view.draw(cover(0.5), { fragment }, { depthRange: [-1, 2] })),
      [0, 1, 1, 0.75],
    )
  })

  test('gl_FragDepth is clamped, and tested in place of the depth of the triangle', () => {
    const fragment = fragmentOf('', 'gl_FragDepth = float[](-1., .25, 2.)[int(gl_FragCoord.x)]; o = vec4(1);')
    const [colors, depths] = painted(3, 1, (view) => {
      clear(view.target, { depth: 0.5 })
      view.draw(cover(0.9), { fragment, depthTest: 'less' })
      return [view.floats(), view.depths()]
    })
    expect([sketch(colors, 3), [...depths]]).toEqual([['11.'], [0, 0.25, 0.5]])
  })

  test('polygon offset adds the slope times the factor, and the units', () => {
    const depths = (polygonOffset, z) =>
      painted(
        4,
        1,
        (view) => {
          view.draw([view.at(0, 0, -z), view.at(8, 0, z), view.at(0, 8, -z)], {
            depthTest: 'always',
            polygonOffset,
          })
          return view.depths()
        },
        { depthFormat: 'depth16' },
      )
    expectClose(
      depths([2, 0], 1),
      range(4).map((x) => (x + 0.5 + 2) / 8),
      2 ** -16,
    )
    expectClose(depths([5, -64], 0), Array(4).fill(0.5 - 64 / 2 ** 16), 2 ** -16)
  })

  test('a pass without a fragment shader leaves depths that a later one meets exactly', () => {
    const next = seeded(3)
    const positions = range(30).map(() => [next(-3, 3), next(-3, 3), next(-1.5, 1.5), next(0.5, 2)])
    const [colors, depths] = painted(70, 20, (view) => {
      view.draw(positions, { depthTest: 'less', fragment: undefined })
      view.draw(positions, { depthTest: 'equal', fragment: discarding }, tint(1))
      return [view.floats(), view.depths()]
    })
    expect([...channel(colors)]).toEqual([...depths].map((depth) => +(depth < 1)))
  })

  test('a sky at z = w passes `lequal` everywhere', () => {
    const next = seeded(4)
    for (const reach of [1, 1e4]) {
      const colors = painted(40, 40, (view) => {
        const strip = range(40).map((i) => view.at(i * 1.2 - 3, i % 2 ? 41 * reach : -1, 1, next(0.1, 90)))
        view.draw(strip, { depthTest: 'lequal', primitive: 'triangle-strip' })
      })
      expect(colors.indexOf(0)).toBe(-1)
    }
  })
})

describe('stencil', () => {
  /** What the stencil holds after `paint`, found bit by bit. */
  const stencilAfter = (start, paint) =>
    painted(1, 1, (view) => {
      clear(view.target, { stencil: start })
      paint(view)
      clear(view.target, { color: [0, 0, 0, 0] })
      for (const bit of range(8))
        view.draw(
          cover(),
          { blend: ADD, stencil: { test: 'equal', ref: 255, readMask: 1 << bit } },
          tint(1 << bit),
        )
    })[0]

  test.each(Object.entries(COMPARES))('%s compares the reference with what is stored', (how, wanted) => {
    const colors = painted(3, 1, (view) => {
      clear(view.target, { stencil: 0x35 })
      for (const x of range(3))
        view.draw(cover(), { stencil: { test: how, ref: 0x84 + x, readMask: 15 } }, { scissor: [x, 0, 1, 1] })
    })
    expect(sketch(colors, 3)).toEqual([wanted])
  })

  test.each([
    ['keep', 0, 255],
    ['zero', 0, 0],
    ['replace', 9, 9],
    ['incr', 1, 255],
    ['incr-wrap', 1, 0],
    ['decr', 0, 254],
    ['decr-wrap', 255, 254],
    ['invert', 255, 0],
  ])('%s', (pass, ...wanted) => {
    expect(
      [0, 255].map((start) =>
        stencilAfter(start, (view) => view.draw(cover(), { stencil: { pass, ref: 9 } })),
      ),
    ).toEqual(wanted)
  })

  test('each outcome has its operation, under the write mask, and discard has none', () => {
    const operations = { fail: 'invert', depthFail: 'incr', pass: 'decr', writeMask: 15 }
    const after = (how, depthTest, value = 1) =>
      stencilAfter(0x55, (view) =>
        view.draw(
          cover(),
          { stencil: { ...operations, test: how }, depthTest, fragment: discarding },
          tint(value),
        ),
      )
    expect([
      after('never', 'less'),
      after('always', 'greater'),
      after('always', 'less'),
      after('never', 'less', -1),
    ]).toEqual([0x5a, 0x56, 0x54, 0x55])
  })

  test('front and back faces have their own state, in one draw and in order', () => {
    const [front, back] = [cover(), cover().reverse()]
    const state = {
      stencil: { pass: 'incr-wrap' },
      stencilBack: { test: 'less', ref: 11, pass: 'replace', fail: 'invert' },
    }
    expect(stencilAfter(10, (view) => view.draw([...front, ...front, ...back, ...front], state))).toBe(12)
    expect(stencilAfter(10, (view) => view.draw([...back, ...front], state))).toBe(246)
    expect(stencilAfter(10, (view) => view.draw(back, { ...state, frontFace: 'cw' }))).toBe(11)
  })
})

describe('blending', () => {
  const [src, dst, color] = [
    [0.2, 0.4, 0.6, 0.7],
    [0.8, 0.3, 0.1, 0.4],
    [0.9, 0.5, 0.25, 0.15],
  ]
  const blended = (blend, settings, source = src, state) =>
    painted(
      1,
      1,
      (view) => {
        clear(view.target, { color: dst })
        view.draw(cover(), { blend, ...state }, tint(...source))
      },
      settings,
    )

  // Table 4.2 of OpenGL ES 3.0.
  const FACTORS = { zero: [0, 0, 0, 0], one: [1, 1, 1, 1], 'src-alpha-saturate': [0.6, 0.6, 0.6, 1] }
  for (const [name, value] of Object.entries({ src, dst, constant: color })) {
    for (const [part, factor] of [
      ['color', value],
      ['alpha', Array(4).fill(value[3])],
    ]) {
      FACTORS[`${name}-${part}`] = factor
      FACTORS[`one-minus-${name}-${part}`] = factor.map((x) => 1 - x)
    }
  }

  test.each(Object.entries(FACTORS))('%s', (name, factor) => {
    expectClose(
      blended({ src: name, dst: 'one', color }),
      range(4).map((i) => src[i] * factor[i] + dst[i]),
    )
    expectClose(
      blended({ src: 'zero', dst: name, color }, { format: 'rgba8' }),
      range(4).map((i) => dst[i] * factor[i]),
      1.5 / 255,
    )
  })

  const OF_SOURCE = Object.keys(FACTORS).filter((name) => !/dst|saturate/.test(name))
  test.each(
    OF_SOURCE.map((name, i) => [name, ...[1, 2, 5].map((step) => OF_SOURCE.at(i - step))]).concat([
      Array(4).fill('one'),
    ]),
  )('bytes are rounded as floats would be, with %s, %s, %s and %s', (...names) => {
    const [SIDE, next] = [32, seeded(names.join().length)]
    const values = (make) => range(SIDE * SIDE * 4).map(make)
    const incoming = Float32Array.from(values(() => [0, 1, next(-0.2, 1.2), next()][Math.floor(next(0, 4))]))
    const old = Uint8Array.from(values((_, i) => (i < 1024 ? i >> 2 : next(0, 256))))
    const fragment = fragmentOf(
      'uniform highp sampler2D from;',
      'o = texelFetch(from, ivec2(gl_FragCoord), 0);',
    )
    const blend = { src: names[0], dst: names[1], srcAlpha: names[2], dstAlpha: names[3], color }
    const got = onEvery((context) => {
      const view = canvas(context, SIDE, SIDE, { format: 'rgba8' })
      const drawFrom = (data, format, state) => {
        const from = createTexture({ width: SIDE, height: SIDE, data, format, rows: 'bottom-first', context })
        view.draw(cover(), { fragment, ...state }, { uniforms: { from } })
      }
      drawFrom(old, 'rgba8')
      drawFrom(incoming, 'rgba32f', { blend })
      return view.bytes()
    })
    const clamped = incoming.map((value) => Math.min(Math.max(value, 0), 1))
    const factorAt = (name, i) => {
      const channel = name.endsWith('alpha') ? 3 : i & 3
      const value = /src/.test(name)
        ? clamped[(i & ~3) + channel]
        : /const/.test(name)
          ? color[channel]
          : +(name === 'one')
      return name.startsWith('one-minus') ? 1 - value : value
    }
    const wanted = values((_, i) => {
      const [ofSource, ofOld] = names.slice(i % 4 === 3 ? 2 : 0).map((name) => factorAt(name, i))
      return Math.min(255 * clamped[i] * ofSource + old[i] * ofOld, 255)
    })
    expectClose(got, wanted, 0.52)
  })

  test.each([
    ['func-subtract', (s, d) => s * 0.7 - d],
    ['func-reverse-subtract', (s, d) => d - s * 0.7],
    ['min', Math.min],
    ['max', Math.max],
  ])('%s', (equation, formula) => {
    expectClose(
      blended({ src: 'src-alpha', dst: 'one', equation }),
      range(4).map((i) => formula(src[i], dst[i])),
    )
  })

  test('alpha has its own factors and equation', () => {
    const blend = {
      src: 'one',
      dst: 'zero',
      srcAlpha: 'dst-alpha',
      dstAlpha: 'one',
      equationAlpha: 'func-reverse-subtract',
    }
    expectClose(blended(blend), [0.2, 0.4, 0.6, 0.4 - 0.7 * 0.4])
  })

  test('the source and the constant are clamped for bytes, and not for floats', () => {
    const blend = { src: 'constant-color', dst: 'one', color: [1, 0.5, 2, 1] }
    expectClose(blended(blend, {}, [-1, 2, 0.25, 0]), [-0.2, 1.3, 0.6, 0.4])
    expectClose(blended(blend, { format: 'rgba8' }, [-1, 2, 0.25, 0]), [0.8, 0.8, 0.35, 0.4], 1 / 255)
  })

  test('a format without alpha has 1 there', () => {
    expectClose(blended({ src: 'dst-alpha', dst: 'zero' }, { format: 'rgb8' }), [0.2, 0.4, 0.6, 1])
  })

  test('sRGB blends in linear light', () => {
    const bytes = painted(
      1,
      1,
      (view) => {
        view.draw([...cover(), ...cover()], { blend: ADD }, tint(0.25))
        return view.bytes()
      },
      { format: 'srgb8-alpha8' },
    )
    expect([...bytes]).toEqual([188, 188, 188, 128])
  })

  test('the colour mask keeps channels', () => {
    expectClose(blended(undefined, {}, src, { colorMask: [true, false, false, true] }), [0.2, 0.3, 0.1, 0.7])
    expectClose(
      blended(ADD, { format: 'rgba8' }, src, { colorMask: [false, false, true, false] }),
      [0.8, 0.3, 0.7, 0.4],
      1 / 255,
    )
  })

  test('triangles blend in order, however many share a pixel', () => {
    const state = {
      vertex: vertexOf('flat out float v;', 'v = float(gl_InstanceID * 2 + gl_VertexID / 3);'),
      fragment: fragmentOf('flat in float v;', 'o = vec4(v);'),
      blend: { ...ADD, equation: 'func-subtract' },
    }
    // 999 - (998 - (997 - ...)): two neighbours that change places change the sum.
    const colors = painted(3, 3, (view) => view.draw([...cover(), ...cover()], state, { instances: 500 }))
    expect(new Set(colors)).toEqual(new Set([500]))
  })
})

describe('several targets', () => {
  const fragment = shaderOf(
    'fragment',
    `layout(location = 0) out vec4 a; layout(location = 1) out vec2 b[2]; layout(location = 3) out ivec4 c;
    void main() { a = vec4(.2); b[0] = vec2(9); b[1] = vec2(1.5, -2); c = ivec4(-7, 8, 9, 10); }`,
  )

  function drawn(formats, state, cleared) {
    return onEvery((context) => {
      const color = formats.map((format) => format && createTexture({ width: 1, height: 1, format, context }))
      const target = createTarget({ color })
      clear(target, { color: cleared })
      draw(target, createPipeline({ vertex: vertexOf(), ...state }), {
        attributes: { position: Float32Array.from(cover().flat()) },
        count: 3,
      })
      return color.map(
        (texture) =>
          texture && [...readPixels(texture, texture.format.endsWith('f') ? { type: 'floats' } : {}).data],
      )
    })
  }

  test('each gets its output in its format; integers do not blend; one without an output is kept', () => {
    const cleared = [[0.2, 0, 0, 0], undefined, [1, 1, 1, 1], [5, 5, 5, 5], [0, 1, 0, 1]]
    expect(drawn(['rgba8', null, 'rg16f', 'rgba32i', 'rgba8'], { fragment, blend: ADD }, cleared)).toEqual([
      [102, 51, 51, 51],
      null,
      [2.5, -1, 0, 1],
      [-7, 8, 9, 10],
      [0, 255, 0, 255],
    ])
  })

  test('gl_FragData has one for each', () => {
    const state = {
      vertex: shaderOf(
        'vertex',
        '#version 100\nattribute vec4 position; void main() { gl_Position = position; }',
      ),
      fragment: shaderOf(
        'fragment',
        '#version 100\n#extension GL_EXT_draw_buffers : require\nvoid main() { gl_FragData[0] = vec4(.2); gl_FragData[1] = vec4(.4); }',
      ),
    }
    expect(drawn(['rgba8', 'rgba8'], state)).toEqual([Array(4).fill(51), Array(4).fill(102)])
  })

  test('an output of the wrong kind is refused', () => {
    expect(() => drawn(['rgba8ui'], { fragment })).toThrow(/`a`.*vec4.*rgba8ui/)
  })
})

describe('four samples', () => {
  const MULTI = { samples: 4 }
  /** A triangle over the part of the first pixel left of `x`. The samples are at 1/8, 3/8, 5/8 and 7/8. */
  const leftOf = (view, x, z = [0, 0]) => [view.at(x, -8, z[1]), view.at(x, 8, z[1]), view.at(x - 8, 0, z[0])]

  test('coverage is the share of samples inside', () => {
    expect(range(5).map((i) => painted(1, 1, (view) => view.draw(leftOf(view, i / 4)), MULTI)[0])).toEqual([
      0, 0.25, 0.5, 0.75, 1,
    ])
  })

  test.each([
    ['rgba8', 'plain', [255, 51, 0, 255], [0, 0, 0, 0], [64, 13, 0, 64]],
    ['rgba8', 'straight', [255, 51, 0, 255], [0, 0, 0, 0], [255, 51, 0, 64]],
    ['rgba8', 'straight', [255, 51, 0, 204], [0, 0, 1, 0], [255, 51, 0, 51]],
    ['rgba8', 'straight', [255, 0, 0, 0], [0, 0, 0, 0], [64, 0, 0, 0]],
    ['rgba8', 'unpremultiply', [204, 51, 0, 204], [0, 0, 0, 0], [255, 64, 0, 51]],
    ['srgb8-alpha8', 'straight', [255, 51, 0, 255], [0, 0, 0, 0], [255, 124, 0, 64]],
    ['rgba16f', 'straight', [255, 51, 0, 255], [0, 0, 0, 0], [255, 51, 0, 64]],
  ])('in %s with %s alpha, one sample of %j over %j reads as %j', (format, alpha, ink, paper, expected) => {
    const paint = (view, context) => {
      const resolved = createTexture({ width: 1, height: 1, format, context })
      clear(view.target, { color: paper })
      view.draw(leftOf(view, 0.25), {}, { uniforms: { tint: ink.map((byte) => byte / 255) } })
      resolve(view.color, resolved, { alpha })
      return [...readPixels(view.color, { alpha }).data, ...readPixels(resolved).data]
    }
    expect(painted(1, 1, paint, { ...MULTI, format })).toEqual([...expected, ...expected])
  })

  test('depth is tested at each sample', () => {
    const colors = painted(
      1,
      1,
      (view) => {
        clear(view.target, { depth: 0.5 })
        view.draw(leftOf(view, 4.75, [-0.5, 0.5]), { depthTest: 'less' })
      },
      MULTI,
    )
    expect(colors[0]).toBe(0.75)
  })

  test('a centroid varying is taken inside the triangle, and any other at the centre', () => {
    const state = {
      vertex: vertexOf(
        'out float plain; centroid out float inside;',
        'plain = inside = position.x * .5 + .5;',
      ),
      fragment: fragmentOf('in float plain; centroid in float inside;', 'o = vec4(plain, inside, 0, 1);'),
    }
    expectClose(
      painted(1, 1, (view) => view.draw(leftOf(view, 0.25), state), MULTI),
      [0.5 / 4, 0.125 / 4, 0, 1 / 4],
    )
    expectClose(
      painted(1, 1, (view) => view.draw(leftOf(view, 1), state), MULTI),
      [0.5, 0.5, 0, 1],
    )
  })

  test('alpha to coverage keeps that share of the samples, and does nothing to one sample', () => {
    const share = (alpha, settings) =>
      painted(
        1,
        1,
        (view) => view.draw(cover(), { alphaToCoverage: true }, tint(1, 1, 1, alpha)),
        settings,
      )[0]
    expect([-1, 0, 0.25, 0.5, 0.75, 1, 2].map((alpha) => share(alpha, MULTI))).toEqual([
      0, 0, 0.25, 0.5, 0.75, 1, 1,
    ])
    expect(share(0)).toBe(1)
  })

  test('without a fragment shader there is no alpha to cover by', () => {
    const state = { fragment: undefined, alphaToCoverage: true, depthTest: 'less' }
    expect([...painted(1, 1, (view) => view.draw(cover(), state) ?? view.depths(), MULTI)]).toEqual([0.5])
  })

  test('alpha to coverage holds back depth too', () => {
    const colors = painted(
      1,
      1,
      (view) => {
        view.draw(
          cover(),
          { alphaToCoverage: true, depthTest: 'less', colorMask: [false, false, false, false] },
          tint(0.25),
        )
        view.draw(cover(0.5), { depthTest: 'less' })
      },
      MULTI,
    )
    expect(colors[0]).toBe(0.75)
  })
})

describe('a query', () => {
  test.each([1, 4])('counts the samples that pass, with %i to a pixel', (samples) => {
    const counts = painted(
      67,
      5,
      (view, context) => {
        const query = createQuery({ context })
        const count = (positions, state, options) => (
          view.draw(positions, state, { ...options, query }),
          readQuery(query)
        )
        const huge = cover().map(([x, y]) => [9 * x, 9 * y, 0, 1])
        clear(view.target, { depth: 0, scissor: [0, 0, 7, 5] })
        clear(view.target, { stencil: 1, scissor: [0, 1, 67, 1] })
        return [
          count(huge),
          count([...huge, ...huge], { fragment: undefined }, { scissor: [1, 1, 3, 3] }),
          count(huge, { depthTest: 'less', depthWrite: false }),
          count(huge, { stencil: { test: 'equal', ref: 1 } }),
          count(huge, { fragment: fragmentOf('', 'if (gl_FragCoord.x > 3.) discard;') }),
          count(huge, { cull: 'front' }),
        ]
      },
      { samples },
    )
    expect(counts).toEqual([335, 18, 300, 67, 15, 0].map((pixels) => pixels * samples))
  })
})

test('a clear keeps to its scissor and its planes, in order with draws', () => {
  const [colors, depths] = painted(4, 2, (view) => {
    view.draw(cover(), { depthTest: 'less' })
    clear(view.target, { color: [2, 2, 2, 2], scissor: [1, 1, 9, 9] })
    view.draw(cover(), { blend: ADD }, { scissor: [3, 0, 1, 2] })
    return [view.floats(), view.depths()]
  })
  expect(sketch(colors, 4)).toEqual(['1223', '1112'])
  expect(new Set(depths)).toEqual(new Set([0.5]))
})
