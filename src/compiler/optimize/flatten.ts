// Decides when a branch costs more than running both of its sides and selecting.
import { isConstant } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** A divergent branch tests and updates masks and may be mispredicted. A uniform one is nearly free. */
const DIVERGENT_BRANCH_COST = 14
const UNIFORM_BRANCH_COST = 1

export function isWorthFlattening({ args: [condition], body, orElse }: Inst): boolean {
  let allowance = condition.shape ? DIVERGENT_BRANCH_COST : UNIFORM_BRANCH_COST
  for (const arm of [body!, orElse!]) {
    for (const inst of arm) {
      if (!Op.isPure(inst.op)) return false
      if ((allowance -= costOf(inst)) < 0) return false
    }
  }
  return true
}

/** In simple machine instructions. Uniform work is free, as a kernel does it once. */
function costOf({ op, args, shape }: Inst): number {
  if (op === Op.Texture) return Infinity
  if (!shape) return 0
  switch (op) {
    case Op.Sin:
    case Op.Cos:
    case Op.Exp2:
    case Op.Log2:
    case Op.IDiv:
    case Op.UDiv:
      return 20
    case Op.Lookup:
    case Op.FToU:
    case Op.UToF:
      return 8
    case Op.FDiv:
    case Op.FSqrt:
    case Op.FToI:
    case Op.UMulHigh:
      return 4
    case Op.Shl:
    case Op.IShr:
    case Op.UShr:
      return isConstant(args[1]) ? 1 : 8
    case Op.Select:
      return 2
    default:
      return 1
  }
}
