// The forms that `min`, `max` and `clamp` have in the IR.
import { isConstant } from '../../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'

/** Holds if, in every lane, the first of each pair is below the second. */
export type Condition = [Inst, Inst][]

export const isNumber = (inst: Inst, value: number): boolean =>
  isConstant(inst) && bitsToFloat(inst.imm) === value

export const isExtreme = ({ op }: Inst): boolean => op === Op.FMin || op === Op.FMax

/** The value that every number beats in an `FMin` or an `FMax`. */
export const identityOf = (op: number): number => (op === Op.FMin ? Infinity : -Infinity)

export const isIdentity = (value: Inst, op: number): boolean => isNumber(value, identityOf(op))

/** Whether it is the term by which `extremes.ts` passes NaN on: the identity, unless all other terms are NaN. */
export const isNaNTerm = (inst: Inst): boolean =>
  isExtreme(inst) && isNumber(inst.args[1], -identityOf(inst.op))

/** The pair of a `Condition` in which one value beats another. */
export const beats = (op: number, winner: Inst, loser: Inst): [Inst, Inst] =>
  op === Op.FMin ? [winner, loser] : [loser, winner]

/** Of `max(x, 0.0)`, gives `x`. */
export const flooredOf = ({ op, args }: Inst): Inst | undefined =>
  op === Op.FMax && args.some((arg) => isNumber(arg, 0)) ? args.find((arg) => !isConstant(arg)) : undefined

/** Of `clamp(x, 0.0, 1.0)`, gives `x`. */
export const clampedOf = ({ op, args }: Inst): Inst | undefined =>
  op === Op.FMin && isNumber(args[1], 1) ? flooredOf(args[0]) : undefined
