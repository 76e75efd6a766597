// Samples a plain image, with the bytes of a texture with default options. It shares little code with the samplers of
// textures, so that an app that only calls `render` stays small.
import { FETCH, GATHER, QUERY_LOD, SIZE, type Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Sampler } from '../shader/expand.ts'
import { FIXED_BIAS, FIXED_POINT } from './levels.ts'

/** The descriptor is the width and the height, and the pixels follow it. */
export const PIXELS = 8

export const plainSampler: Sampler = { build: sample }

function sample(b: KernelBuilder, descriptor: Inst, _type: string, mode: number, args: Inst[]): Inst[] {
  const size = [0, 4].map((offset) => b.load(descriptor, offset))
  const [, , , , , lod, ...offsets] = args
  const hasLevel = b.ieq(lod, 0)
  const toFloats = (sums: Inst[], whole = 1): Inst[] =>
    sums.map((sum) => b.fmul(b.itof(sum), 1 / 255 / whole))
  /** The four bytes of the texel at a column and a row from the bottom, or of the nearest one. */
  const bytesAt = (place: Inst[]): Inst[] => {
    const [x, y] = place.map((index, axis) => b.imax(b.imin(index, b.isub(size[axis], 1)), 0))
    const index = b.iadd(b.imul(b.iadd(size[1], b.not(y)), size[0]), x)
    const word = b.load(b.iadd(descriptor, b.shl(index, 2)), PIXELS)
    return [0, 8, 16, 24].map((shift) => b.and(b.ushr(word, shift), 255))
  }

  if (mode === SIZE) return [...size, b.int(1)].map((side) => b.and(side, hasLevel)).concat(b.int(1))
  if (mode === QUERY_LOD) throw new TypeError('`textureQueryLod` needs a texture from `createTexture`.')
  if (mode === FETCH) {
    const place = size.map((_, axis) => b.iadd(args[axis], offsets[axis]))
    const inside = place.reduce((mask, index, axis) => b.and(mask, b.ult(index, size[axis])), hasLevel)
    return toFloats(bytesAt(place)).map((channel) => b.and(channel, inside))
  }

  // Weights are rounded by where the position is clamped, so that must be as in `filterLinear`.
  const fixed = size.map((side, axis) => {
    const [texels, offset] = [side, offsets[axis]].map((value) => b.itof(value))
    const coordinate = b.fadd(args[axis], b.fdiv(offset, texels))
    return b.fadd(clamp(b, b.fmul(coordinate, texels), 0.5, b.fsub(texels, 0.5)), FIXED_POINT)
  })
  // The lower left one of the four texels around the position. A gather finds it without rounding.
  const [column, row] = fixed.map((x, axis) =>
    mode === GATHER
      ? b.iadd(b.ftoi(b.ffloor(b.fsub(b.fmul(args[axis], b.itof(size[axis])), 0.5))), offsets[axis])
      : b.isub(b.ushr(x, 8), FIXED_BIAS),
  )
  const corner = (right: number, up: number): Inst[] => bytesAt([b.iadd(column, right), b.iadd(row, up)])
  if (mode === GATHER)
    return toFloats(
      [corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)].map((bytes) => bytes[lod.imm & 3]),
    )

  // The weights are those of filter-bytes.ts, and add up to 2^14.
  const [across, up] = fixed.map((x) => b.and(x, 255))
  let sums = [0, 0, 0, 0].map((zero) => b.int(zero))
  for (const [above, rowWeight] of [b.isub(256, up), up].entries()) {
    const rightWeight = b.ushr(b.imul(rowWeight, across), 2)
    for (const [right, weight] of [b.isub(b.shl(rowWeight, 6), rightWeight), rightWeight].entries())
      sums = corner(right, above).map((byte, channel) => b.iadd(sums[channel], b.imul(byte, weight)))
  }
  return toFloats(sums, 2 ** 14)
}
