// Atomic updates. Few apps need them, so they join both engines when first used.
import type { Builder, Value } from '../../ir/builder.ts'
import { ATOMICS, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { registers } from '../../ir/primitives.ts'
import { laneOps, view } from './interpreter-ops.ts'
import { addedOps, emitByLane } from './wasm-ops.ts'

export const COMPARE_EXCHANGE = 5

const ATOMIC_PREFIX = 0xfe
/** `i32.atomic.rmw` in the order of `ATOMICS`. */
const WASM_OPCODES = [0x1e, 0x2c, 0x33, 0x3a, 0x41, 0x48]

/** Applies entry `kind` of `ATOMICS`, one of the first six, lane after lane. Gives the old words. */
export function exchange(b: Builder, kind: number, address: Inst, value: Inst, comparand: Value = 0): Inst {
  addedOps[Op.Exchange] ??= (values, { imm, args: [at, operand, expected] }) =>
    emitByLane(values, imm === COMPARE_EXCHANGE ? [at, expected, operand] : [at, operand], [
      ATOMIC_PREFIX,
      WASM_OPCODES[imm],
      2,
      0,
    ])
  laneOps[Op.Exchange] ??= (i, n, d, at, operand, expected, imm) => {
    const [words, lanes] = [new Int32Array(view.buffer), registers.i]
    const name = ATOMICS[imm] as 'add' | 'compareExchange'
    const first = imm === COMPARE_EXCHANGE ? expected : operand
    for (; i < n; i++)
      lanes[d | i] = Atomics[name](words, lanes[at | i] >> 2, lanes[first | i], lanes[operand | i])
  }
  return b.emit(Op.Exchange, kind, address, value, comparand)
}
