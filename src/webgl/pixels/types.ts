// How each type of data holds a pixel.
import { shiftsOf } from '../../kernels/texture/formats.ts'
import type { Encoding } from '../../kernels/texture/upload.ts'
import { arrayKindOf } from '../../runtime/core/arrays.ts'
import { GL } from '../constants.ts'
import { invalidOperation } from '../errors.ts'
import { CHANNELS, type PixelFormat } from './formats.ts'

export interface PixelType {
  /** The kind of array that holds it, without `Array`. */
  array: string
  /** Those of one channel, or of a whole pixel if it is packed. */
  bytes: number
  kind: 'unorm' | 'snorm' | 'float'
  /** Where the channels lie, if they share an element. */
  packed?: Pick<Encoding, 'bits' | 'shifts'>
}

const plain = (array: string, bytes: number, kind: PixelType['kind']): PixelType => ({ array, bytes, kind })
const packed = (
  bytes: number,
  kind: PixelType['kind'],
  bits: number[],
  shifts = shiftsOf(bits),
): PixelType => ({
  ...plain(`Uint${bytes * 8}`, bytes, kind),
  packed: { bits, shifts },
})

export const PIXEL_TYPES = new Map([
  [GL.UNSIGNED_BYTE, plain('Uint8', 1, 'unorm')],
  [GL.BYTE, plain('Int8', 1, 'snorm')],
  [GL.UNSIGNED_SHORT, plain('Uint16', 2, 'unorm')],
  [GL.SHORT, plain('Int16', 2, 'snorm')],
  [GL.UNSIGNED_INT, plain('Uint32', 4, 'unorm')],
  [GL.INT, plain('Int32', 4, 'snorm')],
  [GL.HALF_FLOAT, plain('Uint16', 2, 'float')],
  [GL.HALF_FLOAT_OES, plain('Uint16', 2, 'float')],
  [GL.FLOAT, plain('Float32', 4, 'float')],
  [GL.UNSIGNED_SHORT_5_6_5, packed(2, 'unorm', [5, 6, 5], [11, 5, 0])],
  [GL.UNSIGNED_SHORT_4_4_4_4, packed(2, 'unorm', [4, 4, 4, 4], [12, 8, 4, 0])],
  [GL.UNSIGNED_SHORT_5_5_5_1, packed(2, 'unorm', [5, 5, 5, 1], [11, 6, 1, 0])],
  [GL.UNSIGNED_INT_2_10_10_10_REV, packed(4, 'unorm', [10, 10, 10, 2])],
  [GL.UNSIGNED_INT_10F_11F_11F_REV, packed(4, 'float', [11, 11, 10])],
  [GL.UNSIGNED_INT_5_9_9_9_REV, packed(4, 'float', [9, 9, 9])],
  [GL.UNSIGNED_INT_24_8, packed(4, 'unorm', [24], [8])],
  // No kind of array holds this one.
  [GL.FLOAT_32_UNSIGNED_INT_24_8_REV, packed(8, 'float', [32])],
])

/** How data of that type holds the pixels of an image. */
export function encodingOf({ base, scalar, storage }: PixelFormat, type: number): Encoding {
  const { bytes, kind, packed: fields } = PIXEL_TYPES.get(type)!
  const own = scalar === 'f' ? kind : storage.kind
  if (fields) return { kind: own, ...fields, bytes }
  const bits = CHANNELS.get(base)!.map(() => bytes * 8)
  return { kind: own, bits, shifts: shiftsOf(bits), bytes: bytes * bits.length }
}

export function checkArrayKind(view: ArrayBufferView, type: number): void {
  const wanted = `${PIXEL_TYPES.get(type)!.array}Array`
  const kind = arrayKindOf(view).replace('Clamped', '')
  if (kind !== wanted) invalidOperation(`the type needs a ${wanted}, not a ${kind || 'DataView'}`)
}

export const elementBytesOf = (view: ArrayBufferView): number => (view as Uint8Array).BYTES_PER_ELEMENT ?? 1
