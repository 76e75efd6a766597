// A bitmap cannot be asked whether its alpha is straight, and drawing it loses the colours of transparent pixels.
// So `installWebGL` has each one that is made with straight alpha noted here.
import type { PlainImage } from '../../runtime/shader/plain-image.ts'

/** With the exact pixels, if the bitmap has alpha and the browser gives them. */
export const straightBitmaps = new WeakMap<object, PlainImage | undefined>()

export async function noteStraight(bitmap: ImageBitmap): Promise<void> {
  straightBitmaps.set(
    bitmap,
    typeof VideoFrame === 'undefined' ? undefined : await exactPixelsOf(bitmap).catch(() => undefined),
  )
}

async function exactPixelsOf(bitmap: ImageBitmap): Promise<PlainImage | undefined> {
  const frame = new VideoFrame(bitmap, { timestamp: 0 })
  try {
    const { width, height } = bitmap
    if (frame.format !== 'RGBA' && frame.format !== 'BGRA') return undefined
    const data = new Uint8Array(width * height * 4)
    await frame.copyTo(data)
    if (frame.format === 'BGRA') {
      for (let at = 0; at < data.length; at += 4) {
        const blue = data[at]
        data[at] = data[at + 2]
        data[at + 2] = blue
      }
    }
    return { width, height, data }
  } finally {
    frame.close()
  }
}
