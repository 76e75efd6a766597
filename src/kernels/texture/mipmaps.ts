import type { Inst } from '../../ir/ir.ts'
import type { KernelBuilder } from '../builder.ts'
import { isInteger } from './fields.ts'
import { filterLinear, filterNearest } from './filter.ts'
import type { TextureFormat } from './formats.ts'
import { field, FLOAT_SIZES, RECORD_BYTES } from './levels.ts'
import type { Paint } from './paint.ts'
import { CLAMPED } from './sampler.ts'

interface Mipmap extends Paint {
  format: TextureFormat
  axes: number
}

/**
 * Each texel is a linear look-up at its own centre, which for even sizes is the mean of the texels that it covers.
 * Its arguments are the record of the level before, and the slice.
 */
export const paintMipmap = (format: TextureFormat, axes: number): Mipmap => ({
  texels: shrunkTexels,
  format,
  axes,
})

function shrunkTexels(this: Mipmap, b: KernelBuilder, x: Inst, y: Inst, [record, slice]: Inst[]): Inst[] {
  const { format, axes } = this
  const own = b.iadd(record, RECORD_BYTES)
  const coordinates = [b.iadd(x, b.laneIndex), y, slice]
    .slice(0, axes)
    .map((index, axis) => b.fdiv(b.fadd(b.itof(index), 0.5), field(b, own, FLOAT_SIZES + axis)))
  const lookup = { format, wrap: CLAMPED, coordinates, offsets: coordinates.map(() => b.int(0)), slice }
  return format.pack(b, (isInteger(format.kind) ? filterNearest : filterLinear)(b, lookup, record))
}
