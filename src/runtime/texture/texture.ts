// The public side of textures.
import { allFormats, formatOf, type FormatName } from '../../kernels/texture/formats.ts'
import { isCube, isFlat, KINDS, MAX_SIDE, sizeAt, type TextureKind } from '../../kernels/texture/levels.ts'
import type { SamplingOptions } from '../../kernels/texture/sampling.ts'
import { useContext, type Context } from '../core/context.ts'
import { checkChoice, checkInteger, checkOptions } from '../core/errors.ts'
import { asHandle, type Handle } from '../core/handle.ts'
import { makeRoom } from '../core/work.ts'
import { SAMPLING_OPTIONS, samplingOf } from './sampling.ts'
import { Store } from './store.ts'
import { checkRows, placeBox, type Box, type RowOrder, type TexelArray } from './transfer.ts'
import { encodingOf, upload } from './upload.ts'

export interface Texture extends Handle<'texture'> {
  readonly kind: TextureKind
  readonly format: FormatName
  readonly width: number
  readonly height: number
  readonly depth: number
  readonly levels: number
  readonly samples: number
  readonly context: Context
}

interface TextureState extends Texture {
  readonly internal: Store
}

/** An `ImageData`, a picture from `render`, or what an image decoder gives. */
export interface TextureImage {
  width: number
  /** Kinds with one dimension need none. */
  height?: number
  /** Level 0, tightly packed, one slice, layer or face after another. Without it the texture starts as zeros. */
  data?: TexelArray
}

export interface TextureOptions extends SamplingOptions {
  /** Default `2d`. */
  kind?: TextureKind
  /** The slices of a `3d` texture, or the layers of an array. */
  depth?: number
  /** Default `rgba8`. */
  format?: FormatName
  /** Default `top-first`, but for cubes and volumes, which by custom start at t = 0. */
  rows?: RowOrder
  /** The data of the levels from 1 on. Any other level is generated from the one before. */
  mipmaps?: TexelArray[]
  /** By default as many as are given, or all if `minFilter` needs them. */
  levels?: number
  samples?: 1 | 4
  context?: Context
}

const MAX_DEPTH = 2048
const MAX_BUFFER = 2 ** 27
/** Those of an `ImageData`. */
const IMAGE_FIELDS = 'width height data colorSpace pixelFormat'
const OPTIONS = 'kind depth format rows mipmaps levels samples context'

export function createTexture(options: TextureImage & TextureOptions): Texture
export function createTexture(image: TextureImage, options: TextureOptions): Texture
export function createTexture(
  image: TextureImage & TextureOptions,
  options: TextureOptions = image,
): Texture {
  checkOptions(
    'createTexture',
    options,
    `${OPTIONS} ${SAMPLING_OPTIONS}${options === image ? ` ${IMAGE_FIELDS}` : ''}`,
  )
  if (options !== image && !image?.data)
    throw new TypeError(
      'The image has no `data`: get the pixels of a canvas or a bitmap with `getImageData`.',
    )
  const { kind = '2d', format: name = 'rgba8', mipmaps, samples = 1 } = options
  const context = useContext(options.context)
  checkChoice('kind', kind, KINDS)
  checkChoice(`count of samples for a \`${kind}\` texture:`, samples, kind.startsWith('2d') ? [1, 4] : [1])
  const rows = checkRows(options.rows ?? (isCube(kind) || kind === '3d' ? 'bottom-first' : 'top-first'))
  const shape = {
    kind,
    format: formatOf(name) ?? checkChoice('format', name as string, Object.keys(allFormats())),
    samples,
  }

  const width = checkInteger('width', image.width, 1, kind === 'buffer' ? MAX_BUFFER : MAX_SIDE)
  const height = checkInteger(
    'height',
    image.height ?? (isFlat(kind) ? 1 : undefined),
    1,
    isFlat(kind) ? 1 : MAX_SIDE,
  )
  const depth = checkInteger('depth', options.depth ?? 1, 1, /3d|array/.test(kind) ? MAX_DEPTH : 1)
  if (isCube(kind) && width !== height)
    throw new RangeError(`The faces of a cube must be square, not ${width}x${height}.`)
  const size = [width, height, isCube(kind) ? 6 * depth : depth]
  const longest = samples > 1 || kind === 'buffer' ? 1 : Math.max(width, height, kind === '3d' ? depth : 1)
  const most = 32 - Math.clz32(longest)
  if (mipmaps !== undefined && !(Array.isArray(mipmaps) && mipmaps.length < most))
    throw new TypeError(
      `\`mipmaps\` must be a list of the levels after the first, of which there are ${most - 1}.`,
    )
  const given = [image.data, ...(mipmaps ?? [])]
  const implied = !mipmaps && `${options.minFilter}`.includes('mipmap') ? most : given.length
  const levels = checkInteger('levels', options.levels ?? implied, given.length, most)
  const sampling = samplingOf(shape, levels, options)
  if (samples > 1 && image.data) throw new TypeError(NO_SAMPLE_DATA)
  // Nothing is allocated until all is known to be right.
  given.forEach(
    (data, level) => data === undefined || encodingOf(shape.format, sizeAt(kind, size, level), data),
  )

  const internal = new Store(context, shape, size, levels, rows)
  internal.configure(sampling)
  given.forEach(
    (data, level) => data && upload(internal, level, [[0, 0, 0], internal.levels[level].size], data, rows),
  )
  return asHandle<TextureState>({
    kind,
    format: name,
    width,
    height,
    depth,
    levels,
    samples,
    context,
    internal,
  })
}

const NO_SAMPLE_DATA = 'A multisampled texture takes no `data`: draw into it.'

/** Throws unless it is a texture that can be used now. */
export function storeOf(texture: Texture): Store {
  const store = (texture as TextureState)?.internal
  if (!(store instanceof Store)) throw new TypeError('Expected a texture from `createTexture`.')
  store.check(useContext(store.context))
  return store
}

export interface TextureUpdate extends Box {
  level?: number
  data: TexelArray
  /** The default is the texture's. */
  rows?: RowOrder
}

/** Replaces a box of texels, by default all of level 0. `z` and `depth` count slices, layers or faces. */
export function updateTexture(texture: Texture, update: TextureUpdate): void {
  const store = storeOf(texture)
  checkOptions('updateTexture', update, `x y z depth level rows ${IMAGE_FIELDS}`)
  const { level = 0, rows = store.rows, data } = update
  if (store.samples > 1) throw new TypeError(NO_SAMPLE_DATA)
  const box = placeBox(update, store.level(level).size, rows)
  makeRoom(store.context)
  // The rest of a generated level must not stay behind.
  if (level) store.refresh()
  upload(store, level, box, data, rows)
}

/** Changes the options that are given, for the draws that follow. */
export function setSampling(texture: Texture, options: SamplingOptions): void {
  const store = storeOf(texture)
  checkOptions('setSampling', options, SAMPLING_OPTIONS)
  const sampling = samplingOf(store, store.levels.length, { ...store.sampling, ...options })
  makeRoom(store.context)
  store.configure(sampling)
}

/** Makes every level follow the first again, even those that were given, updated or drawn into. */
export function generateMipmaps(texture: Texture): void {
  const store = storeOf(texture)
  if (store.levels.length < 2 && store.levels[0].size.slice(0, 2).some((side) => side > 1))
    throw new TypeError('The texture has one level: create it with a mipmap `minFilter`, or with `levels`.')
  makeRoom(store.context)
  store.written = store.changed = 1
  store.refresh()
}
