import { isConstant } from '../../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { isMask } from '../../optimize/ranges.ts'
import type { Emitter } from '../emitter.ts'
import { dot, isZero } from '../operators.ts'

/** How many instructions back a weight is followed. */
const REACH = 5

/** Gives exactly `x` at 0 and `y` at 1. A weight made of `step`s selects, so that a branch may skip the other. */
export function mix(b: Emitter, x: Inst, y: Inst, a: Inst): Inst {
  const mask = maskOf(b, a, REACH)
  if (mask) return b.select(mask, y, x)
  if (isConstant(x) && isConstant(y) && !isZero(x) && !isConstant(a)) {
    // The shorter form reaches `y` exactly only for some constants.
    const span = b.fsub(y, x)
    const isExact = Math.fround(bitsToFloat(x.imm) + bitsToFloat(span.imm)) === bitsToFloat(y.imm)
    if (isExact) return b.fadd(x, b.fmul(span, a))
  }
  return dot(b, [x, y], [b.fsub(1, a), a])
}

const isOne = (value: Inst): boolean => isConstant(value) && bitsToFloat(value.imm) === 1

/** Where the weight is 1, if it is 0 everywhere else. */
function maskOf(b: Emitter, { op, args }: Inst, reach: number): Inst | undefined {
  if (args.length !== 2) return undefined
  const [first, second] = args
  if (op === Op.And) return isOne(second) && isMask(first) ? first : undefined
  if (op === Op.AndNot) return isOne(first) && isMask(second) ? b.not(second) : undefined
  const combines = op === Op.FMul || op === Op.FMin || op === Op.FMax
  if (reach === 0 || !(combines || (op === Op.FSub && isOne(first)))) return undefined
  const right = maskOf(b, second, reach - 1)
  if (!right || !combines) return right && b.not(right)
  const left = maskOf(b, first, reach - 1)
  return left && (op === Op.FMax ? b.or(left, right) : b.and(left, right))
}
