// Copies a rectangle of texels to another size, or mirrors it.
import type { Inst } from '../../ir/ir.ts'
import { clamp, nearestInt } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Format } from './format.ts'
import { mix } from './mix.ts'
import type { Paint } from './paint.ts'
import { gather } from './quads.ts'

type Texels = Pick<Format, 'words' | 'pack' | 'unpack'>

interface Stretch extends Paint {
  from: Texels
  to: Texels
  isLinear: boolean
}

/**
 * Its arguments are the source's address and stride, and the address of three floats for each axis: where in the source
 * the first texel's centre falls, how far each next one moves that, and the source's last index.
 */
export const paintStretch = (from: Texels, to: Texels, isLinear: boolean): Stretch => ({
  texels: stretchedTexels,
  from,
  to,
  isLinear,
})

function stretchedTexels(
  this: Stretch,
  b: KernelBuilder,
  x: Inst,
  y: Inst,
  [address, stride, mapping]: Inst[],
): Inst[] {
  const { from, to, isLinear } = this
  const [across, up] = [b.iadd(x, b.laneIndex), y].map((index, axis) => {
    const [start, step, last] = [0, 4, 8].map((offset) => b.load(mapping, axis * 12 + offset))
    const position = b.fsub(b.fadd(start, b.fmul(b.itof(index), step)), isLinear ? 0.5 : 0)
    const floor = b.ffloor(position)
    const [low, high] = [floor, b.fadd(floor, 1)].map((at) => nearestInt(b, clamp(b, at, 0, last)))
    return { low, high, weight: b.fsub(position, floor) }
  })
  const wordsAt = (column: Inst, row: Inst): Inst[] =>
    gather(b, from.words, b.iadd(b.iadd(address, b.imul(row, stride)), b.imul(column, 4 * from.words)))
  if (!isLinear) {
    const words = wordsAt(across.low, up.low)
    return from === to ? words : to.pack(b, from.unpack(b, words))
  }
  const line = (row: Inst): Inst[] =>
    mix(b, from.unpack(b, wordsAt(across.low, row)), from.unpack(b, wordsAt(across.high, row)), across.weight)
  return to.pack(b, mix(b, line(up.low), line(up.high), up.weight))
}
