// Which instructions have bounds that follow from those of other values.
import { createInst, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { isMath } from '../../../ir/traits.ts'
import { maskOf, sidesOf } from '../branch.ts'
import { isMask } from '../ranges.ts'
import { clampedOf, isExtreme, isIdentity, isNaNTerm, isNumber } from './values.ts'

const ZERO = /* @__PURE__ */ createInst(Op.Const)

/** Gives those values. A select has its two sides, and a mix has four operands. */
export function operandsOf(inst: Inst): Inst[] | undefined {
  const { op, args } = inst
  if (isNaNTerm(inst)) {
    // One number among the terms is enough to make it the identity.
    let [term] = args
    while (term.op === Op.And && !maskOf(term)) term = term.args[0]
    return [term]
  }
  if (isExtreme(inst)) return args.filter((arg) => !isIdentity(arg, op))
  if (isMath(op) || OPS[op].types.startsWith('ff')) return mixOf(inst) ?? args
  if (op === Op.Or) return logarithmOf(args[0], args[1]) ?? logarithmOf(args[1], args[0])
  const mask = maskOf(inst)
  return mask && isMask(mask) ? sidesOf(inst, mask, ZERO) : undefined
}

/** Of `x * w + y * (1 - w)` and its like, with `w` from 0 to 1: `x`, its weight, `y` and its weight. */
function mixOf({ op, args }: Inst): Inst[] | undefined {
  if ((op !== Op.FAdd && op !== Op.FSub) || args.some((arg) => arg.op !== Op.FMul)) return undefined
  for (const [x, xWeight] of [args[0].args, args[0].args.toReversed()]) {
    for (const [y, yWeight] of [args[1].args, args[1].args.toReversed()])
      if (isRestOf(xWeight, yWeight) || isRestOf(yWeight, xWeight)) return [x, xWeight, y, yWeight]
  }
  return undefined
}

const isRestOf = ({ op, args }: Inst, weight: Inst): boolean =>
  op === Op.FSub && isNumber(args[0], 1) && args[1] === weight && !!clampedOf(weight)

/** `log2` makes NaN of a negative number with an `Or`. Its logarithm is infinite then, which is unsound in any case. */
function logarithmOf(value: Inst, { op, args }: Inst): Inst[] | undefined {
  const isIt = value.op === Op.Log2 && op === Op.FLt && args[0] === value.args[0] && isNumber(args[1], 0)
  return isIt ? [value] : undefined
}
