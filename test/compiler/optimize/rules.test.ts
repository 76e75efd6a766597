// Each rule is built on run-time values with and without rewriting, and both are folded on the same inputs.
import { expect, test } from 'vitest'
import { divideSigned, divideUnsigned } from '../../../src/compiler/optimize/division.ts'
import {
  floatFacts,
  floatRange,
  intRange,
  isMask,
  isNaNOnlyWith,
  isNeverNaN,
  isNeverNegative,
  isNeverNegativeZero,
} from '../../../src/compiler/optimize/ranges.ts'
import { rewrite } from '../../../src/compiler/optimize/rewrite.ts'
import { RULES } from '../../../src/compiler/optimize/rules.ts'
import { Builder } from '../../../src/ir/builder.ts'
import { bitsToFloat, floatToBits } from '../../../src/ir/ir.ts'
import { expandMath } from '../../../src/ir/math.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { OPS } from '../../../src/ir/ops.ts'
import { isMath } from '../../../src/ir/traits.ts'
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
function valueOf({ op, args, imm }, inputs) {
  if (op === Op.Const) return imm
  if (op === Op.Input) return inputs[imm]
  const values = args.map((arg) => folder.int(valueOf(arg, inputs)))
  return (isMath(op) ? expandMath(folder, op, values[0]) : folder.add(op, values)).imm
}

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
    }
    for (const claim in claims) if (!claims[claim]) faults.push(`${claim} of ${nameOf(inst.op)}`)
  }
  expect(faults).toEqual([])
})

test('what is known of floats that share their parts holds for their values, NaN and infinity too', () => {
  const binary = [Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FMin, Op.FMax]
  const unary = [Op.FAbs, Op.FNeg, Op.FFloor, Op.FSqrt, Op.Sin, Op.Cos, Op.Exp2]
  const floats = [...FLOATS, 0, -0, NaN, NaN]
  const faults = []
  let leads = 0
  for (let round = 0; round < 1500; round++) {
    const b = new Builder()
    const values = [0, 1].map((slot) => b.emit(Op.Input, slot))
    const operand = () => (below(4) ? pick(values) : b.float(pick(floats)))
    while (values.length < 12) {
      const [x, y] = [pick(values), operand()]
      const forms = [
        () => b.add(pick(binary), below(2) ? [x, y] : [y, x]),
        () => b.add(pick(unary), [x]),
        () => b.select(b.flt(pick(values), 1), x, y),
      ]
      values.push(forms[pick([0, 0, 0, 1, 1, 2])]())
    }
    const pairs = values.flatMap((x) => values.filter((y) => isNaNOnlyWith(x, y)).map((y) => [x, y]))
    leads += pairs.filter(([x, y]) => x !== y && !isNeverNaN(x)).length
    for (let i = 0; i < 6; i++) {
      const inputs = [pick(floats), pick(floats)].map(floatToBits)
      const results = new Map(values.map((value) => [value, bitsToFloat(valueOf(value, inputs))]))
      const givesNaN = (value) => Number.isNaN(results.get(value) ?? bitsToFloat(valueOf(value, inputs)))
      for (const [value, result] of results) {
        const { low, high, nanCauses } = floatFacts(value)
        const holds = givesNaN(value) ? nanCauses.some(givesNaN) : result >= low && result <= high
        if (!holds) faults.push(`${nameOf(value.op)} gave ${result}`)
      }
      for (const [x, y] of pairs) if (givesNaN(x) && !givesNaN(y)) faults.push(`NaN missed ${nameOf(y.op)}`)
    }
  }
  expect(faults).toEqual([])
  expect(leads).toBeGreaterThan(10_000)
})
