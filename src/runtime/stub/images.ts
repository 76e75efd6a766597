// Makes textures of the images that a precompiled shader is given. They lie in memory just as the runtime's do.
import { roundUp } from '../../kernels/align.ts'
import { layOut, RECORD_BYTES, writeRecord, type Shape } from '../../kernels/texture/levels.ts'
import type { Sampling } from '../../kernels/texture/sampling.ts'
import { isPlainImage, PLAIN_IMAGE, type PlainImage } from '../shader/plain-image.ts'
import { itemsOf, refuseValue } from '../shader/values.ts'
import { wrapAprons } from '../texture/aprons.ts'
import { callKernel, reserve, type Kernel } from './kernel.ts'
import type { Draft, FieldPlace } from './uniforms.ts'

/** A texture slot that the shader reads. */
export interface Slot extends Pick<Sampling, 'wrap' | 'minLod' | 'maxLod' | 'anisotropy'> {
  index: number
  /** The address of the word that points at its descriptor. */
  pointer: number
  /** Makes a level from the one before, if it has mipmaps. */
  mipmap?: Kernel
}

/** Copies images into the memory from address `free` on. */
export type LoadImages = (images: PlainImage[], free: number) => void

const RGBA8 = { kind: '2d', format: { name: 'rgba8', words: 1 }, samples: 1 } as Shape

export function writeImages(
  this: FieldPlace,
  draft: Draft,
  name: string,
  value: unknown,
  first: number,
): true {
  const images = Array.from(itemsOf(this, value, first) ?? [undefined])
  if (!images.every(isPlainImage)) refuseValue(draft.layout, name, this.field, PLAIN_IMAGE)
  images.forEach((image, i) => (draft.images[this.field.offset + first + i] = image))
  return true
}

export function imageLoader(slots: Slot[]): LoadImages {
  return (images, free) => {
    for (const slot of slots) free = loadImage(slot, images[slot.index], free)
  }
}

/** Gives the address after the texture. An unset sampler gets one black texel, and is marked by having no samples. */
function loadImage(slot: Slot, image: PlainImage | undefined, descriptor: number): number {
  const { width, height, data } = image ?? { width: 1, height: 1, data: Uint8Array.of(0, 0, 0, 255) }
  const count = slot.mipmap ? 32 - Math.clz32(Math.max(width, height)) : 1
  const [levels, size] = layOut(RGBA8, [width, height, 1], count)
  const recordOf = (level: number): number => descriptor + level * RECORD_BYTES
  // The last level has a second record, since a blend of two levels always reads the next.
  const texels = recordOf(count + 1)
  const buffer = reserve(texels + size)
  const [bytes, ints, floats] = [new Uint8Array(buffer), new Int32Array(buffer), new Float32Array(buffer)]

  ints[slot.pointer >> 2] = descriptor
  for (const level of levels) level.origin += texels
  const shared = [image ? 1 : 0, count, slot.minLod, slot.maxLod, slot.anisotropy]
  for (const [i, level] of [...levels, levels[count - 1]].entries())
    writeRecord({ ints, floats }, recordOf(i), level, shared)

  levels.forEach((level, i) => {
    const [[columns, rows], [, stride]] = [level.size, level.steps]
    if (i)
      callKernel(slot.mipmap!, ints, [0, rows, roundUp(columns, 4), level.origin, stride, recordOf(i - 1), 0])
    else {
      for (let row = 0; row < height; row++)
        bytes.set(
          data.subarray(row * width * 4, (row + 1) * width * 4),
          level.origin + (height - 1 - row) * stride,
        )
    }
    wrapAprons(ints, '2d', level, slot.wrap)
  })
  return texels + size
}
