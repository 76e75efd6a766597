// Bounds on values, found by looking a few instructions back.
import { isConstant } from '../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'

/** Both ends are included. */
export interface Range {
  low: number
  high: number
}

const REACH = 5
/** Further, since the distance to a scene is a long chain of `min`s, and this search does not branch. */
const NAN_REACH = 100
const ANY_INT: Range = { low: -(2 ** 31), high: 2 ** 31 - 1 }

const assumed = /* @__PURE__ */ new WeakMap<Inst, Range>()

/** Records the bounds of a float `Input`. */
export function assumeRange(input: Inst, low: number, high: number): void {
  assumed.set(input, { low, high })
}

const union = (x: Range, y: Range): Range => ({ low: Math.min(x.low, y.low), high: Math.max(x.high, y.high) })

/** For sums, differences, products, minima and maxima, in exact arithmetic. */
function combine(op: number, x: Range, y: Range): Range {
  if (op === Op.IAdd || op === Op.FAdd) return { low: x.low + y.low, high: x.high + y.high }
  if (op === Op.ISub || op === Op.FSub) return { low: x.low - y.high, high: x.high - y.low }
  if (op === Op.IMin || op === Op.FMin) return { low: Math.min(x.low, y.low), high: Math.min(x.high, y.high) }
  if (op === Op.IMax || op === Op.FMax) return { low: Math.max(x.low, y.low), high: Math.max(x.high, y.high) }
  const corners = [x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high]
  return { low: Math.min(...corners), high: Math.max(...corners) }
}

const unlessWrapped = (range: Range): Range =>
  range.low >= ANY_INT.low && range.high <= ANY_INT.high ? range : ANY_INT

/** Of the bits read as a signed integer. */
export function intRange({ op, args, imm }: Inst, reach = REACH): Range {
  if (op === Op.Const) return { low: imm, high: imm }
  if (reach-- === 0) return ANY_INT
  switch (op) {
    case Op.IAdd:
    case Op.ISub:
    case Op.IMul:
    case Op.IMin:
    case Op.IMax:
      return unlessWrapped(combine(op, intRange(args[0], reach), intRange(args[1], reach)))
    case Op.And:
    case Op.UMin: {
      const [x, y] = [intRange(args[0], reach), intRange(args[1], reach)]
      const high = Math.min(x.low < 0 ? Infinity : x.high, y.low < 0 ? Infinity : y.high)
      return unlessWrapped({ low: 0, high })
    }
    case Op.Or:
    case Op.Xor: {
      const { low, high } = union(intRange(args[0], reach), intRange(args[1], reach))
      return low < 0 ? ANY_INT : { low: 0, high: 2 ** (32 - Math.clz32(high)) - 1 }
    }
    case Op.Shl:
    case Op.IShr:
    case Op.UShr: {
      if (!isConstant(args[1])) return ANY_INT
      const { low, high } = intRange(args[0], reach)
      const count = args[1].imm & 31
      if (op === Op.Shl) return unlessWrapped({ low: low * 2 ** count, high: high * 2 ** count })
      if (op === Op.UShr && low < 0) return unlessWrapped({ low: 0, high: -1 >>> count })
      return { low: low >> count, high: high >> count }
    }
    case Op.Select:
      return union(intRange(args[1], reach), intRange(args[2], reach))
    case Op.FToI: {
      const range = floatRange(args[0], reach)
      return range ? unlessWrapped({ low: Math.trunc(range.low), high: Math.trunc(range.high) }) : ANY_INT
    }
    default:
      return ANY_INT
  }
}

/** Of the bits read as a float, if it is known to be finite. Rounding is monotonic, so it bounds the ends too. */
export function floatRange(inst: Inst, reach = REACH): Range | undefined {
  const { op, args } = inst
  if (op === Op.Const) return rounded({ low: bitsToFloat(inst.imm), high: bitsToFloat(inst.imm) })
  if (op === Op.Input) return assumed.get(inst)
  if (reach-- === 0) return undefined
  switch (op) {
    case Op.IToF:
      return rounded(intRange(args[0], reach))
    case Op.FAdd:
    case Op.FSub:
    case Op.FMul:
    case Op.FMin:
    case Op.FMax: {
      const x = floatRange(args[0], reach)
      if (!x && op === Op.FMin) return clamped(args[0], args[1], reach)
      const y = x && floatRange(args[1], reach)
      return y && rounded(combine(op, x!, y))
    }
    case Op.FDiv: {
      const y = floatRange(args[1], reach)
      const x = y && y.low > 0 ? floatRange(args[0], reach) : undefined
      if (!x || !y) return undefined
      return rounded({
        low: x.low / (x.low < 0 ? y.low : y.high),
        high: x.high / (x.high < 0 ? y.high : y.low),
      })
    }
    case Op.FFloor: {
      const x = floatRange(args[0], reach)
      return x && { low: Math.floor(x.low), high: Math.floor(x.high) }
    }
    case Op.Select: {
      const x = floatRange(args[1], reach)
      const y = x && floatRange(args[2], reach)
      return y && union(x!, y)
    }
    default:
      return undefined
  }
}

/** `min(max(low, x), high)` is finite whatever `x` is, since `FMax` gives its first argument for NaN. */
function clamped(raised: Inst, upper: Inst, reach: number): Range | undefined {
  const low = raised.op === Op.FMax ? floatRange(raised.args[0], reach) : undefined
  const high = low && floatRange(upper, reach)
  return high && { low: Math.min(low!.low, high.low), high: high.high }
}

function rounded(range: Range): Range | undefined {
  const [low, high] = [Math.fround(range.low), Math.fround(range.high)]
  return Number.isFinite(low) && Number.isFinite(high) ? { low, high } : undefined
}

/** An earlier float that is NaN exactly when this one is, or else this one. */
export function nanSourceOf(inst: Inst, reach = NAN_REACH): Inst {
  const argument = reach > 0 && nanArgumentOf(inst)
  return argument ? nanSourceOf(argument, reach - 1) : inst
}

function nanArgumentOf({ op, args: [x, y] }: Inst): Inst | undefined {
  const isFinite = (value: Inst): boolean => isConstant(value) && Number.isFinite(bitsToFloat(value.imm))
  switch (op) {
    case Op.FMin:
    case Op.FMax:
    case Op.FAbs:
    case Op.FNeg:
    case Op.FFloor:
      return x
    case Op.FAdd:
    case Op.FSub:
      return isFinite(y) ? x : isFinite(x) ? y : undefined
    case Op.FMul:
    case Op.FDiv:
      return isFinite(y) && bitsToFloat(y.imm) !== 0 ? x : undefined
    default:
      return undefined
  }
}

/** Whether the float cannot be NaN. It may be infinite. */
export function isNeverNaN(inst: Inst, reach = REACH): boolean {
  const source = nanSourceOf(inst)
  const { op, args, imm } = source
  if (op === Op.Const) return !Number.isNaN(bitsToFloat(imm))
  if (op === Op.UToF || floatRange(source, reach)) return true
  if (reach === 0) return false
  const isNumber = (arg: Inst): boolean => isNeverNaN(arg, reach - 1)
  if (op === Op.Select) return isNumber(args[1]) && isNumber(args[2])
  // Clearing bits cannot make a NaN.
  return op === Op.And ? args.some(isNumber) : op === Op.AndNot && isNumber(args[0])
}

/** Whether the float cannot be below 0. It may be NaN. */
export function isNeverNegative(inst: Inst, reach = REACH): boolean {
  const { op, args } = inst
  if (op === Op.FAbs || op === Op.FSqrt || (op === Op.FMul && args[0] === args[1])) return true
  if (op === Op.Exp2 || (op === Op.FMax && args[1].op === Op.Exp2)) return true
  if ((op === Op.FAdd || op === Op.FMul) && reach > 0 && args.every((arg) => isNeverNegative(arg, reach - 1)))
    return true
  const range = floatRange(op === Op.FMax ? args[0] : inst)
  return !!range && range.low >= 0
}

/** Whether the float cannot be -0, the one value that adding 0 changes. */
export function isNeverNegativeZero({ op, args, imm }: Inst, reach = REACH): boolean {
  if (op === Op.Const) return imm !== 1 << 31
  if (op === Op.FAbs || op === Op.IToF || op === Op.UToF || op === Op.Exp2) return true
  if (op === Op.FMul) return args[0] === args[1]
  if (reach-- === 0) return false
  if (op === Op.FSqrt || op === Op.FSub) return isNeverNegativeZero(args[0], reach)
  return op === Op.FAdd && args.some((arg) => isNeverNegativeZero(arg, reach))
}

/** Whether the value is known to be all ones or all zeros. */
export function isMask({ op, args }: Inst, reach = REACH): boolean {
  if (OPS[op].types[0] === 'm') return true
  const isLogic = op === Op.And || op === Op.Or || op === Op.Xor || op === Op.Not || op === Op.AndNot
  return isLogic && reach > 0 && args.every((arg) => isMask(arg, reach - 1))
}
