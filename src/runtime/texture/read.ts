// Gets pixels out of a texture, or into another.
import { ALPHA_MODES, paintCopy, type AlphaMode } from '../../kernels/texture/copy.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import type { Format } from '../../kernels/texture/format.ts'
import { formatOf } from '../../kernels/texture/formats.ts'
import { bytesOf } from '../core/arrays.ts'
import { checkChoice, checkOptions } from '../core/errors.ts'
import { makeRoom, recordWork, runNow, submit, type Work } from '../core/work.ts'
import { createPainter, type Area, type Painter } from './paint.ts'
import { storeOf, type Texture } from './texture.ts'
import { bandRowsOf, elementOf, inOrder, placeBox, takeBand, type Region, type RowOrder } from './transfer.ts'

export interface PixelArrays {
  bytes: Uint8ClampedArray<ArrayBuffer>
  floats: Float32Array<ArrayBuffer>
  integers: Int32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>
}

export type PixelArray = Uint8Array | Uint8ClampedArray | Float32Array | Int32Array | Uint32Array

export interface ReadOptions {
  level?: number
  /** The layer, the slice, or the face in the order +x, -x, +y, -y, +z, -z. */
  layer?: number
  /** Its `y` counts from the row that `rows` puts first. */
  region?: Region
  /** The default is the texture's. */
  rows?: RowOrder
  /** The default follows `into`, or else is `bytes`. A format of integers needs `integers`. */
  type?: keyof PixelArrays
  /** Takes the pixels, in place of a fresh array. */
  into?: PixelArray
  /** `straight` and `unpremultiply` give the straight alpha that a PNG has, with no dark edges. Default `plain`. */
  alpha?: AlphaMode
}

/** Four values to a pixel, whatever the format. */
export interface Pixels<Data> {
  width: number
  height: number
  data: Data
}

export function readPixels<Data extends PixelArray>(
  texture: Texture,
  options: ReadOptions & { into: Data },
): Pixels<Data>
export function readPixels<Type extends keyof PixelArrays = 'bytes'>(
  texture: Texture,
  options?: ReadOptions & { type?: Type },
): Pixels<PixelArrays[Type]>
export function readPixels(texture: Texture, options?: ReadOptions): Pixels<PixelArray> {
  const [work, pixels] = recordRead(texture, options)
  runNow(work)
  return pixels
}

/** The pixels are there once the work has run. */
export function recordRead(texture: Texture, options: ReadOptions = {}): [Work, Pixels<PixelArray>] {
  const store = storeOf(texture)
  const { context, format, samples } = store
  checkOptions('readPixels', options, 'level layer region rows type into alpha')
  const { level = 0, layer = 0, region = {}, rows = store.rows, into } = options
  checkOptions('region', region, 'x y width height')
  const surface = store.surface(level, layer)
  const [[x, y], [width, height]] = placeBox(region, [surface.width, surface.height], rows)
  const element = into && elementOf('into', into)
  const implied = element?.kind === 'float' ? 'floats' : element?.bits === 32 ? 'integers' : 'bytes'
  const type = checkChoice(
    `type for reading \`${format.name}\`:`,
    options.type ?? (into || !isInteger(format.kind) ? implied : 'integers'),
    isInteger(format.kind) ? ['integers'] : ['bytes', 'floats'],
  )
  const alpha = alphaModeOf(options, format, samples)
  const length = width * height * 4
  const texelBytes = type === 'bytes' ? 4 : 16
  if (into && (implied !== type || into.length !== length || into.BYTES_PER_ELEMENT * 4 !== texelBytes))
    throw new RangeError(
      `\`into\` must be an array of ${length} ${type === 'bytes' ? '' : '32-bit '}${type}.`,
    )
  const Integers = format.kind === 'int' ? Int32Array : Uint32Array
  const data =
    into ?? new (type === 'bytes' ? Uint8ClampedArray : type === 'floats' ? Float32Array : Integers)(length)

  // Bytes of sRGB stay encoded, as a picture needs them.
  const isSrgb = format.name.startsWith('srgb')
  const bytes = isSrgb ? 'srgb8-alpha8' : 'rgba8'
  const wanted = formatOf(type === 'bytes' ? bytes : type === 'floats' ? 'rgba32f' : 'rgba32ui')
  makeRoom(context)
  if (level) store.refresh()
  const contents = store.contents(level, layer)

  const { stride, sampleStride } = surface
  const source = inOrder(
    { address: surface.address + y * stride + x * format.words * 4, stride, width, height },
    rows,
  )
  const output = bytesOf(data)
  const rowBytes = width * texelBytes
  const copyRow = (address: number, row: number): void =>
    output.set(context.heap.bytes.subarray(address, address + rowBytes), row * rowBytes)

  if (format === wanted && samples === 1 && type !== 'floats' && alpha === 'plain') {
    // Rows that are being drawn are copied as soon as they are final: from the cache, and while other threads draw on.
    let copied = 0
    const copyBelow = (limit: number): void => {
      for (; copied < Math.min(limit - y, height); copied++) {
        const row = source.stride < 0 ? height - 1 - copied : copied
        copyRow(source.address + row * source.stride, row)
      }
    }
    const { pass } = context
    if (pass && contents.latest.maker === pass.work) pass.end(copyBelow)
    const copying = recordWork(context, (work) => {
      contents.readBy(work)
      work.add(() => copyBelow(Infinity))
      // The pass may outlive a caller that gave up, and must then leave its array alone.
      work.onEnd(() => (copied = height))
    })
    return [copying, { width, height, data }]
  }

  const converting = recordWork(context, (work) => {
    const convert = copier(work, format, samples, wanted, alpha)
    let band: Area
    contents.readBy(work)
    work.add(() => void (band = takeBand(work, source, texelBytes)))
    for (let top = 0; top < height; top += bandRowsOf(source)) {
      const count = Math.min(bandRowsOf(source), height - top)
      const args = [source.address + top * source.stride, source.stride, sampleStride]
      work.add(() => convert({ ...band, height: count }, args))
      work.add(() => {
        for (let row = 0; row < count; row++) copyRow(band.address + row * band.stride, top + row)
      })
    }
  })
  return [converting, { width, height, data }]
}

export interface ResolveOptions extends Pick<ReadOptions, 'alpha'> {
  /** The level and layer of `to` that are written, and the layer of `from` that is read. */
  level?: number
  layer?: number
  fromLayer?: number
}

/** Averages the samples of `from` into a texture of the same size. With one sample it copies. */
export function resolve(from: Texture, to: Texture, options: ResolveOptions = {}): void {
  const [store, destination] = [storeOf(from), storeOf(to)]
  const { context } = store
  checkOptions('resolve', options, 'level layer fromLayer alpha')
  const { level = 0, layer = 0, fromLayer = 0 } = options
  destination.check(context, 'to')
  const [source, target] = [store.surface(0, fromLayer), destination.surface(level, layer)]
  const describe = ({ width, height, format }: typeof source): string =>
    `${width}x${height} \`${format.name}\``
  const sort = ({ width, height, format: { kind } }: typeof source): string =>
    `${width} ${height} ${/int|depth/.test(kind) && kind}`
  if (target.samples > 1) throw new TypeError('`to` must not be multisampled.')
  if (sort(source) !== sort(target)) {
    throw new TypeError(
      `Cannot resolve ${describe(source)} into ${describe(target)}: they need the same size and sort of value.`,
    )
  }
  const alpha = alphaModeOf(options, source.format, source.samples)
  makeRoom(context)
  submit(
    recordWork(context, (work) => {
      const copy = copier(work, source.format, source.samples, target.format, alpha)
      store.contents(0, fromLayer).readBy(work)
      destination.contents(level, layer).replacedBy(work)
      work.add(() => copy(target, [source.address, source.stride, source.sampleStride]))
    }),
  )
  destination.touch(level)
}

function alphaModeOf(
  { alpha = 'plain' }: Pick<ReadOptions, 'alpha'>,
  format: Format,
  samples: number,
): AlphaMode {
  checkChoice(`alpha for \`${format.name}\`:`, alpha, /int|depth/.test(format.kind) ? ['plain'] : ALPHA_MODES)
  return alpha === 'straight' && samples === 1 ? 'plain' : alpha
}

/** Depths and integers come from the first sample, and other values are averaged. */
export function copier(work: Work, from: Format, samples: number, to: Format, alpha: AlphaMode): Painter {
  const count = /int|depth/.test(from.kind) ? 1 : samples
  return createPainter(work, paintCopy(from, count, to, alpha))
}
