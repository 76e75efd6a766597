// The usual blends into a surface of bytes, in fixed point and two channels to a word. They keep eight bits below a level,
// so a result is that of floats unless it lies within 0.02 of half a level.
import type { Builder, Value } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { alternateBytes } from '../texture/quads.ts'

/** Added to floats up to 2^16, these leave integers in the low bits. Shifted up, the second cancels the first's own bits. */
const ROUNDERS = [0x800000, 0x80b500]
const HALF_LEVEL = 128

/** For each channel, the source's term and what the old value is multiplied by. All are from 0 to 1. */
export interface Terms {
  incoming: Value[]
  /** Left out, all are 1. */
  weights: Value[] | undefined
}

/** Gives the word of the sums. */
export function blendBytes(b: Builder, { incoming, weights }: Terms, old: Inst): Inst {
  const [even, odd] = [0, 1].map((first) => {
    const pairOf = (channels: Value[], scale: number, bias: number): Inst => {
      const [low, high] = ROUNDERS.map((rounder, i) =>
        b.fadd(b.fmul(channels[first + 2 * i], scale), rounder + bias),
      )
      return b.iadd(low, b.shl(high, 16))
    }
    const bytes = alternateBytes(b, old, first)
    const weight = weights && pairOf(weights, 0xffff, 0)
    // A product has 16 bits, so the weight comes a byte at a time.
    const times = (byte: number): Inst => b.mul16(bytes, alternateBytes(b, weight!, byte))
    const kept = weight ? b.iadd(times(1), b.ushr16(times(0), 8)) : b.shl(bytes, 8)
    return b.addClamped16(kept, pairOf(incoming, 0xff00, HALF_LEVEL))
  })
  return b.or(b.ushr16(even, 8), b.and(odd, 0xff00ff00))
}
