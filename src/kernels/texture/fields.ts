// Converts between a channel's value and the bits that hold it.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { clamp, nearestInt, unpackHalf } from '../../ir/math.ts'
import type { Format } from './format.ts'

export type Kind = Format['kind']

export const isInteger = (kind: Kind): boolean => kind === 'int' || kind === 'uint'
export const isSigned = (kind: Kind): boolean => kind === 'int' || kind === 'snorm'

/** The greatest integer that a field holds. */
const limitOf = (kind: Kind, bits: number): number => 2 ** (bits - +isSigned(kind)) - 1

/** The value of the `bits` bits from `shift` up. */
export function decodeField(b: Builder, kind: Kind, word: Inst, shift: number, bits: number): Inst {
  const limit = limitOf(kind, bits)
  const isTop = shift + bits === 32
  // A float can take the field where it lies, which saves the shift.
  if (kind === 'unorm' && !isTop) return b.fmul(b.itof(b.and(word, limit << shift)), 1 / limit / 2 ** shift)
  const field = (isSigned(kind) ? b.ishr : b.ushr).call(b, b.shl(word, 32 - bits - shift), 32 - bits)
  if (kind === 'float') return bits === 32 ? field : unpackHalf(b, b.shl(field, 10 - mantissaOf(bits)))
  if (isInteger(kind)) return field
  const value = b.fmul(bits === 32 && kind === 'unorm' ? b.utof(field) : b.itof(field), 1 / limit)
  return kind === 'snorm' ? b.fmax(value, -1) : value
}

/** The nearest integer that a field of up to 16 bits, or a whole word, can hold. Its sign may spill above it. */
export function encodeField(b: Builder, kind: Kind, value: Inst, bits: number): Inst {
  const limit = limitOf(kind, bits)
  if (bits === 32) return value
  if (kind === 'uint') return b.umin(value, limit)
  if (kind === 'int') return b.imax(b.imin(value, limit), ~limit)
  const bounded =
    kind === 'snorm' ? clamp(b, b.and(value, b.feq(value, value)), -1, 1) : clamp(b, value, 0, 1)
  return nearestInt(b, b.fmul(bounded, limit))
}

/** Floats of 10, 11 and 16 bits all have five bits of exponent. Only the last has a sign. */
const mantissaOf = (bits: number): number => Math.min(bits - 5, 10)

/** Rounds to the steps that a small float has near `size`, by adding a number whose last bit is one step. */
function roundLike(b: Builder, value: Inst, size: Inst, mantissa: number, lowest: number): Inst {
  const power = clamp(b, b.and(size, b.float(Infinity)), lowest, 65536)
  const rounder = b.iadd(power, ((23 - mantissa) << 23) | 0x400000)
  return b.fsub(b.fadd(value, rounder), rounder)
}

/** Small floats are kept as 32-bit ones, with only the digits that they would have. */
export function roundFloat(b: Builder, value: Inst, bits: number): Inst {
  if (bits === 32) return value
  const mantissa = mantissaOf(bits)
  const bounded = bits < 16 ? clamp(b, value, 0, 65536 - 2 ** (15 - mantissa)) : value
  // Scaling up and back makes infinity of whatever is too great.
  return b.fmul(b.fmul(roundLike(b, bounded, bounded, mantissa, 2 ** -14), 2 ** 112), 2 ** -112)
}

/** For `rgb9-e5`, whose channels all take the steps of the greatest. */
export function roundToSharedExponent(b: Builder, values: Inst[]): Inst[] {
  const bounded = values.map((value) => clamp(b, value, 0, 65408))
  const greatest = bounded.reduce((x, y) => b.fmax(x, y))
  const round = (value: Inst, size: Inst): Inst => roundLike(b, value, size, 8, 2 ** -16)
  return bounded.map((value) => round(value, round(greatest, greatest)))
}

export function decodeSharedExponent(b: Builder, word: Inst): Inst[] {
  const step = b.shl(b.iadd(b.ushr(word, 27), 127 - 24), 23)
  return [0, 9, 18].map((shift) => b.fmul(b.itof(decodeField(b, 'uint', word, shift, 9)), step))
}
