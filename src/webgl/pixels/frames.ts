// Reads pixels through a `VideoFrame`, which unlike a 2D canvas gives them as the browser holds them.
import type { PlainImage } from '../../runtime/shader/plain-image.ts'
import { unpremultiplyBytes } from './alpha.ts'

/** A frame's bytes are as in the file. To show it, turn it clockwise by `rotation` degrees, and then mirror it if `flip`. */
type Frame = VideoFrame & { rotation?: number; flip?: boolean }

/** White with no alpha, which no premultiplied pixel is. */
const UNWRITTEN = [255, 255, 255, 0]

/** For a bitmap with straight alpha. Gives nothing if it is opaque, or has more than eight bits. */
export async function exactPixelsOf(bitmap: ImageBitmap): Promise<PlainImage | undefined> {
  const frame = new VideoFrame(bitmap, { timestamp: 0 })
  try {
    const { width, height } = bitmap
    if (frame.format !== 'RGBA' && frame.format !== 'BGRA') return undefined
    const data = new Uint8Array(width * height * 4)
    await frame.copyTo(data)
    return { width, height, data: toRgba(data, frame.format) }
  } finally {
    frame.close()
  }
}

/** The pixels of an image that is not sRGB, with its colour profile ignored, if the browser gives them at once. */
export function unconvertedPixelsOf(image: HTMLImageElement): PlainImage | undefined {
  let frame: Frame
  try {
    frame = new VideoFrame(image, { timestamp: 0 })
  } catch {
    // There is no such class, or the image is from another origin, which drawing it will report.
    return undefined
  }
  try {
    const { format, colorSpace, visibleRect } = frame
    const isSrgb = colorSpace.primaries === 'bt709' && colorSpace.transfer === 'iec61966-2-1'
    if (isSrgb || !format || !/^(RGB|BGR)[AX]$/.test(format)) return undefined
    const bytes = copyAtOnce(frame)
    if (!bytes) return undefined
    const { width, height } = visibleRect!
    // The browser has premultiplied the image while decoding it.
    return upright({ width, height, data: unpremultiplyBytes(toRgba(bytes, format)) }, frame)
  } finally {
    frame.close()
  }
}

/** `copyTo` may take its time, but Chromium copies an image before it returns. A mark in the last pixel tells which. */
function copyAtOnce(frame: Frame): Uint8Array | undefined {
  const bytes = new Uint8Array(frame.allocationSize())
  const last = bytes.subarray(-4)
  last.set(UNWRITTEN)
  // A failure leaves the mark too.
  frame.copyTo(bytes).catch(() => {})
  return last.every((byte, at) => byte === UNWRITTEN[at]) ? undefined : bytes
}

/** In place. `format` names the four channels, with X for one that is unused. */
function toRgba(bytes: Uint8Array, format: string): Uint8Array {
  const [isReversed, isOpaque] = [format.startsWith('BGR'), format.endsWith('X')]
  for (let at = 0; at < bytes.length; at += 4) {
    if (isOpaque) bytes[at + 3] = 255
    if (!isReversed) continue
    const blue = bytes[at]
    bytes[at] = bytes[at + 2]
    bytes[at + 2] = blue
  }
  return bytes
}

function upright(image: PlainImage, { rotation = 0, flip = false }: Frame): PlainImage {
  if (!rotation && !flip) return image
  const [width, height] = rotation % 180 ? [image.height, image.width] : [image.width, image.height]
  // In the stored pixels: where the turned picture starts, and the steps along its rows and its columns.
  const [row, count] = [image.width, width * height]
  const [start, across, down] = [
    [0, 1, row],
    [count - row, -row, 1],
    [count - 1, -1, -row],
    [row - 1, row, -1],
  ][rotation / 90]
  const stored = new Uint32Array(image.data.buffer)
  const shown = new Uint32Array(count)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++)
      shown[y * width + x] = stored[start + (flip ? width - 1 - x : x) * across + y * down]
  }
  return { width, height, data: new Uint8Array(shown.buffer) }
}
