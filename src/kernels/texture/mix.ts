import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'

/** Blends channel by channel. A weight of 0 gives `from` exactly, if both are finite. */
export const mix = (b: Builder, from: Inst[], to: Inst[], weight: Inst): Inst[] =>
  from.map((x, i) => (x === to[i] ? x : b.fadd(x, b.fmul(b.fsub(to[i], x), weight))))
