// Atomic updates. Few apps need them, so they join both engines when first used.
import type { Builder, Value } from '../../ir/builder.ts'
import { ATOMICS, type Inst } from '../../ir/ir.ts'
import { lanes, lanewise } from '../../ir/lanes.ts'
import * as Op from '../../ir/opcodes.ts'
import { laneOps, view } from './interpreter-ops.ts'
import { addedOps, emitByLane } from './wasm-ops.ts'

export const COMPARE_EXCHANGE = 5

const ATOMIC_PREFIX = 0xfe
/** `i32.atomic.rmw` in the order of `ATOMICS`. */
const WASM_OPCODES = [0x1e, 0x2c, 0x33, 0x3a, 0x41, 0x48]

let words: Int32Array | undefined

/** Applies entry `kind` of `ATOMICS`, one of the first six, lane after lane. Gives the old words. */
export function exchange(b: Builder, kind: number, address: Inst, value: Inst, comparand: Value = 0): Inst {
  addedOps[Op.Exchange] ??= ({ imm, args: [at, operand, expected] }) =>
    emitByLane(
      imm === COMPARE_EXCHANGE ? [at, expected, operand] : [at, operand],
      ATOMIC_PREFIX,
      WASM_OPCODES[imm],
      2,
      0,
    )
  laneOps[Op.Exchange] ??= lanewise(lanes, ({ ints }, i, { a: at, b: operand, c: expected, imm }) => {
    if (words?.buffer !== view.buffer) words = new Int32Array(view.buffer)
    const name = ATOMICS[imm] as 'add' | 'compareExchange'
    const first = imm === COMPARE_EXCHANGE ? expected : operand
    ints[i] = Atomics[name](words, ints[(i + at) | 0] >> 2, ints[(i + first) | 0], ints[(i + operand) | 0])
  })
  return b.emit(Op.Exchange, kind, address, value, comparand)
}
