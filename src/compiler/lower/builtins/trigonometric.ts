// The polynomials are minimax fits for relative error.
import type { Inst } from '../../../ir/ir.ts'
import { polynomial, ROUNDER } from '../../../ir/math.ts'
import * as Op from '../../../ir/opcodes.ts'
import type { Emitter } from '../emitter.ts'
import { withSignOf } from './exponential.ts'
import type { Componentwise } from './kinds.ts'

/** On 0 to 1, within 8e-7. */
const ARCTANGENT = [0.00810612617, -0.037796071, 0.0848403962, -0.135445475, 0.198978678, -0.333284916, 1]
/** On 0 to 1/2, within 2e-6. */
const ARCSINE = [0.0641084895, 0.0718994556, 0.16680128, 1]

/** Most of pi/2, in parts so short that their products with a count of quarter turns are exact. */
const QUARTER_TURN = [201 / 2 ** 7, 2029 / 2 ** 22, 1297 / 2 ** 34]
const QUARTER_TURN_REST = QUARTER_TURN.reduce((rest, part) => rest - part, Math.PI / 2)
const SMALLEST_FLOAT = 2 ** -149

const odd = (b: Emitter, x: Inst, coefficients: number[]): Inst =>
  b.fmul(x, polynomial(b, b.fmul(x, x), coefficients))

export const TRIGONOMETRIC: Record<string, Componentwise> = {
  radians: (b, [x]) => b.fmul(x, Math.PI / 180),
  degrees: (b, [x]) => b.fmul(x, 180 / Math.PI),
  sin: (b, [x]) => b.add(Op.Sin, [x]),
  cos: (b, [x]) => b.add(Op.Cos, [x]),
  tan: (b, [x]) => tangent(b, x),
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
    // The orders let a NaN through from either side, and the bound makes the slope 0 at the origin.
    const longer = b.fmax(run, rise)
    const slope = b.fdiv(b.fmin(rise, run), x ? b.fmax(longer, SMALLEST_FLOAT) : longer)
    const angle = reflect(b, odd(b, slope, ARCTANGENT), b.flt(run, rise), Math.PI / 2)
    return withSignOf(b, x ? reflect(b, angle, b.flt(x, 0), Math.PI) : angle, y)
  },
}

/**
 * Near a pole, the sine over the cosine would magnify the cosine's error. This measures the angle from the nearest
 * pole or zero, where its tangent is a ratio of polynomials (a Padé approximant), and turns that over at a pole.
 */
function tangent(b: Emitter, x: Inst): Inst {
  const rounded = b.fadd(b.fmul(x, 2 / Math.PI), ROUNDER)
  const quarters = b.fsub(rounded, ROUNDER)
  const rest = [...QUARTER_TURN, QUARTER_TURN_REST].reduce(
    (left, part) => b.fsub(left, b.fmul(quarters, part)),
    x,
  )
  // A huge argument has no digits left to reduce, but must not overflow.
  const angle = b.fmin(b.fmax(rest, -1), 1)
  const rise = odd(b, angle, [1 / 945, -1 / 9, 1])
  const run = polynomial(b, b.fmul(angle, angle), [1 / 63, -4 / 9, 1])
  const isPole = b.ishr(b.shl(rounded, 31), 31)
  return b.fdiv(b.select(isPole, b.fneg(run), rise), b.select(isPole, rise, run))
}

/** `whole - angle` where the mask is set, for an angle within `whole`. It is shorter than a select. */
const reflect = (b: Emitter, angle: Inst, mask: Inst, whole: number): Inst =>
  b.fabs(b.fsub(b.and(mask, b.float(whole)), angle))

/** The arcsine of |x| up to 1/2, and beyond that half of its arccosine. Past 1 it is NaN. */
function smallArcsine(b: Emitter, x: Inst): { angle: Inst; isFar: Inst } {
  const size = b.fabs(x)
  const far = b.fsqrt(b.fsub(0.5, b.fmul(size, 0.5)))
  return { angle: odd(b, b.fmin(far, size), ARCSINE), isFar: b.flt(0.5, size) }
}
