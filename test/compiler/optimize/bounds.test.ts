// The interval arithmetic of pruning, against the values that it is meant to bound.
import { expect, test } from 'vitest'
import { Bounds } from '../../../src/compiler/optimize/prune/bounds.ts'
import { findSources } from '../../../src/compiler/optimize/prune/sources.ts'
import { Builder } from '../../../src/ir/builder.ts'
import { bitsToFloat, floatToBits, listInOrder } from '../../../src/ir/ir.ts'
import { clamp, expandMath } from '../../../src/ir/math.ts'
import * as Op from '../../../src/ir/opcodes.ts'
import { isMath } from '../../../src/ir/traits.ts'
import { seeded } from '../lower/run.ts'

const QUADS = 6
const LANES = [0, 1, 2, 3]

/** Gives the bits of each instruction, by lane of all quads. The builder's folding does the arithmetic. */
function run(body, inputs) {
  const folder = new Builder()
  const known = new Map()
  const at = (inst, lane) => (inst.op === Op.Const ? inst.imm : known.get(inst)[lane])
  const apply = (op, ...bits) => {
    const args = bits.map((one) => folder.int(one))
    return (isMath(op) ? expandMath(folder, op, args[0]) : folder.add(op, args)).imm
  }
  function valueOf({ op, imm, args }, lane) {
    const first = lane & ~3
    if (op === Op.Input) return floatToBits(inputs[imm][lane])
    if (op === Op.Extract) return at(args[0], first + imm)
    if (op === Op.Reduce)
      return known
        .get(args[1])
        .filter((_, i) => i % 4 === lane % 4)
        .reduce((all, bits) => apply(imm, all, bits), args[0].imm)
    if (op !== Op.Shuffle) return apply(op, ...args.map((arg) => at(arg, lane)))
    const from = (imm >> (12 - 4 * (lane % 4))) & 7
    return at(args[from >> 2], first + (from % 4))
  }
  for (const inst of body)
    known.set(
      inst,
      inputs[0].map((_, lane) => valueOf(inst, lane)),
    )
  return at
}

const weightOf = (b, x) => clamp(b, x, 0, 1)
const math = (op) => (b, x) => b.add(op, [x])

/** Functions of two values that vary, and one that is uniform. */
const FUNCTIONS = {
  sum: (b, x, y, u) => b.fsub(b.fadd(x, u), y),
  product: (b, x, y) => b.fmul(x, y),
  square: (b, x) => b.fmul(x, x),
  'product of sizes': (b, x, y) => b.fmul(b.fabs(x), b.fabs(y)),
  'uniform factor': (b, x, _, u) => b.fmul(u, x),
  'negative factor': (b, x) => b.fneg(b.fmul(x, -0.3)),
  quotient: (b, x, y) => b.fdiv(x, y),
  'uniform divisor': (b, x, _, u) => b.fdiv(x, u),
  'negative divisor': (b, x) => b.fdiv(x, -3),
  root: (b, x) => b.fsqrt(x),
  floor: (b, x) => b.ffloor(x),
  extremes: (b, x, y, u) => b.fmax(b.fmin(x, u), y),
  select: (b, x, y, u) => b.select(b.flt(x, u), x, y),
  'select of 0': (b, x, y) => b.and(b.flt(x, y), y),
  sine: math(Op.Sin),
  cosine: math(Op.Cos),
  power: math(Op.Exp2),
  logarithm: (b, x) => b.or(b.add(Op.Log2, [x]), b.flt(x, 0)),
  mix: (b, x, y, u) => b.fadd(b.fmul(u, b.fsub(1, weightOf(b, x))), b.fmul(y, weightOf(b, x))),
  'mix of equals': (b, x, _, u) => b.fadd(b.fmul(u, b.fsub(1, weightOf(b, x))), b.fmul(u, weightOf(b, x))),
  'mix with a negated side': (b, x, y, u) =>
    b.fsub(b.fmul(u, weightOf(b, x)), b.fmul(y, b.fsub(1, weightOf(b, x)))),
}

const MIDDLES = [0, 0.5, 1, Math.PI / 2, Math.PI, 100, 126.5, 1e5, 3e6, 1e8, 1e-39]
const WIDTHS = [0, 1e-38, 1e-6, 0.01, 0.5, 1, 3, 50]

test.each(Object.entries(FUNCTIONS))('bounds hold for: %s', (name, build) => {
  const b = new Builder()
  const [x, y, u] = [0, 1, 2].map((slot) => b.emit(Op.Input, slot))
  const result = build(b, x, y, u)
  const stretch = listInOrder(b.body)
  for (const inst of stretch) inst.shape = 1
  const { uniforms, measured, derived } = findSources(
    stretch,
    [result, x, y],
    (value) => value === u || value.op === Op.Const,
  )
  expect(derived).toContain(result)
  const bounds = new Bounds(b)
  for (const value of uniforms) bounds.addUniform(value, value)
  bounds.measure(measured, measured)
  for (const inst of derived) bounds.derive(inst)
  const [areSound, confined] = [bounds.areSound(), bounds.confine(result, result)]

  const below = seeded(name.length)
  function spread(widths) {
    const middle = MIDDLES[below(MIDDLES.length)] * (below(2) ? 1 : -1)
    const width = widths[below(widths.length)]
    return Array.from({ length: QUADS }, () =>
      LANES.map(() => Math.fround(middle + (width * (below(201) - 100)) / 200)),
    ).flat()
  }
  /** Three floats in a row, so large that they lie far apart. Those from 262459.625 have a sine that dips out of line. */
  function neighbours() {
    const bits = floatToBits(262459.625) + (below(8) && below(4 << 23))
    return Array.from({ length: 4 * QUADS }, (_, lane) => bitsToFloat(bits + (lane % 3)))
  }
  let sound = 0
  for (let round = 0; round < 300; round++) {
    const inputs = [round % 2 ? neighbours() : spread(WIDTHS), spread(WIDTHS), spread([0])]
    const at = run(b.body, inputs)
    if (!at(areSound, 0)) continue
    sound++
    const outside = inputs[0].filter(
      (_, lane) => bitsToFloat(at(confined, lane)) !== bitsToFloat(at(result, lane)),
    )
    expect(outside, JSON.stringify(inputs)).toEqual([])
  }
  expect(sound).toBeGreaterThan(30)
})
