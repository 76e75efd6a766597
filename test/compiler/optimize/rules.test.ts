// Each rule is built on run-time values with and without rewriting, and both are folded on the same inputs.
import { expect, test } from 'vitest'
import { divideSigned, divideUnsigned } from '../../../src/compiler/optimize/division.ts'
import {
  floatRange,
  intRange,
  isMask,
  isNeverNaN,
  isNeverNegative,
  isNeverNegativeZero,
  nanSourceOf,
} from '../../../src/compiler/optimize/ranges.ts'
import { rewrite } from '../../../src/compiler/optimize/rewrite.ts'
import { RULES } from '../../../src/compiler/optimize/rules.ts'
import { Builder } from '../../../src/ir/builder.ts'
import { bitsToFloat, floatToBits } from '../../../src/ir/ir.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { OPS } from '../../../src/ir/ops.ts'
import { nameOf } from '../../../src/ir/print.ts'
import { seeded } from '../lower/run.ts'

const FLOATS = [1, 2, 0.5, 3, 0.1, 2 ** -126, 2 ** -149, 2 ** 127, 2 ** 24 + 2, 3e9, Infinity].flatMap(
  (x) => [x, -x],
)
const INTS = [0, 1, -1, 2, 3, -3, 7, 8, -8, 31, 255, 641, 2 ** 16, 2 ** 24 + 1, 2 ** 31 - 1, -(2 ** 31)]
const WORDS = [...INTS, ...FLOATS.map(floatToBits), 0x7fc00000]

const below = seeded(1)
const pick = (list) => list[below(list.length)]
const word = () => (below(4) ? pick(WORDS) : below(2 ** 32) | 0)

const folder = new Builder()
const valueOf = ({ op, args, imm }, inputs) =>
  op === Op.Const
    ? imm
    : op === Op.Input
      ? inputs[imm]
      : folder.add(
          op,
          args.map((arg) => folder.int(valueOf(arg, inputs))),
        ).imm

/** Values that the analyses know something about. */
const FORMS = [
  (_, x) => x,
  (_, x) => x,
  (b, x) => b.and(x, 255),
  (b, x) => b.ushr(x, 8),
  (b, x) => b.isub(b.and(x, 7), 3),
  (b, x) => b.itof(b.and(x, 1023)),
  (b, x) => b.ffloor(x),
  (b, x) => b.fabs(x),
]

function build(b, pattern, letters) {
  if (typeof pattern === 'number') return b.int(pattern)
  if (typeof pattern === 'string') return letters[pattern](b)
  return b.add(
    pattern[0],
    pattern.slice(1).map((part) => build(b, part, letters)),
  )
}

const show = (pattern) =>
  Array.isArray(pattern) ? `${nameOf(pattern[0])}(${pattern.slice(1).map(show)})` : pattern
const same = (inst, other) =>
  inst.op === other.op && inst.imm === other.imm && inst.args.every((arg, i) => same(arg, other.args[i]))

test.each(RULES.map(([search]) => [show(search), search]))('%s applies, and keeps every bit', (_, search) => {
  const isFloat = OPS[search[0]].types[0] === 'f' || search[1][0] === Op.FLt
  const faults = []
  let applied = 0
  for (let round = 0; round < 150; round++) {
    const input =
      (slot, form = pick(FORMS)) =>
      (b) =>
        form(b, b.emit(Op.Input, slot))
    const constant = (bits) => (b) => b.int(bits)
    const mask = (b, x) => b.ilt(x, 0)
    const letters = {
      a: input(0),
      b: input(1),
      c: input(2),
      m: input(3, mask),
      n: input(4, mask),
      K: constant(word() || 2),
      L: constant(word()),
    }
    const [plain, rewritten] = [new Builder(), new Builder(rewrite)].map((b) => build(b, search, letters))
    if (same(plain, rewritten)) continue
    applied++
    for (let i = 0; i < 12; i++) {
      const inputs = [word(), word(), word(), word(), word()]
      const [expected, actual] = [plain, rewritten].map((inst) => valueOf(inst, inputs))
      const areNaN =
        (isFloat || show(search).includes('FNeg')) && [expected, actual].map(bitsToFloat).every(Number.isNaN)
      if (expected !== actual && !areNaN) faults.push({ inputs, expected, actual })
    }
  }
  expect(faults.slice(0, 3)).toEqual([])
  expect(applied).toBeGreaterThan(0)
})

test('a clamp goes only if the whole range lies within it', () => {
  const b = new Builder(rewrite)
  const byte = b.and(b.emit(Op.Input, 0), 255)
  const clamps = [b.imin(byte, 255), b.imin(byte, 254), b.imax(byte, 0), b.imax(byte, 1)]
  expect(clamps.map((clamp) => clamp === byte)).toEqual([true, false, true, false])
})

test('a comparison without its root agrees next to the bound', () => {
  for (const bound of [0.1, 1, 2, 3, 7.3, 1e-30, 3e19].map(Math.fround)) {
    for (const op of [Op.FLt, Op.FLe]) {
      for (const order of [(pair) => pair, (pair) => pair.toReversed()]) {
        const [plain, rewritten] = [new Builder(), new Builder(rewrite)].map((b) =>
          b.add(op, order([b.fsqrt(b.fabs(b.emit(Op.Input, 0))), b.float(bound)])),
        )
        const near = [-3, -2, -1, 0, 1, 2, 3].map((step) => [floatToBits(bound * bound) + step])
        expect(rewritten.args.map((arg) => arg.op)).not.toContain(Op.FSqrt)
        expect(near.map((x) => valueOf(rewritten, x))).toEqual(near.map((x) => valueOf(plain, x)))
      }
    }
  }
})

test('division by a constant is exact at the multiples of the divisor and at the ends of the range', () => {
  const divisors = [
    ...INTS.slice(1),
    5,
    6,
    10,
    12,
    100,
    289,
    1000003,
    -2,
    2 ** 30 + 1,
    ...Array.from({ length: 60 }, () => (below(2 ** 32) >> below(31)) | 1),
  ]
  for (const divisor of divisors) {
    for (const bits of [-1, 0x7fffffff, 0xffff, 0xff]) {
      const b = new Builder()
      const x = b.and(b.emit(Op.Input, 0), bits)
      const [signed, unsigned] = [divideSigned(b, x, divisor), divideUnsigned(b, x, divisor >>> 0)]
      const multiples = [bits >>> 0, 2 ** 31, below(2 ** 32)].map((top) => top - (top % Math.abs(divisor)))
      for (const value of [...INTS, ...multiples.flatMap((one) => [one - 1, one, -one, 1 - one])].map(
        (one) => one & bits,
      )) {
        expect(valueOf(signed, [value]), `${value} / ${divisor}`).toBe((value / divisor) | 0)
        expect(valueOf(unsigned, [value]), `${value}u / ${divisor}u`).toBe(
          ((value >>> 0) / (divisor >>> 0)) | 0,
        )
      }
    }
  }
})

test('what is known of random expressions holds for their values', () => {
  const ops = OPS.filter((one) => one.meaning && one.op < 128 && one.op !== Op.IDiv && one.op !== Op.UDiv)
  const b = new Builder()
  const random = (depth) => {
    if (!depth) return below(2) ? b.int(word()) : pick(FORMS)(b, b.emit(Op.Input, below(2)))
    const { op, types } = pick(ops)
    return b.add(
      op,
      [...types].slice(1).map((type) => (type === 'm' ? b.ilt(random(0), 0) : random(below(depth)))),
    )
  }
  const faults = []
  for (let round = 0; round < 20_000; round++) {
    const inst = random(3)
    const inputs = [word(), word()]
    const bits = valueOf(inst, inputs)
    const float = bitsToFloat(bits)
    const holds = (range, value) => !range || (value >= range.low && value <= range.high)
    const claims = {
      intRange: holds(intRange(inst), bits),
      floatRange: holds(floatRange(inst), float),
      isMask: !isMask(inst) || bits === 0 || bits === -1,
      isNeverNaN: !isNeverNaN(inst) || !Number.isNaN(float),
      isNeverNegative: !isNeverNegative(inst) || !(float < 0),
      isNeverNegativeZero: !isNeverNegativeZero(inst) || !Object.is(float, -0),
      nanSourceOf: Number.isNaN(bitsToFloat(valueOf(nanSourceOf(inst), inputs))) === Number.isNaN(float),
    }
    for (const claim in claims) if (!claims[claim]) faults.push(`${claim} of ${nameOf(inst.op)}`)
  }
  expect(faults).toEqual([])
})
