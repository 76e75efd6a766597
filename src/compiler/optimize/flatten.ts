// Decides when a branch costs more than running both of its sides and selecting.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { costOf } from './cost.ts'

/** A divergent branch tests masks, and passes its values through memory. A uniform one is nearly free. */
const DIVERGENT_BRANCH_COST = 40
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
