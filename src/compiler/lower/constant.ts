import { isConstant } from '../../ir/builder.ts'
import type { Expression } from '../check/tree.ts'
import { createContext, createUnit, type Unit } from './context.ts'
import { evaluate } from './expressions.ts'
import { emptyPlan } from './plan.ts'
import { fromBits, scalarsOf } from './values.ts'

let scratch: Unit | undefined

/**
 * The flat value of a constant expression, in the convention of `Constant.values`.
 * It is lowered like any other and folded by the builder, so it has the bits that it would have at run time.
 */
export function evaluateConstant(expression: Expression): number[] | undefined {
  if (expression.kind === 'constant') return expression.values
  scratch ??= createUnit('compute', new Map(), emptyPlan(), false)
  scratch.work = 0
  const context = createContext(scratch)
  context.b.position = expression.at
  const values = evaluate(context, expression)
  if (!values.every(isConstant)) return undefined
  return scalarsOf(expression.type).map((scalar, i) => fromBits(values[i].imm, scalar))
}
