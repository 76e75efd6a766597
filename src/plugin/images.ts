// Reads image files. sharp is an optional dependency, so it is loaded only when a file needs it.
import { readFileSync } from 'node:fs'
import type { Sharp, SharpOptions } from 'sharp'
import { explainFailure } from './text/files.ts'

/** RGBA8 in sRGB, top row first. */
export interface Picture {
  width: number
  height: number
  data: Uint8Array | Uint8ClampedArray
}

/** The runtime's limit, checked from the header so that a small file cannot claim gigabytes. */
const MAX_TEXTURE_SIDE = 16_384
const READABLE = ['image/png', 'image/jpeg', 'image/webp', 'image/avif']

/** `alternative` ends the advice for when it is not installed. */
export async function loadSharp(
  alternative = '',
): Promise<(bytes: Picture['data'], options?: SharpOptions) => Sharp> {
  try {
    const { default: sharp } = await import('sharp')
    // Its limit on the area is below ours on the sides.
    return (bytes, options) => sharp(bytes, { limitInputPixels: false, ...options })
  } catch (cause) {
    const advice = `image files need the optional package sharp: run \`npm install sharp\`${alternative}`
    throw new Error(`${advice}\n${(cause as Error).message}`, { cause })
  }
}

function asDamage(cause: Error): never {
  throw new Error(`it is damaged or cut short: ${cause.message}`, { cause })
}

/** The picture as a viewer shows it: turned as its EXIF data says, and converted from its colour profile. */
export async function readPicture(path: string): Promise<Picture> {
  const sharp = await loadSharp()
  try {
    const image = sharp(readFileSync(path), { autoOrient: true })
    const { format, mediaType = '', width, height } = await image.metadata()
    if (!READABLE.includes(mediaType)) throw new Error(`it is ${format}, and not PNG, JPEG, WebP or AVIF`)
    if (Math.max(width, height) > MAX_TEXTURE_SIDE)
      throw new Error(`it is ${width}x${height}, and a texture has at most ${MAX_TEXTURE_SIDE} pixels a side`)
    const { data, info } = await image
      .ensureAlpha()
      .raw()
      .toBuffer({ resolveWithObject: true })
      .catch(asDamage)
    return { width: info.width, height: info.height, data }
  } catch (cause) {
    // The decoder may say the same thing on several lines.
    const reason = [...new Set(explainFailure(cause).trim().split('\n'))].join('; ')
    throw new Error(`cannot read the image ${path}: ${reason}`, { cause })
  }
}
