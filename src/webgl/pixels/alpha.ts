// Multiplies colours by their alpha, and divides it out.
import type { Encoding } from '../../kernels/texture/upload.ts'

/** Gives a copy of RGBA bytes. */
function scaleColors(bytes: Uint8Array, scaleFor: (alpha: number) => number): Uint8Array {
  const pixels = new Uint8ClampedArray(bytes)
  for (let at = 0; at < pixels.length; at += 4) {
    if (pixels[at + 3] === 255) continue
    const scale = scaleFor(pixels[at + 3])
    pixels[at] *= scale
    pixels[at + 1] *= scale
    pixels[at + 2] *= scale
  }
  return new Uint8Array(pixels.buffer)
}

/** Gives a copy of RGBA bytes, from which `premultiply` makes the same bytes again. */
export function unpremultiplyBytes(bytes: Uint8Array): Uint8Array {
  return scaleColors(bytes, (alpha) => (alpha ? 255 / alpha : 0))
}

export interface Texels {
  bytes: Uint8Array
  encoding: Encoding
}

/** For data whose last channel is alpha. All but RGBA bytes become floats, which the upload then rounds. */
export function premultiply({ bytes, encoding }: Texels): Texels {
  const { kind, bits } = encoding
  if (kind === 'unorm' && `${bits}` === '8,8,8,8')
    return { bytes: scaleColors(bytes, (alpha) => alpha / 255), encoding }
  if (kind !== 'unorm' && kind !== 'float') return { bytes, encoding }
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const last = bits.length - 1
  const floats = new Float32Array((bytes.length / encoding.bytes) * bits.length)
  for (let from = 0, to = 0; from < bytes.length; from += encoding.bytes, to += bits.length) {
    const alpha = (floats[to + last] = readChannel(view, from, encoding, last))
    for (let i = 0; i < last; i++) floats[to + i] = readChannel(view, from, encoding, i) * alpha
  }
  return {
    bytes: new Uint8Array(floats.buffer),
    encoding: {
      kind: 'float',
      bits: bits.map(() => 32),
      shifts: bits.map((_, i) => 32 * i),
      bytes: 4 * bits.length,
    },
  }
}

function readChannel(
  view: DataView,
  pixel: number,
  { kind, bits, shifts, bytes }: Encoding,
  channel: number,
): number {
  const [width, shift] = [bits[channel], shifts[channel]]
  if (kind === 'float')
    return width === 32
      ? view.getFloat32(pixel + shift / 8, true)
      : fromHalf(view.getUint16(pixel + shift / 8, true))
  const word = bytes === 2 ? view.getUint16(pixel, true) : view.getUint32(pixel, true)
  return ((word >>> shift) & (2 ** width - 1)) / (2 ** width - 1)
}

function fromHalf(half: number): number {
  const [exponent, mantissa] = [(half >> 10) & 31, half & 1023]
  const size =
    exponent === 31
      ? mantissa
        ? NaN
        : Infinity
      : exponent
        ? (1024 + mantissa) * 2 ** (exponent - 25)
        : mantissa * 2 ** -24
  return half & 0x8000 ? -size : size
}
