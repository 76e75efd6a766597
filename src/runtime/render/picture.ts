// What a `render` takes and gives, be it the runtime's or a precompiled shader's.
import { checkInteger } from '../core/errors.ts'
import type { Region } from '../texture/transfer.ts'

export interface PictureOptions<Uniforms = Record<string, unknown>> {
  width: number
  height: number
  uniforms?: Partial<Uniforms>
  /** Draws only this part, counted from the top left, with the same pixels as it has in the whole. */
  region?: Region
  /** Takes the pixels, in place of a fresh array. */
  into?: Uint8Array | Uint8ClampedArray
  /** How many rounds the loops of one pixel may take. By default 2^26 in all, and 2^20 for a loop that may not end. */
  loopBudget?: number
}

/** RGBA bytes as the shader wrote them, top row first, like `ImageData`. */
export interface Picture {
  width: number
  height: number
  data: Uint8ClampedArray<ArrayBuffer>
}

/** The same with the shader's own values, neither clamped nor rounded. */
export interface FloatPicture extends Omit<Picture, 'data'> {
  data: Float32Array<ArrayBuffer>
}

/** Up to here, a float holds every pixel's centre. */
const MAX_SIDE = 2 ** 22
const MAX_PIXELS = 2 ** 29

/** Checks the size and the region, and gives the part to draw. */
export function checkRegion(options: Omit<PictureOptions<unknown>, 'into'>): Region {
  const size = (['width', 'height'] as const).map((side) => checkInteger(side, options[side], 1, MAX_SIDE))
  const { x, y, width, height } = options.region ?? { x: 0, y: 0, width: size[0], height: size[1] }
  checkInteger('region.width', width, 1, size[0] - checkInteger('region.x', x, 0, size[0] - 1))
  checkInteger('region.height', height, 1, size[1] - checkInteger('region.y', y, 0, size[1] - 1))
  checkInteger('width * height', width * height, 1, MAX_PIXELS)
  return { x, y, width, height }
}

/** An array for so many pixels, over the memory of `into` if that is given. */
export function pixelsFor<Data extends Picture['data'] | FloatPicture['data']>(
  count: number,
  into: Uint8Array | Uint8ClampedArray | Float32Array | undefined,
  Values: {
    new (length: number): Data
    new (buffer: ArrayBuffer, offset: number, length: number): Data
    BYTES_PER_ELEMENT: number
  },
): Data {
  const length = count * 4
  if (!into) return new Values(length)
  if (into.length !== length || into.byteLength !== length * Values.BYTES_PER_ELEMENT)
    throw new RangeError(
      `\`into\` must be an array of ${length} ${Values.BYTES_PER_ELEMENT > 1 ? 'floats' : 'bytes'}.`,
    )
  return new Values(into.buffer as ArrayBuffer, into.byteOffset, length)
}
