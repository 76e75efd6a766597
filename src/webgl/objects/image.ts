// An image is a level of a texture's face, or the storage of a renderbuffer.
import { floatToBits } from '../../ir/ir.ts'
import { addressOf, type TextureKind } from '../../kernels/texture/levels.ts'
import { update } from '../../runtime/core/resource.ts'
import type { Slice } from '../../runtime/texture/blit.ts'
import type { Store } from '../../runtime/texture/store.ts'
import { createViewedStore } from '../../runtime/texture/view.ts'
import type { PixelFormat } from '../pixels/formats.ts'
import type { State } from '../state.ts'

export interface ImageShape {
  format: PixelFormat
  /** As it was given, which may be without a size. */
  internalFormat: number
  /** The width, the height, and the depth or the count of layers. */
  size: number[]
}

export interface Image extends ImageShape {
  /** Where its first layer is, unless it has no texels. */
  slice: Slice | undefined
}

export const isEmpty = ({ size }: ImageShape): boolean => size.includes(0)

export const sameSize = (a: number[], b: number[]): boolean => a.every((side, axis) => side === b[axis])

export const layerOf = ({ slice }: Image, layer: number): Slice => ({
  ...slice!,
  layer: slice!.layer + layer,
})

/** Memory for `levels` images from this one on, as WebGL has them start. */
export function allocate(
  gl: State,
  kind: TextureKind,
  { format, size }: ImageShape,
  levels = 1,
  samples = 1,
): Store {
  const slices = kind === 'cube' ? 6 : size[2]
  const store = createViewedStore(
    gl.runtime,
    { kind, format: format.storage, samples },
    [size[0], size[1], slices],
    levels,
  )
  if (format.storage.kind === 'depth')
    store.levels.forEach(({ size: [, , layers] }, level) => reset({ store, level, layer: 0 }, layers))
  return store
}

/** Makes colours and stencil 0, and depth 1. */
export function reset({ store, level: index, layer }: Slice, layers: number): void {
  const level = store.levels[index]
  const [, , sliceBytes, planeBytes] = level.steps
  const planes = store.surface(index, layer).stencil ? 2 * store.samples : store.samples
  update(store, (work) =>
    work.add(() => {
      for (let plane = 0; plane < planes; plane++) {
        const start = addressOf(level, 0, -1, layer) + plane * planeBytes
        const word = store.format.kind === 'depth' && plane < store.samples ? floatToBits(1) : 0
        store.context.heap.ints.fill(word, start >> 2, (start + layers * sliceBytes) >> 2)
      }
    }),
  )
  store.touch(index)
}
