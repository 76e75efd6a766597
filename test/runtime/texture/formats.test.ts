import { expect, test } from 'vitest'
import { createTexture, readPixels } from 'unplugin-softshade/runtime'
import { cover, expectClose, onEvery, probe, times } from './probe.ts'

const read = (options, type) =>
  onEvery((context) => [
    ...readPixels(createTexture({ width: 1, height: 1, ...options, context }), { type }).data,
  ])

const filled = (values) => [...values, ...[0, 0, 0, 1].slice(values.length)]
const CHANNELS = ['r', 'rg', 'rgb', 'rgba']

test.each([
  ['8', Uint8Array.of(255, 51, 0, 102), [1, 0.2, 0, 0.4]],
  ['8-snorm', Int8Array.of(-128, 127, -127, 0), [-1, 1, -1, 0]],
  ['16', Uint16Array.of(65535, 13107, 0, 26214), [1, 0.2, 0, 0.4]],
  ['16-snorm', Int16Array.of(-32768, 32767, -32767, 0), [-1, 1, -1, 0]],
  ['16f', Uint16Array.of(0xc100, 0x0001, 0x7bff, 0x3800), [-2.5, 2 ** -24, 65504, 0.5]],
  ['32f', Float32Array.of(-2.5, 2 ** -100, 2 ** 100, 0.5), [-2.5, 2 ** -100, 2 ** 100, 0.5]],
])('formats of %s hold their values, and fill in the missing channels', (suffix, data, wanted) => {
  CHANNELS.forEach((channels, i) => {
    const options = { format: channels + suffix, data: data.subarray(0, i + 1) }
    expectClose(read(options, 'floats'), filled(wanted.slice(0, i + 1)), suffix.endsWith('f') ? 0 : 5e-8)
  })
})

test.each([
  ['8i', Int8Array.of(-128, 127, -1, 5)],
  ['8ui', Uint8Array.of(255, 128, 0, 5)],
  ['16i', Int16Array.of(-32768, 32767, -1, 5)],
  ['16ui', Uint16Array.of(65535, 32768, 0, 5)],
  ['32i', Int32Array.of(-(2 ** 31), 2 ** 31 - 1, -1, 5)],
  ['32ui', Uint32Array.of(2 ** 32 - 1, 2 ** 31, 0x7fa00001, 5)],
])('formats of %s hold their integers', (suffix, data) => {
  CHANNELS.forEach((channels, i) =>
    expect(read({ format: channels + suffix, data: data.subarray(0, i + 1) })).toEqual(
      filled([...data].slice(0, i + 1)),
    ),
  )
})

test.each([
  ['rgb565', Uint16Array.of((31 << 11) | (21 << 5)), [1, 1 / 3, 0, 1]],
  ['rgba4', Uint16Array.of(0xf305), [1, 0.2, 0, 1 / 3]],
  ['rgb5-a1', Uint16Array.of((31 << 6) | 1), [0, 1, 0, 1]],
  ['rgb10-a2', Uint32Array.of(1023 | (341 << 20) | (2 << 30)), [1, 0, 1 / 3, 2 / 3]],
  [
    'r11f-g11f-b10f',
    Uint32Array.of((15 << 6) | (((16 << 6) | 32) << 11) | (((14 << 5) | 8) << 22)),
    [1, 3, 0.625, 1],
  ],
  ['rgb9-e5', Uint32Array.of(256 | (3 << 9) | (511 << 18) | (16 << 27)), [1, 3 / 256, 511 / 256, 1]],
  ['luminance', Uint8Array.of(51), [0.2, 0.2, 0.2, 1]],
  ['alpha', Uint8Array.of(51), [0, 0, 0, 0.2]],
  ['luminance-alpha', Uint8Array.of(51, 102), [0.2, 0.2, 0.2, 0.4]],
  ['srgb8', Uint8Array.of(10, 128, 255), [0.00303527, 0.2158605, 1, 1]],
  ['srgb8-alpha8', Uint8Array.of(0, 188, 255, 51), [0, 0.50288646, 1, 0.2]],
  ['depth16', Uint16Array.of(13107), [0.2, 0, 0, 1]],
  ['depth24', Uint32Array.of(2 ** 31), [0.5, 0, 0, 1]],
  ['depth32f-stencil8', Float32Array.of(0.3), [0.3, 0, 0, 1]],
])("%s takes OpenGL's layout", (format, data, wanted) => {
  expectClose(read({ format, data }, 'floats'), wanted, 1e-7)
  expectClose(probe({ width: 1, height: 1, format, data }, 'sampler2D', 'texture(t, vec2(.3))'), wanted, 1e-7)
})

test.each([
  ['rgba8', [NaN, -1, 2, 0.5], [0, 0, 1, 128 / 255]],
  ['rgba8-snorm', [NaN, -2, 2, -0.25], [0, -1, 1, -32 / 127]],
  ['rgb565', [0.5, 0.5, Infinity], [16 / 31, 32 / 63, 1, 1]],
  ['rgba16f', [1 + 2 ** -11, 1 + 3 * 2 ** -11, 65519, -65520], [1, 1 + 2 ** -9, 65504, -Infinity]],
  ['rgba16f', [NaN, 1e38, 2 ** -25, -3 * 2 ** -25], [NaN, Infinity, 0, -(2 ** -23)]],
  ['r11f-g11f-b10f', [-1, 1e9, 1.02], [0, 65024, 1 + 1 / 32, 1]],
  ['rgb9-e5', [1e9, 200, -1], [65408, 256, 0, 1]],
  ['rgb9-e5', [1.999, 3 / 512, 0.012], [2, 1 / 128, 2 / 128, 1]],
])('%s rounds %j', (format, given, wanted) => {
  expectClose(
    read({ format, data: Float32Array.from(given) }, 'floats'),
    wanted,
    format.endsWith('f') ? 0 : 1e-7,
  )
})

test('integers that do not fit are clamped', () => {
  expect(read({ format: 'rgba8i', data: Int32Array.of(-999, 999, -3, 3) })).toEqual([-128, 127, -3, 3])
  expect(read({ format: 'rgb10-a2ui', data: Uint16Array.of(2000, 7, 0, 4) })).toEqual([1023, 7, 0, 3])
})

test.each(['rgb565', 'rgba4', 'rgb10-a2', 'rgba8-snorm', 'rgba16', 'rgba16-snorm', 'depth16'])(
  'the greatest value of %s is exactly 1',
  (format) => {
    const data = new Float32Array({ rgb565: 3, depth16: 1 }[format] ?? 4).fill(1)
    expect(read({ format, data }, 'floats').slice(0, data.length)).toEqual([...data])
  },
)

test('every sRGB byte survives being sampled and drawn', () => {
  const data = Uint8Array.from(times(1024, (i) => i >> 2))
  const copied = onEvery((context) => {
    const options = { width: 256, height: 1, format: 'srgb8-alpha8', context }
    const target = createTexture(options)
    const text =
      'uniform sampler2D t; out vec4 c; void main() { c = texelFetch(t, ivec2(gl_FragCoord.xy), 0); }'
    cover(target, text, { t: createTexture({ ...options, data }) })
    return [...readPixels(target).data]
  })
  expect(copied).toEqual([...data])
})
