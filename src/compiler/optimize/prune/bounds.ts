// Interval arithmetic, as code that runs once for a batch. A value's bounds are one quad, with the least in its even
// lanes and the greatest in its odd ones, so a uniform value is its own bounds and a rising function is one instruction.
// Rounding is monotonic, so doing an op on the ends bounds its rounded results, with no margin.
// Bounds that might overflow or hide a NaN are checked, and one that fails makes all of them unsound.
import { isConstant, type Builder } from '../../../ir/builder.ts'
import { bitsToFloat, PER_LANE, type Inst } from '../../../ir/ir.ts'
import { clamp } from '../../../ir/math.ts'
import * as Op from '../../../ir/opcodes.ts'
import { assumeRange, floatFacts, floatRange, isNeverNegative } from '../ranges.ts'
import { operandsOf } from './operands.ts'
import { identityOf, isIdentity, isNaNTerm, type Condition } from './values.ts'

/** What is checked must stay below this. Then a product of four such values is still finite, and needs no check. */
const LIMIT = 2 ** 30
/** More than the error of the polynomials in `ir/math.ts`, and than the rounding of the code that allows for it. */
const MARGIN = 2 ** -14

// Patterns of `Shuffle`.
const SAME = 0x0123
const LOW = 0x0000
const HIGH = 0x1111
const SWAP = 0x1032
const SWAP_PAIRS = 0x2301
const EVEN_AND_ODD = 0x0527

/** Builds bounds. They hold, and no value that has them is NaN, if what `areSound` gives is true. */
export class Bounds {
  readonly #b: Builder
  readonly #known = new Map<Inst, Inst>()
  readonly #uniforms = new Set<Inst>()
  /** What has to stay below `LIMIT`. */
  readonly #checked: Inst[] = []
  /** The sum of all that is measured. It shows a NaN, which the least and the greatest leave out. */
  #sum: Inst | undefined

  constructor(b: Builder) {
    this.#b = b
  }

  /** `copy` is what stands for the value in the code that is being built. */
  addUniform(value: Inst, copy: Inst): void {
    // The check's facts must not stick to the value itself, which other code sees too.
    const range = floatRange(copy) ? copy : this.#check(this.#b.add(Op.Shuffle, [copy, copy], SAME))
    this.#known.set(value, range)
    this.#uniforms.add(range)
  }

  /** Takes the bounds of values from the quads that run. */
  measure(values: Inst[], copies: Inst[]): void {
    const b = this.#b
    const reduce = (op: number, value: Inst): Inst =>
      b.add(Op.Reduce, [b.float(op === Op.FAdd ? 0 : identityOf(op)), value], op)
    // The builder may share these sums with the shader's own, so they need its shapes.
    const sum = copies.reduce((all, copy) => Object.assign(b.fadd(all, copy), { shape: PER_LANE }))
    // All of these come first, so that they can share a sweep.
    this.#sum = reduce(Op.FAdd, sum)
    const ends = copies.map((copy) => [reduce(Op.FMin, copy), reduce(Op.FMax, copy)])
    values.forEach((value, i) => {
      const [least, greatest] = ends[i]
      const range = this.#join(this.#acrossLanes(Op.FMin, least), this.#acrossLanes(Op.FMax, greatest))
      this.#known.set(value, this.#check(range))
    })
  }

  /** For an instruction that has `operandsOf`, once those have bounds. */
  derive(inst: Inst): void {
    const operands = operandsOf(inst)!.map((operand) => this.#of(operand))
    const range =
      operands.length > 2 ? this.#mix(inst.op, operands) : this.#apply(inst, operands[0], operands[1])
    this.#known.set(inst, floatRange(range) || isNaNTerm(inst) ? range : this.#check(range))
  }

  areSound(): Inst {
    const b = this.#b
    const total = this.#checked.reduce((sum, size) => b.fadd(sum, size), b.fmul(this.#sum!, 0))
    return b.emit(Op.Extract, 0, b.flt(this.#acrossLanes(Op.FAdd, total), LIMIT))
  }

  /** Whether the bounds leave it open that a condition fails in some lane. */
  mayFail(condition: Condition): Inst {
    const b = this.#b
    const reaches = ([lower, upper]: Inst[]): Inst =>
      b.emit(Op.Extract, 1, b.fle(this.#swap(this.#of(upper)), this.#of(lower)))
    return condition.reduce((may, pair) => b.or(may, reaches(pair)), b.int(0))
  }

  /** Brings any bits within the bounds of a value. */
  confine(bits: Inst, value: Inst): Inst {
    return clamp(this.#b, bits, this.#end(LOW, this.#of(value)), this.#end(HIGH, this.#of(value)))
  }

  /** The plain rules would let both weights be 0 at once, or 1. A mix is straight in its weight, so its ends bound it. */
  #mix(op: number, [x, xWeight, y, yWeight]: Inst[]): Inst {
    const b = this.#b
    const other = op === Op.FAdd ? y : this.#swap(y)
    const [first, last] = [
      [LOW, HIGH],
      [HIGH, LOW],
    ].map(([xEnd, yEnd]) =>
      b.add(op, [b.fmul(x, this.#end(xEnd, xWeight)), b.fmul(other, this.#end(yEnd, yWeight))]),
    )
    // It is only straight before it is rounded.
    const size = b.fadd(b.fadd(b.fabs(x), b.fabs(other)), 2 ** -100)
    return b.fadd(
      this.#join(b.fmin(first, last), b.fmax(first, last)),
      b.fmul(size, this.#around(b.float(2 ** -20))),
    )
  }

  #of(value: Inst): Inst {
    return this.#known.get(value)!
  }

  #end(which: number, range: Inst): Inst {
    return this.#b.shuffle(which, range)
  }

  #apply(inst: Inst, x: Inst, y: Inst | undefined): Inst {
    const b = this.#b
    const { op, args } = inst
    switch (op) {
      case Op.FAdd:
        return b.fadd(x, y!)
      case Op.FSub:
        return b.fsub(x, this.#swap(y!))
      case Op.FMul:
        return args[0] === args[1] ? b.fmul(this.#size(x), this.#size(x)) : this.#product(x, y!)
      case Op.FDiv:
        return this.#quotient(x, y!)
      case Op.FNeg:
        return b.fneg(this.#swap(x))
      case Op.FAbs:
        return this.#size(x)
      case Op.FMin:
      case Op.FMax:
        if (!y) return isNaNTerm(inst) ? args[1] : x
        return isIdentity(x, op) ? y : isIdentity(y, op) ? x : b.add(op, [x, y])
      case Op.Sin:
      case Op.Cos:
        return this.#wave(op, x)
      case Op.Exp2:
        return this.#power(x)
      case Op.Log2:
        return b.fadd(b.add(op, [x]), this.#around(b.float(MARGIN)))
      case Op.Or:
        return x
      case Op.Select:
      case Op.And:
      case Op.AndNot:
        return this.#join(b.fmin(x, y!), b.fmax(x, y!))
      // Roots and roundings.
      default:
        return b.add(op, [x])
    }
  }

  #product(x: Inst, y: Inst): Inst {
    const b = this.#b
    if (this.#isPoint(x) && !this.#isPoint(y)) return this.#product(y, x)
    if (this.#isPoint(y)) {
      if (isNeverNegative(y)) return b.fmul(x, y)
      if (isConstant(y)) return b.fmul(this.#swap(x), y)
      // One of the two factors is 0, and both are worked out ahead of the loop.
      return b.fadd(b.fmul(x, b.fmax(y, 0)), b.fmul(this.#swap(x), b.fmin(y, 0)))
    }
    if (isNeverNegative(x) && isNeverNegative(y)) return b.fmul(x, y)
    return this.#ofCorners(Op.FMul, x, y)
  }

  #quotient(x: Inst, y: Inst): Inst {
    const b = this.#b
    if (isConstant(y) && bitsToFloat(y.imm)) return b.fdiv(isNeverNegative(y) ? x : this.#swap(x), y)
    // It is infinite if the divisor may be 0.
    this.#checked.push(b.fdiv(1, this.#size(y)))
    return this.#ofCorners(Op.FDiv, x, y)
  }

  #ofCorners(op: number, x: Inst, y: Inst): Inst {
    const b = this.#b
    const [straight, crossed] = [b.add(op, [x, y]), b.add(op, [x, this.#swap(y)])]
    return this.#sorted(b.fmin(straight, crossed), b.fmax(straight, crossed))
  }

  /** The lesser of the two ends of `lows`, and the greater of those of `highs`. */
  #sorted(lows: Inst, highs: Inst): Inst {
    return this.#join(this.#b.fmin(lows, this.#swap(lows)), this.#b.fmax(highs, this.#swap(highs)))
  }

  /** Between two angles, a sine strays from its chord by at most an eighth of their distance squared. */
  #wave(op: number, x: Inst): Inst {
    const b = this.#b
    const ends = b.add(op, [x])
    const width = b.fsub(x, this.#swap(x))
    // The error of taking whole turns off grows with the angle.
    const error = b.fmul(b.fadd(b.fabs(x), b.fabs(this.#swap(x))), 2 ** -20)
    const slack = b.fadd(b.fmul(b.fmul(width, width), 0.126), b.fadd(error, MARGIN))
    const { low, high } = floatFacts(ends)
    return clamp(b, b.fadd(this.#sorted(ends, ends), this.#around(slack)), low, high)
  }

  #power(x: Inst): Inst {
    const b = this.#b
    const ends = b.fmul(b.add(Op.Exp2, [x]), this.#join(b.float(1 - MARGIN), b.float(1 + MARGIN)))
    // The error of denormal results is not relative.
    return b.fmax(0, b.fadd(ends, this.#around(b.float(2 ** -120))))
  }

  /** The bounds of the absolute value. */
  #size(x: Inst): Inst {
    const b = this.#b
    return isNeverNegative(x) ? x : b.fmax(b.fmax(x, b.fneg(this.#swap(x))), 0)
  }

  #around(size: Inst): Inst {
    return this.#join(this.#b.fneg(size), size)
  }

  #join(low: Inst, high: Inst): Inst {
    return this.#b.shuffle(EVEN_AND_ODD, low, high)
  }

  #swap(x: Inst): Inst {
    return this.#isPoint(x) ? x : this.#b.shuffle(SWAP, x)
  }

  #isPoint(x: Inst): boolean {
    return isConstant(x) || this.#uniforms.has(x)
  }

  #acrossLanes(op: number, value: Inst): Inst {
    const b = this.#b
    return [SWAP_PAIRS, SWAP].reduce((all, pattern) => b.add(op, [all, b.shuffle(pattern, all)]), value)
  }

  /** Leaves it to `areSound` to show that bounds are finite, and takes that as known from here on. */
  #check(range: Inst): Inst {
    this.#checked.push(this.#b.fabs(range))
    const { low, high } = floatFacts(range)
    assumeRange(range, { low: Math.max(low, -LIMIT), high: Math.min(high, LIMIT) })
    return range
  }
}
