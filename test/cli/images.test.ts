import { crc32, deflateSync } from 'node:zlib'
import sharp from 'sharp'
import { describe, expect, test } from 'vitest'
import { createEncoder } from '../../src/cli/images.ts'
import { readPicture } from '../../src/plugin/images.ts'
import { createProject } from '../plugin/project.ts'

const read = async (bytes) => readPicture(createProject({ image: await bytes }).path('image'))
const BRICK = [200, 80, 60, 255]
const brick = () => sharp({ create: { width: 16, height: 8, channels: 3, background: '#c8503c' } })
const near = (values, within) =>
  values.map((value) => expect.toSatisfy((got) => Math.abs(got - value) <= within))

function chunk(type, data) {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
  bytes.writeUInt32BE(data.length)
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
  return bytes
}

/** A PNG with valid checksums, whatever `rows` holds. */
function png(width, height, rows, { depth = 8, colorType = 6 } = {}) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, depth, colorType, 0, 0, 0])
  header.writeUInt32BE(width)
  header.writeUInt32BE(height, 4)
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', header),
    chunk('IDAT', deflateSync(Buffer.from(rows))),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

describe('reading', () => {
  test.each([
    ['a PNG in Display P3', () => brick().withIccProfile('p3').png(), 1],
    ['a 16-bit PNG', () => brick().toColourspace('rgb16').png(), 0],
    ['a 16-bit PNG in Display P3', () => brick().toColourspace('rgb16').withIccProfile('p3').png(), 1],
    [
      'a 16-bit PNG with an sRGB profile',
      () => brick().toColourspace('rgb16').withIccProfile('srgb').png(),
      1,
    ],
    ['a JPEG in Display P3', () => brick().withIccProfile('p3').jpeg({ quality: 100 }), 3],
    // The trip to inks and back is not exact.
    ['a CMYK JPEG', () => brick().toColourspace('cmyk').withIccProfile('cmyk').jpeg({ quality: 100 }), 16],
    ['a CMYK JPEG without a profile', () => brick().toColourspace('cmyk').jpeg({ quality: 100 }), 16],
    ['a WebP', () => brick().webp({ lossless: true }), 0],
    ['an AVIF', () => brick().avif({ lossless: true, effort: 0 }), 1],
  ])('%s gives sRGB', async (_, image, within) => {
    const { width, height, data } = await read(image().toBuffer())
    expect([width, height, data.length]).toEqual([16, 8, 16 * 8 * 4])
    expect([...data.subarray(0, 4)]).toEqual(near(BRICK, within))
  })

  test.each([
    ['grey', [0, 9], { colorType: 0 }, [9, 9, 9, 255]],
    ['grey with alpha', [0, 9, 7], { colorType: 4 }, [9, 9, 9, 7]],
    ['16-bit grey', [0, 9, 9], { colorType: 0, depth: 16 }, [9, 9, 9, 255]],
    ['colour under zero alpha', [0, 1, 2, 3, 0], {}, [1, 2, 3, 0]],
  ])('%s is kept', async (_, rows, kind, pixel) => {
    expect([...(await read(png(1, 1, rows, kind))).data]).toEqual(pixel)
  })

  test('a JPEG that is coded as RGB is not taken for YCbCr', async () => {
    // Adobe's marker says that the three planes, which hold the brick's Y, Cb and Cr, are R, G and B.
    const marker = Buffer.from('ffee000e41646f626500640000000000', 'hex')
    const stored = await brick().jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer()
    const { data } = await read(Buffer.concat([stored.subarray(0, 2), marker, stored.subarray(2)]))
    expect([...data.subarray(0, 4)]).toEqual(near([114, 98, 190, 255], 1))
  })

  describe.each(['jpeg', 'png', 'webp'])('a %s is turned as a viewer would', (format) => {
    test.each([
      [1, 16, 'top left'],
      [3, 16, 'bottom right'],
      [6, 8, 'top right'],
      [8, 8, 'bottom left'],
    ])('in orientation %i', async (orientation, width, corner) => {
      const data = Buffer.alloc(16 * 8).map((_, at) => (at % 16 < 4 && at < 64 ? 255 : 0))
      const stored = sharp(data, { raw: { width: 16, height: 8, channels: 1 } })
      const picture = await read(stored.withMetadata({ orientation }).toFormat(format).toBuffer())
      const x = corner.endsWith('left') ? 0 : picture.width - 1
      const y = corner.startsWith('top') ? 0 : picture.height - 1
      expect([picture.width, picture.data[(y * picture.width + x) * 4] > 200]).toEqual([width, true])
    })
  })

  test.each([
    ['a PNG whose pixels stop early', () => png(4096, 1, [0, 0, 0, 0, 0]), 'damaged or cut short'],
    [
      'a JPEG that is cut off',
      async () => (await brick().jpeg().toBuffer()).subarray(0, -6),
      'premature end',
    ],
    ['a PNG that claims too much', () => png(16385, 4000, [0]), 'it is 16385x4000'],
    ['a TIFF', () => brick().tiff().toBuffer(), 'it is tiff'],
  ])('%s is refused', async (_, bytes, message) => {
    await expect(read(bytes())).rejects.toThrow(message)
  })
})

describe('writing', () => {
  const picture = { width: 2, height: 1, data: Uint8ClampedArray.of(200, 80, 60, 128, 200, 80, 60, 0) }
  const roundTrip = async (format, quality) => [
    ...(await read((await createEncoder(format, [2, 1], quality))(picture))).data,
  ]

  test.each(['png', 'webp'])('%s can keep every byte', async (format) => {
    expect(await roundTrip(format, 100)).toEqual([...picture.data])
  })

  test('JPEG is laid over black', async () => {
    expect(await roundTrip('jpeg', 100)).toEqual(near([100, 40, 30, 255, 0, 0, 0, 255], 4))
  })

  test('a size that the format cannot hold is refused before drawing', async () => {
    await expect(createEncoder('webp', [16384, 1])).rejects.toThrow('at most 16383')
  })
})
