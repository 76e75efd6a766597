// The linear filter for formats of plain bytes, in fixed point. Most sampling ends up here.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import { followsAnAxis } from './axes.ts'
import type { Lookup } from './filter.ts'
import { BIASED_ORIGIN, field, FIXED_BIAS, FIXED_POINT, STEPS, texelAddress } from './levels.ts'
import { mix } from './mix.ts'
import { alternateBytes, gather, rowsOfLanes, transpose } from './quads.ts'

/** What the four weights add up to. Each must fit a signed half of a word. */
const WHOLE = 1 << 14

/** `position` is in texels. Weights have eight bits along each axis, as on a GPU. */
export function filterBytes(b: KernelBuilder, lookup: Lookup, record: Inst, position: Inst[]): Inst[] {
  const { format, slice, isPlainImage, coordinates } = lookup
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

  const stride = field(b, record, STEPS + 1)
  const finish = (sums: Inst[], whole: number): Inst[] =>
    format.spread(
      b,
      sums.map((sum) => b.fmul(sum, 1 / 255 / whole)),
    )
  const blend = (): Inst[] => {
    const square = (address: Inst): Inst[] => weigh(b, address, stride, squareWeights(b, across, up))
    const front = square(first)
    if (!deep) return finish(front, WHOLE)
    const back = square(b.iadd(first, field(b, record, STEPS + 2)))
    return finish(mix(b, front, back, b.fmul(b.itof(deep), 1 / 256)), WHOLE)
  }
  if (deep || !isPlainImage || !coordinates.some(followsAnAxis)) return blend()

  // An image read at its own size needs one texel a pixel, and a blur along an axis two. All give the same bits.
  const results = [0, 1, 2, 3].map(() => b.add(Op.Var))
  const give = (channels: Inst[]): void => channels.forEach((channel, i) => b.set(results[i], channel))
  const [isAcross, isUp] = [across, up].map((weight) => b.emit(Op.Any, 1, weight))
  const line = (): Inst[] =>
    finish(weigh(b, first, b.select(isUp, stride, 4), [lineWeights(b, b.or(across, up))]), 256)
  b.if(
    b.and(isAcross, isUp),
    () => give(blend()),
    () =>
      b.if(
        b.or(isAcross, isUp),
        () => give(line()),
        () => give(format.unpack(b, [b.load(first)])),
      ),
  )
  return results.map((result) => b.get(result))
}

/** `256 - weight` in the lower half of the word, and `weight` in the upper. */
const lineWeights = (b: Builder, weight: Inst): Inst => b.iadd(b.imul(weight, 0xffff), 256)

/** Those of the left column of texels, and of the right. */
function squareWeights(b: Builder, across: Inst, up: Inst): Inst[] {
  const vertical = lineWeights(b, up)
  const right = b.ushr16(b.mul16(vertical, b.imul(across, 0x10001)), 2)
  return [b.isub(b.shl(vertical, 6), right), right]
}

/** Each word gets two channels of a texel, and then the same two of the next in its column. */
function loadColumns(b: KernelBuilder, address: Inst, step: Inst): Inst[] {
  if (b.kernel.abilities.wideLoads) {
    const rows = rowsOfLanes(b, address, step).map((lane) => lane.map((row) => b.emit(Op.LoadQuad, 0, row)))
    return transpose(
      b,
      rows.map(([low, high]) => b.add(Op.Interleave16, [low, high])),
    )
  }
  const [lows, highs] = [b.int(0), step].map((row) => gather(b, 2, address, 0, row))
  return lows.flatMap((low, i) => [b.lowHalves(low, highs[i]), b.highHalves(low, highs[i])])
}

/** Gives each byte's weighted sum as a float, over one or two columns of two texels that are `step` bytes apart. */
function weigh(b: KernelBuilder, address: Inst, step: Inst, weights: Inst[]): Inst[] {
  const words = loadColumns(b, address, step)
  return [0, 1, 2, 3].map((channel) => {
    const columns = weights.map((weight, column) =>
      b.dot16(alternateBytes(b, words[2 * column + (channel >> 1)], channel & 1), weight),
    )
    return b.itof(columns.reduce((left, right) => b.iadd(left, right)))
  })
}
