// GL defines a texture image by image, in any order and of any sizes, while the runtime samples one store that has
// them all. So an image goes into the texture's main store if it fits there, and else gets its own until it is sampled.
import { sizeAt, type TextureKind } from '../../kernels/texture/levels.ts'
import { blit, type Slice } from '../../runtime/texture/blit.ts'
import type { Store } from '../../runtime/texture/store.ts'
import type { View } from '../../runtime/texture/view.ts'
import { GL } from '../constants.ts'
import type { State } from '../state.ts'
import { allocate, isEmpty, layerOf, reset, sameSize, type Image, type ImageShape } from './image.ts'
import { GLObject } from './object.ts'
import { DEFAULT_SAMPLING, usesMipmaps, type SamplerParameters } from './sampler.ts'

export const TEXTURE_KINDS = new Map<number, TextureKind>([
  [GL.TEXTURE_2D, '2d'],
  [GL.TEXTURE_CUBE_MAP, 'cube'],
  [GL.TEXTURE_3D, '3d'],
  [GL.TEXTURE_2D_ARRAY, '2d-array'],
])

/** How many levels there are from this size down to one texel. */
export const countLevels = (kind: TextureKind, [width, height, depth]: number[]): number =>
  32 - Math.clz32(Math.max(width, height, kind === '3d' ? depth : 1))

export class Texture extends GLObject {
  /** Set when it is first bound. */
  target = 0
  parameters: SamplerParameters = DEFAULT_SAMPLING
  baseLevel = 0
  maxLevel = 1000
  /** How many levels `texStorage` gave it, or 0. */
  immutableLevels = 0
  /** For each way to sample it, the view, or null if it is incomplete. They hold for one revision of the context. */
  views = new WeakMap<SamplerParameters, View | null>()
  viewsRevision = -1
  /** By level and then by face. */
  readonly #images: (Image | undefined)[][] = []
  /** `first` is the texture's level that the store starts with. */
  #main: { store: Store; first: number } | undefined

  constructor(gl: State) {
    super(gl, 'Texture')
  }

  get shape(): TextureKind {
    return TEXTURE_KINDS.get(this.target)!
  }

  get faces(): number[] {
    return this.target === GL.TEXTURE_CUBE_MAP ? [0, 1, 2, 3, 4, 5] : [0]
  }

  image(level: number, face = 0): Image | undefined {
    return this.#images[level]?.[face]
  }

  /** The base level, and the last one that a mipmap filter reads. */
  levelRange(): [number, number] {
    const highest = this.immutableLevels ? this.immutableLevels - 1 : Infinity
    const base = Math.min(this.baseLevel, highest)
    const max = this.immutableLevels ? Math.min(Math.max(this.maxLevel, base), highest) : this.maxLevel
    return [base, Math.min(max, base + countLevels(this.shape, this.image(base)?.size ?? [1, 1, 1]) - 1)]
  }

  /** Whether every face has these levels, in one format and in sizes that halve. */
  hasLevels(base: number, last: number): boolean {
    const first = this.image(base)
    if (!first || isEmpty(first) || last < base) return false
    for (let level = base; level <= last; level++) {
      const size = sizeAt(this.shape, first.size, level - base)
      const fits = (image?: Image): boolean => image?.format === first.format && sameSize(image.size, size)
      if (!this.faces.every((face) => fits(this.image(level, face)))) return false
    }
    return true
  }

  /** Replaces an image. Unless the caller `fills` it, it starts blank. */
  define(level: number, face: number, shape: ImageShape, fills = false): Image {
    const old = this.image(level, face)
    let slice = isEmpty(shape) ? undefined : this.#placeInMain(level, face, shape)
    const oldStores = this.#stores()
    if (slice && !fills) reset(slice, shape.size[2])
    else if (!slice && !isEmpty(shape)) slice = this.#placeAnew(level, face, shape)
    const image = ((this.#images[level] ??= [])[face] = { ...shape, slice })
    if (old?.format !== shape.format || old.slice?.store !== slice?.store || !slice) this.gl.revision++
    this.#disposeUnused(oldStores)
    return image
  }

  /** Replaces all of its images with blank ones. */
  makeImmutable(levels: number, shape: ImageShape): void {
    const store = allocate(this.gl, this.shape, shape, levels)
    this.release()
    this.#main = { store, first: 0 }
    this.defineChain(0, levels - 1, shape)
    this.immutableLevels = levels
  }

  /** Defines every face of the levels after `base`, up to `last`, to follow from it. Gives where the base then is. */
  defineChain(base: number, last: number, shape: ImageShape): Slice {
    const slice = this.gather(base, base, last, shape)
    const oldStores = this.#stores()
    for (let level = base; level <= last; level++) {
      const own = { ...shape, size: sizeAt(this.shape, shape.size, level - base) }
      const images = this.faces.map((face) => ({ ...own, slice: this.#placeInMain(level, face, own) }))
      if (images.some((image, face) => image.slice!.store !== this.image(level, face)?.slice?.store))
        this.gl.revision++
      this.#images[level] = images
    }
    this.#disposeUnused(oldStores)
    return slice
  }

  /** Brings the levels from `base` to `last` into one store, which has room up to `room`. Gives where the base is. */
  gather(base: number, last: number, room = last, shape: ImageShape = this.image(base)!): Slice {
    const oldStores = this.#stores()
    const main = this.#main
    if (!this.#placeInMain(base, 0, shape) || main!.first + main!.store.levels.length <= room)
      this.#main = { store: allocate(this.gl, this.shape, shape, room - base + 1), first: base }
    for (let level = base; level <= last; level++)
      this.#images[level]?.forEach(
        (image, face) => image && this.#move(image, this.#placeInMain(level, face, image)!),
      )
    this.#disposeUnused(oldStores)
    return this.#placeInMain(base, 0, shape)!
  }

  #move(image: Image, to: Slice): void {
    if (image.slice!.store === to.store) return
    const [width, height, layers] = image.size
    const whole = [0, 0, width, height]
    for (let layer = 0; layer < layers; layer++) {
      for (const plane of image.format.stencilBits ? [undefined, 'stencil' as const] : [undefined])
        blit(
          layerOf(image, layer),
          { ...to, layer: to.layer + layer },
          { source: whole, destination: whole, plane },
        )
    }
    image.slice = to
    this.gl.revision++
  }

  #placeInMain(level: number, face: number, { format, size }: ImageShape): Slice | undefined {
    if (!this.#main) return undefined
    const { store, first } = this.#main
    const room = store.levels[level - first]?.size
    const fits =
      room && store.format === format.storage && sameSize(size.slice(0, this.faces.length > 1 ? 2 : 3), room)
    return fits ? { store, level: level - first, layer: face } : undefined
  }

  #placeAnew(level: number, face: number, shape: ImageShape): Slice {
    if (level !== this.baseLevel) {
      const store = allocate(this.gl, this.shape === 'cube' ? '2d' : this.shape, shape)
      return { store, level: 0, layer: 0 }
    }
    const levels = usesMipmaps(this.parameters) ? countLevels(this.shape, shape.size) : 1
    this.#main = { store: allocate(this.gl, this.shape, shape, levels), first: level }
    return { store: this.#main.store, level: 0, layer: face }
  }

  #stores(): Set<Store | undefined> {
    return new Set([this.#main?.store, ...this.#images.flat().map((image) => image?.slice?.store)])
  }

  #disposeUnused(oldStores: Set<Store | undefined>): void {
    const used = this.#stores()
    for (const store of oldStores) if (!used.has(store)) store?.dispose()
  }

  protected override release(): void {
    for (const store of this.#stores()) store?.dispose()
    this.#images.length = 0
    this.#main = undefined
  }
}
