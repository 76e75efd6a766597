// What is known of an op's float result, given what is known of its arguments.
import { bitsToFloat, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** Both ends are included. */
export interface Range {
  low: number
  high: number
}

/** The range holds whenever the value is a number, and its ends may be infinite. */
export interface FloatFacts extends Range {
  /** The value is NaN only if one of these is. So with none it never is, and with itself nothing is known. */
  nanCauses: Inst[]
}

const MOST_CAUSES = 6
const ANY_FLOAT: Range = { low: -Infinity, high: Infinity }
/** A little more than 1, for the error of the polynomials. */
const WAVE: Range = { low: -1.001, high: 1.001 }

/** Rounding is monotonic, so the ends of exact results round to those of the floats. An end that is NaN is open. */
export const floatsWithin = ({ low, high }: Range, nanCauses: Inst[] = []): FloatFacts => ({
  low: Number.isNaN(low) ? -Infinity : Math.fround(low),
  high: Number.isNaN(high) ? Infinity : Math.fround(high),
  nanCauses,
})

export const unknownFloat = (inst: Inst): FloatFacts => floatsWithin(ANY_FLOAT, [inst])

export const mayBeInfinite = ({ low, high }: Range): boolean => low === -Infinity || high === Infinity
const mayBeZero = ({ low, high }: Range): boolean => low <= 0 && high >= 0

export const union = (x: Range, y: Range): Range => ({
  low: Math.min(x.low, y.low),
  high: Math.max(x.high, y.high),
})

/** For sums, differences, products, quotients, minima and maxima, in exact arithmetic. */
export function combine(op: number, x: Range, y: Range): Range {
  if (op === Op.IAdd || op === Op.FAdd) return { low: x.low + y.low, high: x.high + y.high }
  if (op === Op.ISub || op === Op.FSub) return { low: x.low - y.high, high: x.high - y.low }
  if (op === Op.IMin || op === Op.FMin) return { low: Math.min(x.low, y.low), high: Math.min(x.high, y.high) }
  if (op === Op.IMax || op === Op.FMax) return { low: Math.max(x.low, y.low), high: Math.max(x.high, y.high) }
  // Where 0 meets infinity, the numbers nearby give 0 or what another corner gives.
  const corner = (a: number, b: number): number => (op === Op.FDiv ? a / b : a * b) || 0
  const corners = [corner(x.low, y.low), corner(x.low, y.high), corner(x.high, y.low), corner(x.high, y.high)]
  return { low: Math.min(...corners), high: Math.max(...corners) }
}

function sizeOf({ low, high }: Range): Range {
  return { low: Math.max(low, -high, 0), high: Math.max(-low, high) }
}

export function deriveFloatFacts(inst: Inst, factsOf: (arg: Inst) => FloatFacts): FloatFacts {
  const { op, args, imm } = inst
  switch (op) {
    case Op.Const: {
      const value = bitsToFloat(imm)
      return Number.isNaN(value) ? unknownFloat(inst) : { low: value, high: value, nanCauses: [] }
    }
    case Op.Exp2:
      return floatsWithin({ low: 0, high: Infinity })
    case Op.FAbs:
    case Op.FNeg:
    case Op.FFloor:
    case Op.FSqrt:
    case Op.Sin:
    case Op.Cos:
      return deriveUnary(inst, factsOf(args[0]))
    case Op.FAdd:
    case Op.FSub:
    case Op.FMul:
    case Op.FDiv:
      return deriveArithmetic(inst, factsOf(args[0]), factsOf(args[1]))
    case Op.FMin:
    case Op.FMax: {
      const [x, y] = [factsOf(args[0]), factsOf(args[1])]
      // With a NaN they give their first argument.
      const range = combine(op, x, y)
      return floatsWithin(y.nanCauses.length ? union(range, x) : range, x.nanCauses)
    }
    case Op.Select:
    case Op.Shuffle: {
      const [x, y] = [factsOf(args.at(-2)!), factsOf(args.at(-1)!)]
      return floatsWithin(union(x, y), causesOfEither(inst, x, y))
    }
    // Clearing bits cannot make a NaN.
    case Op.And: {
      const [x, y] = [factsOf(args[0]).nanCauses, factsOf(args[1]).nanCauses]
      return floatsWithin(ANY_FLOAT, x.length <= y.length ? x : y)
    }
    case Op.AndNot:
      return floatsWithin(ANY_FLOAT, factsOf(args[0]).nanCauses)
    default:
      return unknownFloat(inst)
  }
}

function deriveUnary(inst: Inst, x: FloatFacts): FloatFacts {
  const { low, high, nanCauses } = x
  switch (inst.op) {
    case Op.FAbs:
      return floatsWithin(sizeOf(x), nanCauses)
    case Op.FNeg:
      return { low: -high, high: -low, nanCauses }
    case Op.FFloor:
      return { low: Math.floor(low), high: Math.floor(high), nanCauses }
    case Op.FSqrt:
      return floatsWithin(
        { low: Math.sqrt(Math.max(low, 0)), high: Math.sqrt(high) },
        low < 0 ? [inst] : nanCauses,
      )
    default:
      return floatsWithin(WAVE, mayBeInfinite(x) ? [inst] : nanCauses)
  }
}

function deriveArithmetic(inst: Inst, x: FloatFacts, y: FloatFacts): FloatFacts {
  const { op, args } = inst
  if (op === Op.FMul && args[0] === args[1])
    return floatsWithin(combine(op, sizeOf(x), sizeOf(x)), x.nanCauses)
  const range = op === Op.FDiv && mayBeZero(y) ? ANY_FLOAT : combine(op, x, y)
  return floatsWithin(range, mayMakeNaN(op, x, y) ? [inst] : causesOfEither(inst, x, y))
}

/** Whether it can give NaN for two numbers. */
function mayMakeNaN(op: number, x: Range, y: Range): boolean {
  if (op === Op.FMul) return (mayBeZero(x) && mayBeInfinite(y)) || (mayBeInfinite(x) && mayBeZero(y))
  if (op === Op.FDiv) return (mayBeZero(x) && mayBeZero(y)) || (mayBeInfinite(x) && mayBeInfinite(y))
  const [least, most] = op === Op.FAdd ? [y.low, y.high] : [-y.high, -y.low]
  return (x.high === Infinity && least === -Infinity) || (x.low === -Infinity && most === Infinity)
}

function causesOfEither(inst: Inst, { nanCauses: x }: FloatFacts, { nanCauses: y }: FloatFacts): Inst[] {
  if (!x.length || !y.length) return x.length ? x : y
  const causes = x.concat(y.filter((cause) => !x.includes(cause)))
  return causes.length > MOST_CAUSES ? [inst] : causes
}
