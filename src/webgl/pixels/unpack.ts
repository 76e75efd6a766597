// Takes the pixels of `texImage` and `texSubImage` from wherever they are, and writes them into an image.
import { addressOf } from '../../kernels/texture/levels.ts'
import { bytesOf } from '../../runtime/core/arrays.ts'
import { makeRoom } from '../../runtime/core/work.ts'
import { upload } from '../../runtime/texture/upload.ts'
import { boundBuffer } from '../calls/buffers.ts'
import { GL } from '../constants.ts'
import { checkNotNegative, invalidOperation, invalidValue } from '../errors.ts'
import type { Image } from '../objects/image.ts'
import type { State } from '../state.ts'
import { premultiply, type Texels } from './alpha.ts'
import { CHANNELS, type PixelFormat } from './formats.ts'
import { tighten } from './packing.ts'
import type { SourcePixels } from './sources.ts'
import { checkArrayKind, elementBytesOf, encodingOf, PIXEL_TYPES } from './types.ts'

/** An array, an offset into the bound `PIXEL_UNPACK_BUFFER`, a picture, or nothing. */
export type PixelData = ArrayBufferView | number | SourcePixels | null

export interface Transfer {
  size: number[]
  isVolume: boolean
  format: number
  type: number
  data: PixelData
  /** In elements of the array. */
  offset: number
}

/** Rows with no gaps between them. */
export interface Unpacked extends Texels {
  flips: boolean
}

/** Checks the data, and gives nothing if there is none. */
export function unpack(gl: State, format: PixelFormat, transfer: Transfer): Unpacked | undefined {
  const { data, size, isVolume, type } = transfer
  if (typeof data !== 'number' && gl.buffers.has(GL.PIXEL_UNPACK_BUFFER))
    invalidOperation('a buffer is bound to PIXEL_UNPACK_BUFFER')
  if (data === null) return undefined
  if (typeof data === 'object' && !ArrayBuffer.isView(data)) return unpackPicture(gl, format, transfer, data)
  if ((isVolume || typeof data === 'number') && (gl.flipsY || gl.premultiplies))
    invalidOperation('this data cannot be flipped or premultiplied')

  const encoding = encodingOf(format, type)
  const bytes = clientBytes(gl, GL.PIXEL_UNPACK_BUFFER, data, transfer.offset, type)
  const rows = gl.unpack.rowsOf(size, encoding.bytes, isVolume)
  if (rows.end > bytes.length)
    invalidOperation(`the pixels take ${rows.end} bytes, and there are ${bytes.length}`)
  const tight = tighten(bytes, rows, size)
  // A view of a buffer would not outlast the upload's own allocations.
  const texels = { bytes: typeof data === 'number' ? tight.slice() : tight, encoding }
  const hasAlpha = format.colorBits[0] && format.colorBits[3]
  return { ...(gl.premultiplies && hasAlpha ? premultiply(texels) : texels), flips: gl.flipsY }
}

/** The bytes of an array from an element on, or those of the buffer at `target` from a byte on. */
export function clientBytes(
  gl: State,
  target: number,
  data: ArrayBufferView | number,
  offset: number,
  type: number,
): Uint8Array {
  if (typeof data !== 'number') {
    checkArrayKind(data, type)
    const start = offset * elementBytesOf(data)
    const refuse = target === GL.PIXEL_PACK_BUFFER ? invalidValue : invalidOperation
    if (start > data.byteLength) refuse('the offset lies past the end of the array')
    return data.byteLength ? bytesOf(data).subarray(start) : new Uint8Array()
  }
  const buffer = boundBuffer(gl, target)
  checkNotNegative('the offset', data)
  if (data % Math.min(PIXEL_TYPES.get(type)!.bytes, 4))
    invalidOperation("the offset is no multiple of the type's size")
  return buffer.bytes(data, Math.max(buffer.size - data, 0))
}

const NOT_FOR_PICTURES = [GL.UNSIGNED_INT_5_9_9_9_REV, GL.UNSIGNED_INT_24_8]

function unpackPicture(
  gl: State,
  format: PixelFormat,
  { size, isVolume, type }: Transfer,
  picture: SourcePixels,
): Unpacked {
  const { kind, bits } = format.storage
  const isPlain = kind === 'unorm' || kind === 'float' || (kind === 'uint' && bits[0] === 8)
  if (
    !isPlain ||
    NOT_FOR_PICTURES.includes(type) ||
    (type === GL.UNSIGNED_INT_2_10_10_10_REV && bits[0] !== 10)
  )
    invalidValue('a picture cannot be given this format and type')
  const [width, height, depth] = size
  const { skipPixels, skipRows, skipImages, imageHeight } = gl.unpack
  const imageRows = (isVolume && imageHeight) || height
  const firstRow = skipRows + (isVolume ? skipImages * imageRows : 0)
  if (skipPixels + width > picture.width || firstRow + (depth - 1) * imageRows + height > picture.height)
    invalidOperation('the rectangle does not lie within the picture')
  if (isVolume && depth < 1) invalidValue('the depth must be at least 1')

  const channels = CHANNELS.get(format.base)!
  const whole = picture.encoding
  const encoding = {
    ...whole,
    kind: kind === 'uint' ? kind : whole.kind,
    bits: channels.map((channel) => whole.bits[channel]),
    shifts: channels.map((channel) => whole.shifts[channel]),
  }
  // Rows are skipped after the picture is flipped, so they then count from its end.
  const stride = picture.width * whole.bytes
  const rowStep = picture.flips ? -stride : stride
  const start = (picture.flips ? picture.height - 1 - firstRow : firstRow) * stride + skipPixels * whole.bytes
  const rows = { start, rowBytes: width * whole.bytes, rowStep, imageStep: rowStep * imageRows, end: 0 }
  return { bytes: tighten(picture.bytes, rows, size), encoding, flips: false }
}

export function writeTexels(image: Image, [x, y, z]: number[], size: number[], texels: Unpacked): void {
  if (size.includes(0)) return
  const { store, level, layer } = image.slice!
  const corner = [x, y, layer + z]
  makeRoom(store.context)
  upload(
    store,
    level,
    [corner, size],
    texels.bytes,
    texels.flips ? 'top-first' : 'bottom-first',
    texels.encoding,
  )
  if (image.format.stencilBits) writeStencil(image, corner, size, texels)
}

function writeStencil(
  { slice }: Image,
  [left, bottom, first]: number[],
  [width, height, depth]: number[],
  texels: Unpacked,
): void {
  const { bytes, encoding, flips } = texels
  const level = slice!.store.levels[slice!.level]
  const { ints } = slice!.store.context.heap
  // It is the lowest byte of a pixel's last word.
  let from = encoding.bytes - 4
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) {
      const row =
        (addressOf(level, left, bottom + (flips ? height - 1 - y : y), first + z) + level.steps[3]) >> 2
      for (let x = 0; x < width; x++, from += encoding.bytes) ints[row + x] = bytes[from]
    }
  }
}
