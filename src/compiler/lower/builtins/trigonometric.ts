// The polynomials are minimax fits for relative error.
import type { Inst } from '../../../ir/ir.ts'
import { polynomial } from '../../../ir/math.ts'
import * as Op from '../../../ir/opcodes.ts'
import type { Emitter } from '../emitter.ts'
import { withSignOf } from './exponential.ts'
import type { Componentwise } from './kinds.ts'

/** On 0 to 1, within 8e-7. */
const ARCTANGENT = [0.00810612617, -0.037796071, 0.0848403962, -0.135445475, 0.198978678, -0.333284916, 1]
/** On 0 to 1/2, within 2e-6. */
const ARCSINE = [0.0641084895, 0.0718994556, 0.16680128, 1]

const odd = (b: Emitter, x: Inst, coefficients: number[]): Inst =>
  b.fmul(x, polynomial(b, b.fmul(x, x), coefficients))

export const TRIGONOMETRIC: Record<string, Componentwise> = {
  radians: (b, [x]) => b.fmul(x, Math.PI / 180),
  degrees: (b, [x]) => b.fmul(x, 180 / Math.PI),
  sin: (b, [x]) => b.add(Op.Sin, [x]),
  cos: (b, [x]) => b.add(Op.Cos, [x]),
  tan: (b, [x]) => b.fdiv(b.add(Op.Sin, [x]), b.add(Op.Cos, [x])),
  asin: (b, [x]) => {
    const { angle, isFar } = smallArcsine(b, x)
    return withSignOf(b, b.select(isFar, b.fsub(Math.PI / 2, b.fadd(angle, angle)), angle), x)
  },
  acos: (b, [x]) => {
    const { angle, isFar } = smallArcsine(b, x)
    const positive = b.select(isFar, b.fadd(angle, angle), b.fsub(Math.PI / 2, angle))
    return reflect(b, positive, b.flt(x, 0), Math.PI)
  },
  atan: (b, [y, x]) => {
    const [rise, run] = [b.fabs(y), x ? b.fabs(x) : b.float(1)]
    // At the origin the quotient is NaN, and `fmax` gives its first argument.
    const quotient = b.fdiv(b.fmin(rise, run), b.fmax(rise, run))
    const slope = x ? b.fmax(0, quotient) : quotient
    const angle = reflect(b, odd(b, slope, ARCTANGENT), b.flt(run, rise), Math.PI / 2)
    return withSignOf(b, x ? reflect(b, angle, b.flt(x, 0), Math.PI) : angle, y)
  },
}

/** `whole - angle` where the mask is set, for an angle within `whole`. It is shorter than a select. */
const reflect = (b: Emitter, angle: Inst, mask: Inst, whole: number): Inst =>
  b.fabs(b.fsub(b.and(mask, b.float(whole)), angle))

/** The arcsine of |x| up to 1/2, and beyond that half of its arccosine. Past 1, |x| counts as 1. */
function smallArcsine(b: Emitter, x: Inst): { angle: Inst; isFar: Inst } {
  const size = b.fabs(x)
  const far = b.fsqrt(b.fmax(b.fsub(0.5, b.fmul(size, 0.5)), 0))
  return { angle: odd(b, b.fmin(size, far), ARCSINE), isFar: b.flt(0.5, size) }
}
