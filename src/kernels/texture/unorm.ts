import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'

/** Added to a float from 0 to 2^16, it leaves the nearest integer in the low bits, and none other below bit 24. */
const LOW_BITS = 0x800000
/** Shifting drops a rounder's own bits. The first channel has no shift, so the third's rounder cancels its 0x4b000000. */
const ROUNDERS = [LOW_BITS, LOW_BITS, 0x80b500, LOW_BITS]

/** Rounds four channels to a byte each, the first lowest. */
export function packUnorm8(b: Builder, channels: Inst[]): Inst {
  return channels
    .map((channel, i) => b.shl(b.fadd(b.fmul(clamp(b, channel, 0, 1), 255), ROUNDERS[i]), 8 * i))
    .reduceRight((word, byte) => b.iadd(word, byte))
}
