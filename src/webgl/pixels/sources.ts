// Gets the pixels of what `texImage2D` takes in place of an array: images, canvases, video, bitmaps and image data.
import { arrayKindOf, bytesOf } from '../../runtime/core/arrays.ts'
import { isPlainImage } from '../../runtime/shader/plain-image.ts'
import { drawableOf } from '../canvas/drawable.ts'
import { invalidValue } from '../errors.ts'
import type { State } from '../state.ts'
import { premultiplyBytes } from './alpha.ts'

/** RGBA bytes, top row first. */
export interface SourcePixels {
  width: number
  height: number
  bytes: Uint8Array
  /** Whether the rows are to be turned over. */
  flips: boolean
}

/** The bitmaps that were made with straight alpha. A bitmap cannot be asked, so `installWebGL` notes them. */
export const straightBitmaps = new WeakSet<object>()

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice('[object '.length, -1)

const DRAWABLE = /^(HTML(Image|Canvas|Video)Element|OffscreenCanvas|ImageBitmap|VideoFrame)$/

/** A canvas of any library counts, and so does any object with a size and an array of `data`. */
export function isImageSource(value: unknown): value is object {
  const { data, width, getContext } = Object(value) as {
    data?: unknown
    width?: unknown
    getContext?: unknown
  }
  return DRAWABLE.test(tagOf(value)) || (typeof width === 'number' && (!!arrayKindOf(data) || !!getContext))
}

export function readSource(gl: State, source: object): SourcePixels {
  // A bitmap was flipped and premultiplied, or not, when it was made.
  const isBitmap = tagOf(source) === 'ImageBitmap'
  const premultiplies = isBitmap ? !straightBitmaps.has(source) : gl.premultiplies
  const drawable = drawableOf(source)
  const { width, height, data } =
    drawable?.readPicture(undefined, !premultiplies) ?? imageDataOf(source, gl.drawable.unpackColorSpace)
  const isPremultiplied = !!drawable?.attributes.premultipliedAlpha
  const bytes = premultiplies && !isPremultiplied ? premultiplyBytes(bytesOf(data)) : bytesOf(data)
  return { width, height, bytes, flips: gl.flipsY && !isBitmap }
}

type Pixels = Pick<ImageData, 'width' | 'height' | 'data'>

function imageDataOf(source: object, colorSpace: PredefinedColorSpace): Pixels {
  if ('data' in source) {
    if (!isPlainImage(source)) invalidValue('the image must have four bytes of `data` for each pixel')
    return source as Pixels
  }
  const [width, height] = sizeOf(source)
  if (!width || !height) {
    if (!/Canvas/.test(tagOf(source)))
      invalidValue('the source has no pixels: it has not loaded, or is closed')
    return { width, height, data: new Uint8ClampedArray() }
  }
  if (typeof OffscreenCanvasRenderingContext2D === 'undefined') {
    const own = (source as Partial<HTMLCanvasElement>).getContext?.('2d')
    if (!own) invalidValue('nothing here can decode the source: give its `width`, `height` and RGBA `data`')
    return own.getImageData(0, 0, width, height)
  }
  // A new one each time, since a source from another origin would taint it for good.
  const context = new OffscreenCanvas(width, height).getContext('2d', {
    willReadFrequently: true,
    colorSpace,
  })!
  context.drawImage(source as CanvasImageSource, 0, 0, width, height)
  return context.getImageData(0, 0, width, height)
}

function sizeOf(source: object): number[] {
  const {
    videoWidth,
    videoHeight,
    displayWidth,
    displayHeight,
    naturalWidth,
    naturalHeight,
    currentSrc,
    width,
    height,
  } = source as HTMLVideoElement & VideoFrame & HTMLImageElement
  // A drawing has the size of its element, and any other image its own.
  if (naturalWidth && /\.svg($|[?#])|^data:image\/svg/i.test(currentSrc)) return [width, height]
  return [
    videoWidth ?? displayWidth ?? naturalWidth ?? width,
    videoHeight ?? displayHeight ?? naturalHeight ?? height,
  ]
}
