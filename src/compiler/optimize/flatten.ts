// Decides when a branch costs more than running both of its sides and selecting.
import type { Inst } from '../../ir/ir.ts'
import { OPS } from '../../ir/ops.ts'
import { BUDGETS } from '../lower/budgets.ts'
import { isObservation } from '../lower/observer.ts'
import { costOf } from './cost.ts'

export function isWorthFlattening({ args: [condition], body, orElse }: Inst): boolean {
  let allowance = condition.shape ? BUDGETS.flattenDivergent : BUDGETS.flattenUniform
  for (const arm of [body!, orElse!]) {
    for (const inst of arm) {
      if (isObservation(inst)) continue
      if (!OPS[inst.op].isPure) return false
      if ((allowance -= costOf(inst)) < 0) return false
    }
  }
  return true
}
