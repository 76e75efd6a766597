import { isConstant } from '../../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../../ir/ir.ts'
import { clamp } from '../../../ir/math.ts'
import * as Op from '../../../ir/opcodes.ts'
import { isNeverNaN, isNeverNegative } from '../../optimize/ranges.ts'
import type { Emitter } from '../emitter.ts'
import { SIGN_BIT, type Componentwise } from './kinds.ts'

/** The IR's `Exp2` makes 0 of NaN. No number exceeds its own power, so the `fmax` only lets NaN through. */
function exp2(b: Emitter, x: Inst): Inst {
  const power = b.add(Op.Exp2, [x])
  return isNeverNaN(x) ? power : b.fmax(x, power)
}

/** The IR's `Log2` makes minus infinity of a negative number. A mask's bits are a NaN. */
function log2(b: Emitter, x: Inst): Inst {
  const logarithm = b.add(Op.Log2, [x])
  return isNeverNegative(x) ? logarithm : b.or(logarithm, b.flt(x, 0))
}

const log = (b: Emitter, x: Inst): Inst => b.fmul(log2(b, x), Math.LN2)

/** Gives an odd function, worked out for the size of `x`, its sign. */
export const withSignOf = (b: Emitter, value: Inst, x: Inst): Inst => b.xor(value, b.and(x, SIGN_BIT))

/** Halves of e^|x| and e^-|x|. Halving first keeps the largest results finite. */
function halves(b: Emitter, x: Inst): [Inst, Inst] {
  const half = exp2(b, b.fsub(b.fmul(b.fabs(x), Math.LOG2E), 1))
  return [half, b.fdiv(0.25, half)]
}

/** Past this size, adding 1 to a square changes nothing, and squaring may overflow. */
const LARGE = 2 ** 30

export const EXPONENTIAL: Record<string, Componentwise> = {
  exp2: (b, [x]) => exp2(b, x),
  log2: (b, [x]) => log2(b, x),
  exp: (b, [x]) => exp2(b, b.fmul(x, Math.LOG2E)),
  log: (b, [x]) => log(b, x),
  sqrt: (b, [x]) => b.fsqrt(x),
  inversesqrt: (b, [x]) => b.fdiv(1, b.fsqrt(x)),
  pow: (b, [x, y]) =>
    (isConstant(y) && constantPower(b, x, bitsToFloat(y.imm))) ||
    // The bound keeps 0 times minus infinity from making NaN of pow(0, 0).
    exp2(b, b.fmul(isConstant(y) ? log2(b, x) : b.fmax(log2(b, x), -(2 ** 100)), y)),
  sinh: (b, [x]) => withSignOf(b, b.fsub(...halves(b, x)), x),
  cosh: (b, [x]) => b.fadd(...halves(b, x)),
  tanh: (b, [x]) => {
    const power = exp2(b, clamp(b, b.fmul(x, 2 * Math.LOG2E), -60, 60))
    return b.fdiv(b.fsub(power, 1), b.fadd(power, 1))
  },
  asinh: (b, [x]) => withSignOf(b, logOfSumWithRoot(b, b.fabs(x), 1), x),
  acosh: (b, [x]) => logOfSumWithRoot(b, x, -1),
  atanh: (b, [x]) => b.fmul(log2(b, b.fdiv(b.fadd(1, x), b.fsub(1, x))), Math.LN2 / 2),
}

/** log(x + sqrt(x * x + addend)) */
function logOfSumWithRoot(b: Emitter, x: Inst, addend: number): Inst {
  const root = b.select(b.flt(x, LARGE), b.fsqrt(b.fadd(b.fmul(x, x), addend)), x)
  return log(b, b.fadd(x, root))
}

const MAX_MULTIPLIED_POWER = 256
/** From this exponent on, everyday bases give denormal results, which many processors multiply slowly. */
const UNDERFLOWING_POWER = 12

/** Whole and half exponents by multiplying, which is both shorter and more exact than exp2 and log2. */
function constantPower(b: Emitter, x: Inst, exponent: number): Inst | undefined {
  const size = Math.abs(exponent)
  if (!Number.isInteger(size * 2) || size > MAX_MULTIPLIED_POWER) return undefined
  let square = exponent >= UNDERFLOWING_POWER ? b.andNot(x, b.flt(b.fabs(x), 2 ** (-126 / size))) : x
  let power = Number.isInteger(size) ? b.float(1) : b.fsqrt(x)
  for (let rest = Math.floor(size); rest; rest >>= 1) {
    if (rest & 1) power = b.fmul(power, square)
    if (rest > 1) square = b.fmul(square, square)
  }
  return exponent < 0 ? b.fdiv(1, power) : power
}
