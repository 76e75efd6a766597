// Algebraic rewrites. Each keeps every bit of its result, for every input; only a NaN may become another NaN.
import type { Builder } from '../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../ir/ir.ts'
import {
  And,
  AndNot,
  FAbs,
  FAdd,
  FDiv,
  FEq,
  FFloor,
  FLe,
  FLt,
  FMax,
  FMin,
  FMul,
  FNe,
  FNeg,
  FSqrt,
  FSub,
  FToI,
  FToU,
  FTrunc,
  IAdd,
  IDiv,
  IEq,
  ILt,
  IMax,
  IMin,
  IMul,
  ISub,
  IToF,
  Not,
  Or,
  Select,
  Shl,
  UDiv,
  UMin,
  UShr,
  UToF,
  Xor,
} from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import { rounds } from '../../ir/traits.ts'
import { divideSigned, divideUnsigned, isPowerOfTwo, log2 } from './division.ts'
import { floatRange, intRange, isNeverNegative, isNeverNegativeZero } from './ranges.ts'

/** A small letter matches any value, a capital any constant, and a number the constant with those bits. */
export type Pattern = string | number | [number, ...Pattern[]]

/** Gets the matched values in the order of their letters' first use. Gives nothing if the rule does not apply. */
export type Replace = (b: Builder, ...matched: Inst[]) => Inst | false | undefined

export type Rule = [search: Pattern, replacement: Pattern | Replace]

const MINUS_ONE = 0xbf800000 | 0
const MINUS_ZERO = 1 << 31
const TWO = 0x40000000
const INFINITY = 0x7f800000

const isWhole = ({ op }: Inst): boolean =>
  rounds(op) ? OPS[op].types[0] === 'f' : op === IToF || op === UToF

// prettier-ignore
export const RULES: Rule[] = [
  // Signs
  [[FNeg, [FNeg, 'a']], 'a'],
  [[FAbs, [FNeg, 'a']], [FAbs, 'a']],
  [[FAbs, [FAbs, 'a']], [FAbs, 'a']],
  [[FAdd, 'a', [FNeg, 'b']], [FSub, 'a', 'b']],
  [[FSub, 'a', [FNeg, 'b']], [FAdd, 'a', 'b']],
  [[FSub, [FNeg, 'a'], 'K'], [FSub, [FNeg, 'K'], 'a']],
  [[FMul, 'a', MINUS_ONE], [FNeg, 'a']],
  [[FMul, [FNeg, 'a'], 'K'], [FMul, 'a', [FNeg, 'K']]],
  [[FMul, [FNeg, 'a'], [FNeg, 'b']], [FMul, 'a', 'b']],
  [[FAdd, 'a', [FMul, [FNeg, 'b'], 'c']], [FSub, 'a', [FMul, 'b', 'c']]],
  [[FSub, 'a', [FMul, [FNeg, 'b'], 'c']], [FAdd, 'a', [FMul, 'b', 'c']]],
  [[FMul, [FAbs, 'a'], [FAbs, 'a']], [FMul, 'a', 'a']],
  [[FLt, [FNeg, 'a'], 'K'], [FLt, [FNeg, 'K'], 'a']],
  [[FLt, 'K', [FNeg, 'a']], [FLt, 'a', [FNeg, 'K']]],
  [[FLe, [FNeg, 'a'], 'K'], [FLe, [FNeg, 'K'], 'a']],
  [[FLe, 'K', [FNeg, 'a']], [FLe, 'a', [FNeg, 'K']]],

  // Floats
  [[FAdd, 'a', MINUS_ZERO], 'a'],
  [[FAdd, 'a', 0], (_, a) => isNeverNegativeZero(a) && a],
  // Adding 0 only turns -0 into 0, which these do not tell apart.
  [[FAbs, [FAdd, 'a', 0]], [FAbs, 'a']],
  [[FMul, [FAdd, 'a', 0], [FAdd, 'a', 0]], [FMul, 'a', 'a']],
  [[FAdd, [FAdd, 'a', 0], 'K'], (b, a, k) => k.imm !== MINUS_ZERO && b.fadd(a, k)],
  [[FSub, [FAdd, 'a', 0], 'K'], (b, a, k) => k.imm !== 0 && b.fsub(a, k)],
  [[FDiv, 'a', 'K'], (b, a, k) => hasExactReciprocal(k) && b.fmul(a, b.fdiv(1, k))],
  [[FMul, 'a', TWO], [FAdd, 'a', 'a']],
  [[FMin, 'a', 'a'], 'a'],
  [[FMax, 'a', 'a'], 'a'],
  [[FFloor, 'a'], (_, a) => isWhole(a) && a],
  [[Select, [FLt, 'a', 'b'], 'a', 'b'], [FMin, 'b', 'a']],
  [[Select, [FLt, 'a', 'b'], 'b', 'a'], [FMax, 'a', 'b']],

  // A length that is only compared needs no root.
  [[FLt, [FSqrt, 'a'], 'K'], (b, a, k) => isPositive(k) && isNeverNegative(a) && b.flt(a, b.int(leastSquare(k.imm)))],
  [[FLe, [FSqrt, 'a'], 'K'], (b, a, k) => isPositive(k) && isNeverNegative(a) && b.flt(a, b.int(leastSquare(k.imm + 1)))],
  [[FLe, 'K', [FSqrt, 'a']], (b, k, a) => isPositive(k) && b.fle(b.int(leastSquare(k.imm)), a)],
  [[FLt, 'K', [FSqrt, 'a']], (b, k, a) => isPositive(k) && b.fle(b.int(leastSquare(k.imm + 1)), a)],

  // Conversions: the unsigned ones are slow.
  [[UToF, 'a'], (b, a) => intRange(a).low >= 0 && b.itof(a)],
  [[FToU, 'a'], (b, a) => isWithin(floatRange(a), 0, 2 ** 30) && b.ftoi(a)],
  [[FToI, [FTrunc, 'a']], [FToI, 'a']],
  [[FToI, [IToF, 'a']], (_, a) => isWithin(intRange(a), -(2 ** 24), 2 ** 24) && a],

  // Masks. A select is three machine instructions, and the others one.
  [[Not, [Not, 'a']], 'a'],
  [[Not, [FEq, 'a', 'b']], [FNe, 'a', 'b']],
  [[Not, [FNe, 'a', 'b']], [FEq, 'a', 'b']],
  [[Not, [ILt, 'a', 'K']], (b, a, k) => k.imm > -(2 ** 31) && b.ilt(k.imm - 1, a)],
  [[Not, [ILt, 'K', 'a']], (b, k, a) => k.imm < 2 ** 31 - 1 && b.ilt(a, k.imm + 1)],
  [[And, 'a', 'a'], 'a'],
  [[And, 'a', [Not, 'b']], [AndNot, 'a', 'b']],
  [[AndNot, 'a', [Not, 'b']], [And, 'a', 'b']],
  [[AndNot, [Not, 'a'], 'b'], [Not, [Or, 'a', 'b']]],
  [[AndNot, 0, 'a'], 0],
  [[AndNot, -1, 'a'], [Not, 'a']],
  [[Or, 'a', 'a'], 'a'],
  [[Xor, 'a', 'a'], 0],
  [[Xor, 'a', -1], [Not, 'a']],
  [[Select, [Not, 'm'], 'a', 'b'], [Select, 'm', 'b', 'a']],
  [[Select, 'm', 'a', 0], [And, 'm', 'a']],
  [[Select, 'm', 'a', 'm'], [And, 'm', 'a']],
  [[Select, 'm', 0, 'a'], [AndNot, 'a', 'm']],
  [[Select, 'm', -1, 'a'], [Or, 'm', 'a']],
  [[Select, 'm', 'm', 'a'], [Or, 'm', 'a']],
  [[Select, 'm', 'K', 'L'], [Xor, [And, 'm', [Xor, 'K', 'L']], 'L']],
  [[Select, 'm', [Select, 'm', 'a', 'b'], 'c'], [Select, 'm', 'a', 'c']],
  [[Select, 'm', 'a', [Select, 'm', 'b', 'c']], [Select, 'm', 'a', 'c']],
  [[Select, 'm', [Select, 'n', 'a', 'b'], 'b'], [Select, [And, 'm', 'n'], 'a', 'b']],
  [[Select, 'm', [Select, 'n', 'b', 'a'], 'b'], [Select, [AndNot, 'm', 'n'], 'a', 'b']],
  [[Select, 'm', 'b', [Select, 'n', 'a', 'b']], [Select, [AndNot, 'n', 'm'], 'a', 'b']],
  [[Select, 'm', 'a', [Select, 'n', 'a', 'b']], [Select, [Or, 'm', 'n'], 'a', 'b']],
  [[Select, 'm', [IAdd, 'a', 'b'], 'a'], [IAdd, 'a', [And, 'm', 'b']]],
  [[Select, 'm', [FNeg, 'a'], 'a'], [Xor, 'a', [And, 'm', MINUS_ZERO]]],
  [[Select, 'm', 'a', [FNeg, 'a']], [Xor, 'a', [AndNot, MINUS_ZERO, 'm']]],
  [[Select, [ILt, 'a', 'b'], 'a', 'b'], [IMin, 'a', 'b']],
  [[Select, [ILt, 'a', 'b'], 'b', 'a'], [IMax, 'a', 'b']],

  // Integers
  [[IEq, 'a', 'a'], -1],
  [[ISub, 'a', 'a'], 0],
  [[ISub, 'a', 'K'], [IAdd, 'a', [ISub, 0, 'K']]],
  [[ISub, 0, [ISub, 0, 'a']], 'a'],
  [[IAdd, [IAdd, 'a', 'K'], 'L'], [IAdd, 'a', [IAdd, 'K', 'L']]],
  [[IMul, [IMul, 'a', 'K'], 'L'], [IMul, 'a', [IMul, 'K', 'L']]],
  [[IMul, 'a', -1], [ISub, 0, 'a']],
  [[IMul, 'a', 'K'], (b, a, k) => isPowerOfTwo(k.imm) && b.shl(a, log2(k.imm))],
  [[ISub, 'a', [Shl, [UShr, 'a', 'K'], 'K']], [And, 'a', [Not, [Shl, -1, 'K']]]],
  [[And, [And, 'a', 'K'], 'L'], [And, 'a', [And, 'K', 'L']]],
  [[And, 'a', 'K'], (_, a, k) => isPowerOfTwo(k.imm + 1) && isWithin(intRange(a), 0, k.imm) && a],
  [[IDiv, 'a', 'K'], (b, a, k) => k.imm !== 0 && divideSigned(b, a, k.imm)],
  [[UDiv, 'a', 'K'], (b, a, k) => k.imm !== 0 && divideUnsigned(b, a, k.imm >>> 0)],

  // Clamps of indices that are in range already
  [[IMax, 'a', 'K'], (_, a, k) => intRange(a).low >= k.imm && a],
  [[IMin, 'a', 'K'], (_, a, k) => intRange(a).high <= k.imm && a],
  [[UMin, 'a', 'K'], (_, a, k) => isWithin(intRange(a), 0, k.imm >>> 0) && a],
]

const isWithin = (range: { low: number; high: number } | undefined, low: number, high: number): boolean =>
  !!range && range.low >= low && range.high <= high

function hasExactReciprocal({ imm }: Inst): boolean {
  const size = Math.abs(bitsToFloat(imm))
  return (imm & 0x7fffff) === 0 && size >= 2 ** -126 && size <= 2 ** 126
}

const isPositive = ({ imm }: Inst): boolean => imm > 0 && imm < INFINITY

/** The least float whose rounded root reaches `root`. Both are bits, by which positive floats are in order. */
function leastSquare(root: number): number {
  let [below, reaches] = [0, INFINITY]
  while (reaches - below > 1) {
    const middle = (below + reaches) >>> 1
    if (Math.fround(Math.sqrt(bitsToFloat(middle))) >= bitsToFloat(root)) reaches = middle
    else below = middle
  }
  return reaches
}
