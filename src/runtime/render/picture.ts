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
  /** How many rounds the loops of one batch of pixels may take in all. Default 1,048,576. */
  loopBudget?: number
}

/** RGBA bytes as the shader wrote them, top row first, like `ImageData`. */
export interface Picture {
  width: number
  height: number
  data: Uint8ClampedArray<ArrayBuffer>
}

/** Up to here, a float holds every pixel's centre. */
const MAX_SIDE = 2 ** 22
const MAX_PIXELS = 2 ** 29

/** Checks the size, the region and `into`, and gives the part to draw. */
export function checkRegion(options: PictureOptions<unknown>): Region {
  const size = (['width', 'height'] as const).map((side) => checkInteger(side, options[side], 1, MAX_SIDE))
  const { x, y, width, height } = options.region ?? { x: 0, y: 0, width: size[0], height: size[1] }
  checkInteger('region.width', width, 1, size[0] - checkInteger('region.x', x, 0, size[0] - 1))
  checkInteger('region.height', height, 1, size[1] - checkInteger('region.y', y, 0, size[1] - 1))
  const bytes = checkInteger('width * height', width * height, 1, MAX_PIXELS) * 4
  const { into } = options
  if (into && (into.length !== bytes || into.byteLength !== bytes))
    throw new RangeError(`\`into\` must be an array of ${bytes} bytes.`)
  return { x, y, width, height }
}

export function pixelsFor(count: number, into: PictureOptions['into']): Picture['data'] {
  return into
    ? new Uint8ClampedArray(into.buffer as ArrayBuffer, into.byteOffset, count * 4)
    : new Uint8ClampedArray(count * 4)
}
