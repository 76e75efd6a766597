// Encodes pictures as files.
import type { Sharp } from 'sharp'
import { loadSharp, type Picture } from '../plugin/images.ts'

interface Format {
  extension: RegExp
  maxSide: number
  encode: (image: Sharp, quality: number) => Sharp
}

export const FORMATS = {
  png: {
    extension: /\.png$/i,
    maxSide: Infinity,
    encode: (image) => image.png({ adaptiveFiltering: true }),
  },
  jpeg: {
    extension: /\.jpe?g$/i,
    maxSide: 65_500,
    // JPEG has no alpha, so the picture is laid over black, as a canvas does it.
    encode: (image, quality) => image.flatten().jpeg({ quality, chromaSubsampling: '4:4:4' }),
  },
  webp: {
    extension: /\.webp$/i,
    maxSide: 16_383,
    encode: (image, quality) => image.webp({ quality, lossless: quality === 100, exact: true }),
  },
} satisfies Record<string, Format>

export type FormatName = keyof typeof FORMATS

export type Encoder = (picture: Picture) => Promise<Picture['data']>

/** Fails before anything is drawn if the files cannot be made. It compresses on other threads. */
export async function createEncoder(name: FormatName, size: number[], quality = 90): Promise<Encoder> {
  const { maxSide, encode }: Format = FORMATS[name]
  if (Math.max(...size) > maxSide) throw new Error(`${name} has at most ${maxSide} pixels a side; use png`)
  const sharp = await loadSharp(', or use --raw')
  return ({ width, height, data }) =>
    encode(sharp(data, { raw: { width, height, channels: 4 } }), quality).toBuffer()
}
