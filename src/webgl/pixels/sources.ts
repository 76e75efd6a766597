// Gets the pixels of what `texImage2D` takes in place of an array: images, canvases, video, bitmaps and image data.
import { arrayKindOf, bytesOf } from '../../runtime/core/arrays.ts'
import { isPlainImage } from '../../runtime/shader/plain-image.ts'
import { drawableOf } from '../canvas/drawable.ts'
import { GL } from '../constants.ts'
import { invalidValue } from '../errors.ts'
import type { State } from '../state.ts'
import { premultiply, type Texels } from './alpha.ts'
import { straightBitmaps } from './bitmaps.ts'
import { sizedFormat } from './formats.ts'
import { unconvertedPixelsOf } from './frames.ts'
import { encodingOf } from './types.ts'

/** RGBA, top row first. */
export interface SourcePixels extends Texels {
  width: number
  height: number
  /** Whether the rows are to be turned over. */
  flips: boolean
}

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

/** With `isDeep`, an image that has more than eight bits keeps them where the browser allows it. */
export function readSource(gl: State, source: object, isDeep: boolean): SourcePixels {
  // A bitmap was flipped and premultiplied, or not, when it was made.
  const isBitmap = tagOf(source) === 'ImageBitmap'
  const premultiplies = isBitmap ? !straightBitmaps.has(source) : gl.premultiplies
  const keepsColors = gl.colorConversion === GL.NONE && tagOf(source) === 'HTMLImageElement'
  const drawable = drawableOf(source)
  const { width, height, data } =
    drawable?.readPicture(undefined, !premultiplies) ??
    (keepsColors ? unconvertedPixelsOf(source as HTMLImageElement) : undefined) ??
    imageDataOf(source, keepsColors ? 'srgb' : gl.drawable.unpackColorSpace, isDeep)
  const hasHalves = arrayKindOf(data) === 'Float16Array'
  const encoding = encodingOf(sizedFormat(GL.RGBA8)!, hasHalves ? GL.HALF_FLOAT : GL.UNSIGNED_BYTE)
  const texels = { bytes: bytesOf(data), encoding }
  const multiplies = premultiplies && !drawable?.attributes.premultipliedAlpha
  return { width, height, ...(multiplies ? premultiply(texels) : texels), flips: gl.flipsY && !isBitmap }
}

type Pixels = { width: number; height: number; data: ArrayBufferView }

function imageDataOf(source: object, colorSpace: PredefinedColorSpace, isDeep: boolean): Pixels {
  if ('data' in source) {
    if (!isPlainImage(source) && arrayKindOf(source.data) !== 'Float16Array')
      invalidValue('the image must have four bytes of `data` for each pixel')
    return source as Pixels
  }
  const [width, height] = sizeOf(source)
  if (!width || !height) {
    if (!/Canvas/.test(tagOf(source)))
      invalidValue('the source has no pixels: it has not loaded, or is closed')
    return { width, height, data: new Uint8ClampedArray() }
  }
  const exact = straightBitmaps.get(source)
  if (exact) return exact
  if (typeof OffscreenCanvasRenderingContext2D === 'undefined') {
    const own = (source as Partial<HTMLCanvasElement>).getContext?.('2d')
    if (!own) invalidValue('nothing here can decode the source: give its `width`, `height` and RGBA `data`')
    return own.getImageData(0, 0, width, height)
  }
  // Drawing premultiplies, which in bytes would lose the colours of nearly transparent pixels.
  const mayBeStraight = !/Canvas|Video/.test(tagOf(source))
  const settings = { willReadFrequently: true, colorSpace, colorType: mayBeStraight ? 'float16' : 'unorm8' }
  const reading = {
    colorSpace,
    pixelFormat: mayBeStraight && isDeep ? 'rgba-float16' : 'rgba-unorm8',
  } as const
  // A new one each time, since a source from another origin would taint it for good.
  const context = new OffscreenCanvas(width, height).getContext('2d', settings)!
  context.drawImage(source as CanvasImageSource, 0, 0, width, height)
  return context.getImageData(0, 0, width, height, reading)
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
