// Packs pixels that were read with four channels into the form that their image has.
import { floatToBits } from '../../ir/ir.ts'
import type { Encoding } from '../../kernels/texture/upload.ts'
import type { PixelArray } from '../../runtime/texture/read.ts'

export function packPixels(values: PixelArray, { kind, bits, shifts, bytes }: Encoding): Uint8Array {
  const fieldOf = (value: number, width: number): number => {
    if (kind === 'float') return width === 32 ? floatToBits(value) : toHalf(value)
    // Bytes and integers are read as they are stored.
    return kind === 'unorm' && values instanceof Float32Array ? Math.round(value * (2 ** width - 1)) : value
  }
  const packed = new Uint8Array((values.length / 4) * bytes)
  for (let from = 0, to = 0; from < values.length; from += 4, to += bytes) {
    for (let channel = 0; channel < bits.length; channel++) {
      const [width, shift] = [bits[channel], shifts[channel]]
      let field = (fieldOf(values[from + channel], width) & (2 ** width - 1)) << (shift % 8)
      for (let at = to + (shift >> 3); field; field >>>= 8) packed[at++] |= field
    }
  }
  return packed
}

/** For a value that came from a half, and so needs no rounding. */
function toHalf(value: number): number {
  const word = floatToBits(value)
  const size = Math.abs(value)
  const magnitude =
    size < 2 ** -14
      ? size * 2 ** 24
      : size < Infinity
        ? ((word & 0x7fffffff) >> 13) - ((127 - 15) << 10)
        : size
          ? 0x7c00
          : 0x7e00
  return ((word >>> 16) & 0x8000) | magnitude
}
