// Ops that take a quad apart, or load it in halves. Only textures and pipelines need them, so they join both engines when first used.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { lanes, lanewise } from '../../ir/lanes.ts'
import * as Op from '../../ir/opcodes.ts'
import { laneOps } from './interpreter-ops.ts'
import * as W from './wasm-binary.ts'
import * as code from './wasm-code.ts'
import { addedOps } from './wasm-ops.ts'
import { scalar } from './wasm-values.ts'

export function extract(b: Builder, lane: number, value: Inst): Inst {
  addedOps[Op.Extract] ??= ({ args, imm }) => scalar(args[0], imm)
  laneOps[Op.Extract] ??= lanewise(lanes, ({ ints }, i, { a, imm }) => (ints[i] = ints[(i + a) | imm]))
  return b.emit(Op.Extract, lane, value)
}

/** `op` is `LoadPairs` or `ReloadPairs`. */
export function loadPairs(b: Builder, op: number, low: Inst, high: Inst, offset = 0): Inst {
  addedOps[op] ??= ({ args, imm }) => {
    scalar(args[1])
    scalar(args[0])
    code.access(W.LOAD64_ZERO, imm)
    code.access(W.LOAD64_LANE, imm, 1)
  }
  laneOps[op] ??= laneOps[Op.LoadQuad]
  return b.emit(op, offset, low, high)
}
