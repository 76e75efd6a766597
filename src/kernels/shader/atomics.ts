// Writes that only some lanes may make, to memory that other threads share.
import { ATOMICS, COMPARE_EXCHANGE, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'

/** Stores know no mask, so the other lanes get 64 bytes of their thread's that nothing reads. */
export const orNowhere = (b: KernelBuilder, address: Inst, mask: Inst): Inst =>
  b.select(mask, address, b.iadd(b.scratch, b.reserve(64)))

/** Applies entry `kind` of `ATOMICS` in the lanes of `mask`, and gives them the old word. */
export function atomic(
  b: KernelBuilder,
  kind: number,
  address: Inst,
  mask: Inst,
  value: Inst,
  comparand: Inst,
): Inst {
  const target = orNowhere(b, address, mask)
  if (kind <= COMPARE_EXCHANGE) return b.emit(Op.Exchange, kind, target, value, comparand)

  // Wasm has no atomic minimum or maximum. Each lane offers its answer until nobody came in between.
  const old = b.variable(b.emit(Op.Reload, 0, target))
  b.region(Op.Loop, (loop) => {
    b.break(loop, b.not(b.and(mask, b.add(Op.Active))))
    const expected = b.get(old)
    const answer = b[ATOMICS[kind] as 'imin'](expected, value)
    const seen = b.emit(
      Op.Exchange,
      COMPARE_EXCHANGE,
      orNowhere(b, target, b.add(Op.Active)),
      answer,
      expected,
    )
    b.set(old, seen)
    b.break(loop, b.ieq(seen, expected))
  })
  return b.get(old)
}
