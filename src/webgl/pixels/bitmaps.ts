// A bitmap cannot be asked whether its alpha is straight, and drawing it loses the colours of transparent pixels.
// So `installWebGL` has each one that is made with straight alpha noted here.
import type { PlainImage } from '../../runtime/shader/plain-image.ts'
import { exactPixelsOf } from './frames.ts'

/** With the exact pixels, if the bitmap has alpha and the browser gives them. */
export const straightBitmaps = new WeakMap<object, PlainImage | undefined>()

export async function noteStraight(bitmap: ImageBitmap): Promise<void> {
  straightBitmaps.set(
    bitmap,
    typeof VideoFrame === 'undefined' ? undefined : await exactPixelsOf(bitmap).catch(() => undefined),
  )
}
