// Bounds on values, found by looking a few instructions back.
import { isConstant } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'
import {
  combine,
  deriveFloatFacts,
  floatsWithin,
  mayBeInfinite,
  union,
  unknownFloat,
  type FloatFacts,
  type Range,
} from './floats.ts'

const REACH = 5
/** Further, since the distance to a scene is a long expression. What is found of floats is kept, so this costs little. */
const FLOAT_REACH = 40
/** How many instructions are looked at to see whether one value's NaN reaches another. */
const NAN_STEPS = 60
const ANY_INT: Range = { low: -(2 ** 31), high: 2 ** 31 - 1 }

/** These give NaN if any argument is. */
// prettier-ignore
const PASSES_NAN = /* @__PURE__ */ new Set([
  Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FSqrt, Op.FAbs, Op.FNeg, Op.FFloor, Op.Sin, Op.Cos,
])

/** Records bounds of a float that its instructions do not show. */
export function assumeRange(value: Inst, range: Range, nanCauses: Inst[] = []): void {
  value.facts = floatsWithin(range, nanCauses)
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

/** Of the bits read as a float. */
export function floatFacts(inst: Inst, reach = FLOAT_REACH): FloatFacts {
  let facts = inst.facts as FloatFacts | undefined
  if (facts) return facts
  if (reach === 0) return unknownFloat(inst)
  if (inst.op === Op.IToF) facts = floatsWithin(intRange(inst.args[0], Math.min(reach - 1, REACH)))
  else if (inst.op === Op.UToF) facts = floatsWithin({ low: 0, high: 2 ** 32 })
  else facts = deriveFloatFacts(inst, (arg) => floatFacts(arg, reach - 1))
  inst.facts = facts
  return facts
}

/** Of the bits read as a float, if it is known to be finite. */
export function floatRange(inst: Inst, reach?: number): Range | undefined {
  const facts = floatFacts(inst, reach)
  return !facts.nanCauses.length && !mayBeInfinite(facts) ? facts : undefined
}

/** Whether the float cannot be NaN. It may be infinite. */
export const isNeverNaN = (inst: Inst): boolean => !floatFacts(inst).nanCauses.length

/** Whether `x` can only be NaN where `y` is too. */
export function isNaNOnlyWith(x: Inst, y: Inst): boolean {
  let steps = NAN_STEPS
  function reaches(cause: Inst, inst: Inst): boolean {
    if (inst.id <= cause.id || steps-- <= 0) return inst === cause
    const { op, args } = inst
    if (op === Op.FMin || op === Op.FMax) return reaches(cause, args[0])
    // NaNs that come from one have a bit in common, unless that one is signalling.
    if (op === Op.And) return reaches(cause, args[0]) && reaches(cause, args[1])
    return PASSES_NAN.has(op) && (reaches(cause, args[0]) || (args.length > 1 && reaches(cause, args[1])))
  }
  return floatFacts(x).nanCauses.every((cause) => reaches(cause, y))
}

/** Whether the float cannot be below 0. It may be NaN. */
export const isNeverNegative = (inst: Inst): boolean => floatFacts(inst).low >= 0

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
  return isLogic && reach-- > 0 && isMask(args[0], reach) && (op === Op.Not || isMask(args[1], reach))
}
