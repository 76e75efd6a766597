// Lets a `sampler2D` take an image such as an `ImageData`, which is copied for one call.
import { MAX_SIDE } from '../../kernels/texture/levels.ts'
import { PIXELS } from '../../kernels/texture/plain-sampler.ts'
import { arrayKindOf } from '../core/arrays.ts'
import type { ContextState } from '../core/context.ts'

/** RGBA bytes, top row first. */
export interface PlainImage {
  width: number
  height: number
  data: Uint8Array | Uint8ClampedArray
}

export const PLAIN_IMAGE = 'the `width`, `height` and RGBA bytes of an image'

export function isPlainImage(value: unknown): value is PlainImage {
  const { width, height, data } = Object(value) as PlainImage
  return (
    [width, height].every((side) => Number.isInteger(side) && side > 0 && side <= MAX_SIDE) &&
    arrayKindOf(data).startsWith('Uint8') &&
    data.length === width * height * 4
  )
}

/** Copies it into the records, and gives its descriptor's address. */
export function bindPlainImage({ heap, records }: ContextState, { width, height, data }: PlainImage): number {
  const descriptor = records.take(PIXELS + data.length)
  heap.ints.set([width, height], descriptor >> 2)
  heap.bytes.set(data, descriptor + PIXELS)
  return descriptor
}
