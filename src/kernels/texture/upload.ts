// Converts the texels of a user's array to a texture's format.
import type { Inst } from '../../ir/ir.ts'
import type { KernelBuilder } from '../builder.ts'
import { decodeField, decodeSharedExponent, type Kind } from './fields.ts'
import type { TextureFormat } from './formats.ts'
import type { Paint } from './paint.ts'
import { gather } from './quads.ts'

/** How an array holds a texel. */
export interface Encoding {
  kind: Kind
  bits: number[]
  /** Where each channel starts. */
  shifts: number[]
  bytes: number
}

interface Upload extends Paint {
  encoding: Encoding
  target: TextureFormat
}

/** Its arguments are the address and the stride of the array's rows. */
export const paintUpload = (encoding: Encoding, target: TextureFormat): Upload => ({
  texels: uploadedTexels,
  encoding,
  target,
})

function uploadedTexels(this: Upload, b: KernelBuilder, x: Inst, y: Inst, [source, stride]: Inst[]): Inst[] {
  const { encoding, target } = this
  const address = b.iadd(b.iadd(source, b.imul(y, stride)), b.imul(b.iadd(x, b.laneIndex), encoding.bytes))
  return target.pack(b, target.spread(b, decode(b, encoding, address)))
}

function decode(b: KernelBuilder, { kind, bits, shifts, bytes }: Encoding, address: Inst): Inst[] {
  const words = gather(b, bytes > 8 ? 4 : Math.ceil(bytes / 4), address)
  return bits[0] === 9
    ? decodeSharedExponent(b, words[0])
    : shifts.map((shift, i) => decodeField(b, kind, words[shift >> 5], shift & 31, bits[i]))
}
