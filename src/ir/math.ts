// The functions that stay whole in a module. They expand into primitives when a kernel is made,
// and the compiler folds one by expanding it on a constant, so both give the same bits.
import { CANONICAL_NAN, type Builder, type Value } from './builder.ts'
import type { Inst } from './ir.ts'
import * as Op from './opcodes.ts'

/** Added to a float below 2^22 in size, it rounds it to an integer and leaves that in the low bits. */
export const ROUNDER = 0xc00000

/** Expands `Sin`, `Cos`, `Exp2` or `Log2`. */
export function expandMath(b: Builder, op: number, x: Inst): Inst {
  return op === Op.Exp2 ? exp2(b, x) : op === Op.Log2 ? log2(b, x) : sinOrCos(b, x, op === Op.Sin)
}

/** Horner's rule, with the coefficient of the highest power first. */
export function polynomial(b: Builder, x: Inst, coefficients: number[]): Inst {
  return coefficients.map((c) => b.float(c)).reduce((sum, c) => b.fadd(b.fmul(sum, x), c))
}

/** NaN comes out as `low`. */
export const clamp = (b: Builder, x: Value, low: Value, high: Value): Inst => b.fmin(b.fmax(low, x), high)

/** The integer nearest to a float below 2^22 in size, at a third of the cost of `ftoi`. */
export const nearestInt = (b: Builder, x: Value): Inst => b.isub(b.fadd(x, ROUNDER), b.float(ROUNDER))

/** JavaScript and wasm make different NaNs, so a computed float passes through this before its bits show. */
export const canonical = (b: Builder, x: Inst): Inst => b.select(b.feq(x, x), x, CANONICAL_NAN)

/** The value of the half-precision float in the low 16 bits. */
export function unpackHalf(b: Builder, half: Inst): Inst {
  const rebias = (127 - 15) << 23
  const size = b.and(half, 0x7fff)
  const normal = b.iadd(b.shl(size, 13), b.select(b.ilt(size, 0x7c00), rebias, 2 * rebias))
  const value = b.select(b.ilt(size, 0x400), b.fmul(b.itof(size), 2 ** -24), normal)
  return b.or(value, b.shl(b.and(half, 0x8000), 16))
}

/** Both take half turns off `x` in the same way, so a pair shares that work. Within 2e-7 near the origin. */
function sinOrCos(b: Builder, x: Inst, isSin: boolean): Inst {
  const rounded = b.fadd(b.fmul(x, 1 / Math.PI), ROUNDER)
  const turns = b.fsub(rounded, ROUNDER)
  // Pi in two parts, the first so short that its product is exact.
  const rest = b.fsub(b.fsub(x, b.fmul(turns, 3.140625)), b.fmul(turns, Math.PI - 3.140625))
  // A huge argument has no digits left to reduce, but its result must still lie within -1 and 1.
  const angle = b.fmin(b.fmax(rest, -1.9), 1.9)
  const square = b.fmul(angle, angle)
  const value = isSin
    ? b.fadd(
        b.fmul(
          polynomial(b, square, [2.59931448e-6, -1.98062815e-4, 8.33301246e-3, -0.166666567]),
          b.fmul(square, angle),
        ),
        angle,
      )
    : polynomial(b, square, [2.31867689e-5, -1.38556107e-3, 0.0416639522, -0.499999315, 1])
  return b.xor(value, b.shl(rounded, 31))
}

function exp2(b: Builder, x: Inst): Inst {
  // At these ends the exponent's bits become those of 0 and of infinity.
  const bounded = clamp(b, x, -127, 128)
  const rounded = b.fadd(bounded, ROUNDER)
  const fraction = b.fsub(bounded, b.fsub(rounded, ROUNDER))
  const power = polynomial(
    b,
    fraction,
    [1.326481e-3, 9.67146456e-3, 0.0555073321, 0.240222424, 0.693147004, 1],
  )
  return b.iadd(power, b.shl(rounded, 23))
}

/** Gives minus infinity at and below 0, so that `pow` gives 0 there. */
function log2(b: Builder, x: Inst): Inst {
  const exponent = b.ishr(b.isub(x, b.float(Math.SQRT1_2)), 23)
  const mantissa = b.isub(x, b.shl(exponent, 23))
  const ratio = b.fdiv(b.fsub(mantissa, 1), b.fadd(mantissa, 1))
  const series = b.fmul(ratio, polynomial(b, b.fmul(ratio, ratio), [0.598971188, 0.961470902, 2.88539124]))
  // Less the largest float, only infinity and NaN are not below their logarithm.
  const value = b.fmax(b.fsub(x, 3.4028234e38), b.fadd(series, b.itof(exponent)))
  return b.fadd(value, b.and(b.fle(x, 0), b.float(-Infinity)))
}
