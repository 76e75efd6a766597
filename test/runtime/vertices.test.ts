import { createBuffer, createPipeline, draw, readBuffer, updateBuffer } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'
import {
  canvas,
  channel,
  cover,
  expectClose,
  fragmentOf,
  onEvery,
  range,
  shaderOf,
  sketch,
  vertexOf,
} from './harness.ts'

/** Captures the output `v` of a vertex shader, for a draw of points unless `state` says otherwise. */
function captured(text, length, options, { Data = Float32Array, ...state } = {}) {
  const pipeline = createPipeline({
    vertex: shaderOf('vertex', text),
    primitive: 'points',
    capture: ['v'],
    ...state,
  })
  return [
    ...onEvery((context) => {
      const capture = createBuffer(length * 4, { context })
      draw(null, pipeline, { ...(options.call?.(null, context) ?? options), capture, context })
      return readBuffer(capture, new Data(length))
    }),
  ]
}

const passing = (type) => `in ${type} a; flat out ${type} v; void main() { v = a; }`
const IDS = 'flat out vec2 v; void main() { v = vec2(gl_VertexID, gl_InstanceID); }'

describe('attributes', () => {
  const packed = (x, y, z, w) =>
    Uint32Array.of((x & 1023) | ((y & 1023) << 10) | ((z & 1023) << 20) | (w << 30))

  // Section 2.1.6 of OpenGL ES 3.0: unsigned c / (2^b - 1), and signed max(c / (2^(b-1) - 1), -1).
  test.each([
    ['float32', Float32Array.of(1.5, -2, 3, 4), [1.5, -2, 3, 4], [1.5, -2, 3, 4]],
    [
      'float16',
      Uint16Array.of(0x3c00, 0xc100, 0x0001, 0x7bff),
      [1, -2.5, 2 ** -24, 65504],
      [1, -2.5, 2 ** -24, 65504],
    ],
    ['int8', Int8Array.of(-128, -127, 1, 127), [-128, -127, 1, 127], [-1, -1, 1 / 127, 1]],
    ['uint8', Uint8Array.of(0, 1, 128, 255), [0, 1, 128, 255], [0, 1 / 255, 128 / 255, 1]],
    ['int16', Int16Array.of(-32768, -1, 0, 32767), [-32768, -1, 0, 32767], [-1, -1 / 32767, 0, 1]],
    ['uint16', Uint16Array.of(0, 1, 32768, 65535), [0, 1, 32768, 65535], [0, 1 / 65535, 32768 / 65535, 1]],
    [
      'int32',
      Int32Array.of(-(2 ** 31), 0, 2 ** 30, 2 ** 31 - 1),
      [-(2 ** 31), 0, 2 ** 30, 2 ** 31],
      [-1, 0, 0.5, 1],
    ],
    ['uint32', Uint32Array.of(0, 1, 2 ** 31, 2 ** 32 - 1), [0, 1, 2 ** 31, 2 ** 32], [0, 2 ** -32, 0.5, 1]],
    ['int10', packed(-512, 511, -5, -2), [-512, 511, -5, -2], [-1, 1, -5 / 511, -1]],
    ['uint10', packed(0, 1023, 5, 2), [0, 1023, 5, 2], [0, 1, 5 / 1023, 2 / 3]],
  ])('%s, plain and normalized', (type, data, plain, scaled) => {
    for (const [normalized, wanted] of [
      [false, plain],
      [true, scaled],
    ])
      expect(
        captured(passing('vec4'), 4, { attributes: { a: { data, type, normalized } }, count: 1 }),
      ).toEqual(wanted.map(Math.fround))
  })

  test.each([Int8Array, Int16Array, Int32Array, Uint8Array, Uint16Array, Uint32Array])(
    '%o feeds an integer input exactly',
    (Source) => {
      const a = Source.of(-1, 0x7f00ff01, -(2 ** 31), 5)
      const [type, Data] = a[0] < 0 ? ['ivec4', Int32Array] : ['uvec4', Uint32Array]
      expect(captured(passing(type), 4, { attributes: { a }, count: 1 }, { Data })).toEqual([...a])
    },
  )

  test('missing components are 0, 0, 0 and 1, and spare ones are dropped', () => {
    const data = Int16Array.of(1, 2, 3, 4)
    expect(captured(passing('vec4'), 8, { attributes: { a: { data, size: 2 } }, count: 2 })).toEqual([
      1, 2, 0, 1, 3, 4, 0, 1,
    ])
    expect(
      captured(passing('ivec4'), 4, { attributes: { a: { data, size: 1 } }, count: 1 }, { Data: Int32Array }),
    ).toEqual([1, 0, 0, 1])
    expect(captured(passing('float'), 2, { attributes: { a: { data, size: 2 } }, count: 2 })).toEqual([1, 3])
    expect(captured(passing('vec4'), 4, { count: 1 })).toEqual([0, 0, 0, 1])
  })

  test.each([
    ['uint8', 1, 'setUint8'],
    ['int16', 2, 'setInt16'],
    ['float32', 4, 'setFloat32'],
  ])('%s may have any offset and stride', (type, bytes, set) => {
    for (const divisor of [0, 1]) {
      const [offset, stride] = [1, (3 * bytes) | 1]
      const data = new DataView(new ArrayBuffer(offset + 10 * stride + 3 * bytes))
      for (const i of range(33)) data[set](offset + Math.floor(i / 3) * stride + (i % 3) * bytes, i, true)
      const options = {
        attributes: { a: { data, type, offset, stride, divisor } },
        count: divisor ? 1 : 11,
        instances: divisor ? 11 : 1,
      }
      expect(captured(passing('vec3'), 33, options)).toEqual(range(33))
    }
  })

  test('a matrix takes its columns in turn', () => {
    expect(
      captured(passing('mat3x2'), 12, { attributes: { a: Float32Array.from(range(12)) }, count: 2 }),
    ).toEqual(range(12))
    expect(
      captured(passing('mat3'), 18, {
        attributes: { a: { data: Uint8Array.from(range(18)), divisor: 1 } },
        count: 1,
        instances: 2,
      }),
    ).toEqual(range(18))
  })

  test('two inputs share an interleaved buffer that is updated in part', () => {
    const text =
      'layout(location = 3) in float a; layout(location = 1) in vec2 b; out vec3 v; void main() { v = vec3(a, b); }'
    const options = (context) => {
      const data = createBuffer(Float32Array.from(range(6)), { context })
      updateBuffer(data, Float32Array.of(8, 9), 8)
      return { attributes: { a: { data, offset: 8, stride: 12 }, b: { data, stride: 12 } }, count: 2 }
    }
    expect(captured(text, 6, options)).toEqual([8, 0, 1, 5, 9, 4])
  })

  test('a divisor steps by instance', () => {
    const options = { attributes: { a: { data: Float32Array.of(1, 2), divisor: 2 } }, count: 2, instances: 3 }
    expect(captured(passing('float'), 6, options)).toEqual([1, 1, 1, 1, 2, 2])
  })
})

describe('vertex and instance numbers', () => {
  test('follow `first` and the indices, however sparse', () => {
    expect(captured(IDS, 8, { first: 5, count: 2, instances: 2 })).toEqual([5, 0, 6, 0, 5, 1, 6, 1])
    expect(captured(IDS, 6, { indices: Uint32Array.of(9e6, 2, 9e6) })).toEqual([9e6, 0, 2, 0, 9e6, 0])
  })

  test('run on across batches', () => {
    const data = captured(IDS, 2 * 3 * 20_000, { count: 3, instances: 20_000 })
    expect(data.findIndex((value, i) => value !== (i % 2 ? Math.floor(i / 6) : (i >> 1) % 3))).toBe(-1)
  })

  test('follow an index buffer that is updated', () => {
    const options = (context) => {
      const indices = createBuffer(Uint16Array.of(1, 2), { context })
      draw(null, createPipeline({ vertex: shaderOf('vertex', IDS), primitive: 'points' }), {
        indices,
        context,
      })
      updateBuffer(indices, Uint16Array.of(7), 2)
      return { indices }
    }
    expect(captured(IDS, 4, options)).toEqual([1, 0, 7, 0])
  })
})

describe('capture', () => {
  const ID = 'out float v; void main() { v = float(gl_VertexID); }'

  test.each([
    ['triangles', [0, 1, 2]],
    ['triangle-strip', [0, 1, 2, 2, 1, 3]],
    ['triangle-fan', [0, 1, 2, 0, 2, 3]],
    ['line-loop', [0, 1, 1, 2, 2, 3, 3, 0]],
  ])('writes %s as separate primitives', (primitive, wanted) => {
    expect(captured(ID, wanted.length, { count: 4 }, { primitive })).toEqual(wanted)
  })

  test('gives the same bits for a NaN on both engines', () => {
    expect(
      captured('in float a; out vec2 v; void main() { v = vec2(a / a, -sqrt(a - 1.)); }', 2, { count: 1 }),
    ).toEqual([NaN, NaN])
  })

  test('interleaves or separates, in clip space, while it draws', () => {
    const state = { vertex: vertexOf('out float v;', 'v = 7.;'), capture: ['v', 'gl_Position'] }
    const positions = [
      [-2, -2, 0, 2],
      [1e6, -1, 0.5, 1],
      [-1, 3, 0, 1],
    ]
    const [joined, first, second, picture] = onEvery((context) => {
      const view = canvas(context, 1, 1)
      const buffers = [15, 4, 12].map((words) => createBuffer(words * 4, { context }))
      view.draw(positions, state, { capture: buffers[0] })
      view.draw(positions, state, { capture: [{ buffer: buffers[1], offset: 4 }, buffers[2]] })
      return [
        ...buffers.map((buffer) => [...readBuffer(buffer, new Float32Array(buffer.byteLength / 4))]),
        sketch(view.floats(), 1),
      ]
    })
    expect(joined).toEqual(positions.flatMap((position) => [7, ...position]))
    expect([first, second, picture]).toEqual([[0, 7, 7, 7], positions.flat(), ['1']])
  })

  test('feeds later draws, and leaves earlier ones what they were given', () => {
    const data = onEvery((context) => {
      const view = canvas(context, 2, 1)
      const B = createBuffer(Float32Array.of(1, 1, 1, 1), { context })
      const show = (x) =>
        view.draw(
          cover(),
          { fragment: fragmentOf('uniform B { vec4 c; };', 'o = c;') },
          { uniforms: { B }, scissor: [x, 0, 1, 1] },
        )
      show(0)
      view.draw([[2, 2, 2, 1]], { primitive: 'points', capture: ['gl_Position'] }, { capture: B })
      show(1)
      return view.floats()
    })
    expect(sketch(data, 2)).toEqual(['12'])
  })
})

describe('varyings', () => {
  /** Draws a strip across a row of pixels, with `a` running from 0 on the left to 1 on the right. */
  function across(qualifier, [left, right], expression = 'v') {
    const state = {
      primitive: 'triangle-strip',
      vertex: vertexOf(`in float a; ${qualifier} out float v;`, 'v = a;'),
      fragment: fragmentOf(`${qualifier} in float v;`, `o = vec4(${expression});`),
    }
    return channel(
      onEvery((context) => {
        const view = canvas(context, 4, 1)
        view.draw(
          [0, 1].flatMap((y) => [view.at(0, y, ...left), view.at(4, y, ...right)]),
          state,
          { attributes: { a: Float32Array.of(0, 1, 0, 1) } },
        )
        return view.floats()
      }),
    )
  }
  /** The corners that clipping makes move to the nearest 256th of a pixel. */
  const SUBPIXEL = 1 / 256 / 4
  const centres = [1, 3, 5, 7].map((eighths) => eighths / 8)
  const corrected = centres.map((t) => t / 4 / (1 - t + t / 4))

  test('are correct in perspective, clipped or not', () => {
    expectClose(
      across('', [
        [0, 1],
        [0, 4],
      ]),
      corrected,
    )
    expectClose(
      across('', [
        [-1.2, 1],
        [1.2, 4],
      ]),
      corrected,
      SUBPIXEL,
    )
  })

  test('gl_FragCoord has depth and 1 / w, linear in the window', () => {
    expectClose(
      across(
        '',
        [
          [-1, 1],
          [1, 4],
        ],
        'gl_FragCoord.z',
      ),
      centres,
    )
    expectClose(
      across(
        '',
        [
          [-1.2, 1],
          [1.2, 4],
        ],
        'gl_FragCoord.w',
      ),
      centres.map((t) => 1 - t + t / 4),
      SUBPIXEL,
    )
  })

  test('have derivatives, from lanes outside the triangle too', () => {
    expectClose(
      across(
        '',
        [
          [0, 1],
          [0, 1],
        ],
        'dFdx(v) + dFdy(v)',
      ),
      [0.25, 0.25, 0.25, 0.25],
    )
  })

  test.each([
    ['triangles', 3, 0],
    ['triangles', 3, -1.5],
    ['lines', 2, 0],
    ['lines', 2, -1.5],
  ])('a flat one comes from the last vertex of %s (%i, z = %f)', (primitive, count, z) => {
    const state = {
      primitive,
      vertex: vertexOf('flat out uint v;', 'v = 0xffc00000u + uint(gl_VertexID);'),
      fragment: fragmentOf('flat in uint v;', 'o = vec4(v - 0xffc00000u);'),
    }
    const positions =
      count === 3
        ? cover().with(2, [-1, 3, z, 1])
        : [
            [-2, 0, 0, 1],
            [2, 0, z, 1],
          ]
    const data = onEvery((context) => {
      const view = canvas(context, 1, 1)
      view.draw(positions, state)
      return view.floats()
    })
    expect(data[0]).toBe(count - 1)
  })

  test('arrays, matrices and structs pass whole', () => {
    const ports = (way) =>
      `struct S { vec2 p; float q; }; ${way} float a[3]; flat ${way} ivec2 i; ${way} mat2 m; ${way} S s;`
    const data = onEvery((context) => {
      const view = canvas(context, 1, 1)
      view.draw(cover(), {
        vertex: vertexOf(
          ports('out'),
          'a = float[](1., 2., 3.); i = ivec2(4, 1); m = mat2(6, 7, 8, 9); s = S(vec2(10, 11), 12.);',
        ),
        fragment: fragmentOf(ports('in'), 'o = vec4(a[i.y], i.x, m[1][0], s.p.y + s.q);'),
      })
      return view.floats()
    })
    expect([...data]).toEqual([2, 4, 8, 23])
  })

  test('a mismatch between the stages is reported by name', () => {
    const vertex = vertexOf('out vec2 uv;', 'uv = position.xy;')
    expect(() => createPipeline({ vertex, fragment: fragmentOf('in vec3 uv;', 'o = uv.xyzz;') })).toThrow(
      /`uv`/,
    )
    expect(() => createPipeline({ vertex, fragment: fragmentOf('in vec2 st;', 'o = st.xyxy;') })).toThrow(
      /`st`/,
    )
  })
})
