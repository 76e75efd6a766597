import type { Inst } from '../../../ir/ir.ts'
import { clamp } from '../../../ir/math.ts'
import type { BinaryOperator } from '../../check/tree.ts'
import { arithmetic } from '../operators.ts'
import { bitsOf } from '../values.ts'
import { max, min } from './extremes.ts'
import { SIGN_BIT, type Componentwise, type Split } from './kinds.ts'
import { mix } from './mix.ts'

const operator = (symbol: BinaryOperator): Componentwise => {
  return (b, [x, y], [scalar]) => arithmetic(b, symbol, scalar, x, y)
}

export const COMMON: Record<string, Componentwise> = {
  abs: (b, [x], [scalar]) => (scalar === 'float' ? b.fabs(x) : b.imax(x, b.isub(0, x))),
  sign: (b, [x], [scalar]) =>
    scalar === 'float'
      ? b.or(b.and(b.flt(0, x), b.float(1)), b.and(b.flt(x, 0), b.float(-1)))
      : b.imin(b.imax(x, -1), 1),
  floor: (b, [x]) => b.ffloor(x),
  ceil: (b, [x]) => b.fceil(x),
  trunc: (b, [x]) => b.ftrunc(x),
  round: (b, [x]) => b.fround(x),
  roundEven: (b, [x]) => b.fround(x),
  fract: (b, [x]) => b.fsub(x, b.ffloor(x)),
  // A true division, so that whole numbers give exact remainders.
  mod: (b, [x, y]) => b.fsub(x, b.fmul(y, b.ffloor(b.fdiv(x, y)))),
  min: (b, [x, y], [scalar]) => min(b, scalar, x, y),
  max: (b, [x, y], [scalar]) => max(b, scalar, x, y),
  clamp: (b, [x, low, high], [scalar]) => min(b, scalar, max(b, scalar, low, x), high),
  mix: (b, [x, y, a], scalars) => (scalars[2] === 'bool' ? b.select(a, y, x) : mix(b, x, y, a)),
  step: (b, [edge, x]) => b.and(b.fle(edge, x), b.float(1)),
  smoothstep: (b, [low, high, x]) => {
    // The reciprocal is usually constant or uniform. It may leave `t` just short of 1, but the curve rounds to 1.
    const t = clamp(b, b.fmul(b.fsub(x, low), b.fdiv(1, b.fsub(high, low))), 0, 1)
    return b.fmul(b.fmul(t, t), b.fsub(3, b.fadd(t, t)))
  },
  isnan: (b, [x]) => b.fne(x, x),
  isinf: (b, [x]) => b.feq(b.fabs(x), Infinity),
  floatBitsToInt: (b, [x]) => bitsOf(b, x),
  floatBitsToUint: (b, [x]) => bitsOf(b, x),
  intBitsToFloat: (_, [x]) => x,
  uintBitsToFloat: (_, [x]) => x,
  fma: (b, [x, y, z]) => b.fadd(b.fmul(x, y), z),
  ldexp: (b, [x, exponent]) => {
    // In two steps, since the power of two may not itself be a float.
    const bounded = b.imin(b.imax(exponent, -252), 254)
    const half = b.ishr(bounded, 1)
    const power = (n: Inst): Inst => b.shl(b.iadd(n, 127), 23)
    return b.fmul(b.fmul(x, power(half)), power(b.isub(bounded, half)))
  },
  matrixCompMult: operator('*'),
  lessThan: operator('<'),
  lessThanEqual: operator('<='),
  greaterThan: operator('>'),
  greaterThanEqual: operator('>='),
  equal: operator('=='),
  notEqual: operator('!='),
  not: (b, [x]) => b.not(x),
}

const SMALLEST_NORMAL = 2 ** -126

export const COMMON_SPLITS: Record<string, Split> = {
  modf: {
    inputs: 1,
    body: (b, [x]) => {
      const whole = b.ftrunc(x)
      // Infinity has no fraction, and both parts keep the sign.
      return [whole, b.or(b.and(b.fsub(x, whole), b.fne(x, whole)), b.and(x, SIGN_BIT))]
    },
  },
  frexp: {
    inputs: 1,
    outputs: 'int',
    body: (b, [x]) => {
      const isTiny = b.flt(b.fabs(x), SMALLEST_NORMAL)
      const bits = bitsOf(b, b.select(isTiny, b.fmul(x, 2 ** 32), x))
      const exponent = b.isub(b.and(b.ushr(bits, 23), 255), b.select(isTiny, 126 + 32, 126))
      const isNonzero = b.fne(x, 0)
      return [b.and(exponent, isNonzero), b.or(b.and(bits, 0x807fffff), b.and(b.float(0.5), isNonzero))]
    },
  },
}
