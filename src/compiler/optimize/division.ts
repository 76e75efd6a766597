// Integer division by a constant, as a multiplication. SIMD has no integer division.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { intRange } from './ranges.ts'

const WORD = 1n << 32n

export function divideUnsigned(b: Builder, x: Inst, divisor: number): Inst {
  const { low, high } = intRange(x)
  return divideUpTo(b, x, low < 0 ? 2 ** 32 - 1 : high, divisor)
}

/** Rounds toward zero. */
export function divideSigned(b: Builder, x: Inst, divisor: number): Inst {
  const { low, high } = intRange(x)
  const size = Math.abs(divisor)
  let quotient: Inst
  if (low >= 0) quotient = divideUpTo(b, x, high, size)
  else if (size === 1) quotient = x
  else if (isPowerOfTwo(size)) quotient = b.ishr(b.iadd(x, b.and(b.ishr(x, 31), size - 1)), log2(size))
  else {
    const sign = b.ishr(x, 31)
    const signed = (value: Inst): Inst => b.isub(b.xor(value, sign), sign)
    quotient = signed(divideUpTo(b, signed(x), Math.max(-low, high), size))
  }
  return divisor < 0 ? b.isub(0, quotient) : quotient
}

export const isPowerOfTwo = (value: number): boolean => value !== 0 && (value & (value - 1)) === 0

export const log2 = (value: number): number => 31 - Math.clz32(value)

/**
 * For an unsigned `x` of at most `max`. With m = ceil(2^shift / divisor), (x * m) >> shift is the quotient
 * as long as `x` times the excess of m * divisor over 2^shift stays below 2^shift.
 */
function divideUpTo(b: Builder, x: Inst, max: number, divisor: number): Inst {
  if (isPowerOfTwo(divisor)) return b.ushr(x, log2(divisor))
  if (max < divisor) return b.int(0)
  const [top, by] = [BigInt(max), BigInt(divisor)]
  for (let shift = log2(divisor); ; shift++) {
    const power = 1n << BigInt(shift)
    const factor = power / by + 1n
    if (top * (factor * by - power) >= power) continue
    if (shift < 32 && top * factor < WORD) return b.ushr(b.imul(x, Number(factor)), shift)
    if (shift < 32) continue
    if (factor < WORD) return b.ushr(b.umulHigh(x, Number(factor)), shift - 32)
    // The factor has 33 bits, so its top one adds `x` itself, by halves to avoid overflow.
    const partial = b.umulHigh(x, Number(factor - WORD))
    return b.ushr(b.iadd(b.ushr(b.isub(x, partial), 1), partial), shift - 33)
  }
}
