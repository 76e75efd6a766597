// The linear filter for formats of plain bytes, in fixed point. Most sampling ends up here.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../kernels.ts'
import type { Lookup } from './filter.ts'
import { BIASED_ORIGIN, field, FIXED_BIAS, FIXED_POINT, STEPS, texelAddress } from './levels.ts'
import { mix } from './mix.ts'
import { rowsOfLanes, transpose } from './quads.ts'

/** What the four weights add up to. Each must fit a signed half of a word. */
const WHOLE = 1 << 14

/** `position` is in texels. Weights have eight bits along each axis, as on a GPU. */
export function filterBytes(b: KernelBuilder, lookup: Lookup, record: Inst, position: Inst[]): Inst[] {
  const { format, slice, mayAlign } = lookup
  const fixed = position.map((x) => b.fadd(x, FIXED_POINT))
  const [column, row, depth] = fixed.map((x) => b.ushr(x, 8))
  const [across, up, deep] = fixed.map((x) => b.and(x, 255))
  const first = texelAddress(
    b,
    1,
    record,
    [column, row, depth ? b.isub(depth, FIXED_BIAS) : slice],
    BIASED_ORIGIN,
  )

  const blend = (): Inst[] => {
    const weights = weightsOf(b, across, up)
    const square = (address: Inst): Inst[] => blendSquare(b, address, field(b, record, STEPS + 1), weights)
    let sums = square(first)
    if (deep)
      sums = mix(b, sums, square(b.iadd(first, field(b, record, STEPS + 2))), b.fmul(b.itof(deep), 1 / 256))
    return format.spread(
      b,
      sums.map((sum) => b.fmul(sum, 1 / 255 / WHOLE)),
    )
  }
  if (deep || !mayAlign) return blend()

  // An image that is read at its own size needs one texel a pixel. Both ways give the same bits.
  const results = [0, 1, 2, 3].map(() => b.variable())
  const give = (channels: Inst[]): void => channels.forEach((channel, i) => b.set(results[i], channel))
  b.if(
    b.add(Op.Any, [b.or(across, up)]),
    () => give(blend()),
    () => give(format.unpack(b, [b.load(first)])),
  )
  return results.map((result) => b.get(result))
}

/** The weights of the left texels and of the right ones, each with the lower texel's in its lower half. */
function weightsOf(b: Builder, across: Inst, up: Inst): Inst[] {
  const vertical = b.iadd(b.shl(up, 16), b.isub(256, up))
  const right = b.ushr16(b.mul16(vertical, b.or(across, b.shl(across, 16))), 2)
  return [b.isub(b.shl(vertical, 6), right), right]
}

/** Gives each byte's weighted sum as a float. */
function blendSquare(b: Builder, address: Inst, stride: Inst, [left, right]: Inst[]): Inst[] {
  // Each word gets two channels of a texel, and then the same two of the texel above it.
  const columns = transpose(
    b,
    rowsOfLanes(b, address, stride).map((rows) =>
      b.add(
        Op.Interleave16,
        rows.map((row) => b.emit(Op.LoadQuad, 0, row)),
      ),
    ),
  )
  return [0, 1, 2, 3].map((channel) => {
    const weigh = (words: Inst, weights: Inst): Inst =>
      b.dot16(channel & 1 ? b.ushr16(words, 8) : b.and(words, 0xff00ff), weights)
    return b.itof(b.iadd(weigh(columns[channel >> 1], left), weigh(columns[2 + (channel >> 1)], right)))
  })
}
