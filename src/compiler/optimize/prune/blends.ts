// Finds smooth minima and maxima, such as `mix(b, a, h) - k * h * (1.0 - h)`. Their forms are many, but each has a clamped
// weight, and at an end of that gives just one of its arguments.
import { isConstant } from '../../../ir/builder.ts'
import { bitsToFloat, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import type { UsersOf } from '../positions.ts'
import {
  beats,
  clampedOf,
  flooredOf,
  isExtreme,
  isIdentity,
  isNaNTerm,
  isNumber,
  type Condition,
} from './values.ts'

/** One of a chain, in which each blends what the one before gave with a new term. */
export interface Blend {
  result: Inst
  kept: Inst
  /** All that depends on `kept`, in order, ending with `result`. */
  members: Inst[]
  /** When the result is `kept`, and when it is the new term. */
  keeps: Condition
  replaces: Condition
  /** Whether it makes 0 of a -0 that it keeps, as most do. */
  levels: boolean
}

/** What a value comes to at an end of a weight. */
type Outcome = number | { value: Inst; isNegated: boolean }

/** When a weight is at one of its ends, and what the result is then. */
interface End {
  when: Condition
  value: Inst
  isNegated: boolean
}

/** How many instructions lie between a weight and the result at most, and how many a blend has. */
const REACH = 5
const MOST_MEMBERS = 20

const ARITHMETIC = [Op.FAdd, Op.FSub, Op.FMul, Op.FDiv]
/** The sign of a zero changes nothing but the sign of a zero in these. `And` is for passing NaN on. */
const BLENDING = new Set([...ARITHMETIC, Op.FAbs, Op.FNeg, Op.FMin, Op.FMax, Op.And])

export function findBlendChains(stretch: Inst[], usersOf: UsersOf): Blend[][] {
  const inside = new Set(stretch)
  const taken = new Set<Inst>()
  const byLast = new Map<Inst, Blend[]>()
  for (const result of stretch) {
    if (result.op !== Op.FAdd && result.op !== Op.FSub) continue
    const weight = weightOf(result, REACH)
    const ends = weight && endsOf(result, weight)
    if (!ends) continue
    // Only `min(a, b) - 0.0` is sure to give its argument's very bits.
    const levels = result.op === Op.FAdd || !!clampedOf(weight)
    const blends = [ends, ends.toReversed()].flatMap(([own, other]) => {
      const members = !own.isNegated && dependentsOf(own.value, result, inside, usersOf)
      if (!members || members.some((member) => taken.has(member))) return []
      if (members.includes(other.value) || !members.includes(weight)) return []
      return [{ result, kept: own.value, members, keeps: own.when, replaces: other.when, levels }]
    })
    const chainBefore = ({ kept }: Blend): Blend[] => {
      const chain = byLast.get(kept)
      return chain?.[0].levels === levels ? chain : []
    }
    const [blend] = blends.sort(
      (a, b) => chainBefore(b).length - chainBefore(a).length || a.kept.index - b.kept.index,
    )
    if (!blend) continue
    const earlier = chainBefore(blend)
    if (earlier.length) byLast.delete(blend.kept)
    byLast.set(result, [...earlier, blend])
    for (const member of blend.members) taken.add(member)
  }
  return [...byLast.values()]
}

/** Finds a clamp among the factors of a sum's two parts, also as `1.0 - clamp`. */
function weightOf(inst: Inst, reach: number): Inst | undefined {
  if (clampedOf(inst) || flooredOf(inst)) return inst
  if (!reach || !ARITHMETIC.includes(inst.op)) return undefined
  const isSum = inst.op === Op.FAdd || inst.op === Op.FSub
  for (const arg of inst.args.toReversed()) {
    const weight = (!isSum || reach === REACH || isNumber(inst.args[0], 1)) && weightOf(arg, reach - 1)
    if (weight) return weight
  }
  return undefined
}

function endsOf(result: Inst, weight: Inst): [End, End] | undefined {
  const clamped = clampedOf(weight)
  const floor = clamped ? weight.args[0] : weight
  const zero = floor.args.find(isConstant)!
  const atZero: Condition = [[flooredOf(floor)!, zero]]
  const low = outcomeOf(result, weight, 0, REACH)
  if (typeof low === 'number') return undefined
  if (clamped) {
    const high = outcomeOf(result, weight, 1, REACH)
    if (typeof high === 'number') return undefined
    return [
      { when: atZero, ...low },
      { when: [[weight.args[1], clamped]], ...high },
    ]
  }
  // As in `min(a, b) - h * h * k`, where the `min` decides.
  const extreme = extremeOf(low.value)
  const factors = factorsOf(result.args[result.args[0] === low.value ? 1 : 0], weight, REACH)
  if (!extreme || low.isNegated || zero.imm || !result.args.includes(low.value)) return undefined
  // So that the product is 0, and not -0.
  for (const factor of factors) atZero.push([zero, factor])
  const [a, b] = extreme
  return [
    { when: [...atZero, beats(low.value.op, a, b)], value: a, isNegated: false },
    { when: [...atZero, beats(low.value.op, b, a)], value: b, isNegated: false },
  ]
}

/** What a product multiplies a weight by, or divides it by. */
function factorsOf(inst: Inst, weight: Inst, reach: number): Inst[] {
  if (inst === weight) return []
  const isProduct = reach > 0 && (inst.op === Op.FMul || inst.op === Op.FDiv)
  return isProduct ? inst.args.flatMap((arg) => factorsOf(arg, weight, reach - 1)) : [inst]
}

/** The two terms of a `min` or a `max`, without what passes NaN on. */
function extremeOf(inst: Inst): Inst[] | undefined {
  if (!isExtreme(inst)) return undefined
  const {
    op,
    args: [a, b],
  } = inst
  return [a.op === op && isNaNTerm(a.args[0]) && isIdentity(a.args[0].args[1], op) ? a.args[1] : a, b]
}

/** All values are taken as finite, which their bounds will have shown. */
function outcomeOf(inst: Inst, weight: Inst, end: number, reach: number): Outcome {
  const itself = { value: inst, isNegated: false }
  if (inst === weight) return end
  if (isConstant(inst)) return bitsToFloat(inst.imm)
  const { op, args } = inst
  if (!reach || !ARITHMETIC.includes(op)) return itself
  const [x, y] = args.map((arg) => outcomeOf(arg, weight, end, reach - 1))
  if (op === Op.FDiv) return x === 0 ? 0 : itself
  if (op === Op.FMul) return x === 0 || y === 0 ? 0 : x === 1 ? y : y === 1 ? x : itself
  if (y === 0) return x
  if (op === Op.FSub && x === 1 && y === 1) return 0
  if (x !== 0) return itself
  return op === Op.FAdd ? y : typeof y === 'number' ? -y : { ...y, isNegated: !y.isNegated }
}

/** Gives all that is made of a value, if that is little, and leads only to `result`. */
function dependentsOf(value: Inst, result: Inst, inside: Set<Inst>, usersOf: UsersOf): Inst[] | undefined {
  if (value === result || isConstant(value)) return undefined
  const found = new Set([value])
  for (const inst of found) {
    if (inst === result) continue
    for (const user of usersOf(inst)) {
      if (
        !inside.has(user) ||
        !BLENDING.has(user.op) ||
        user.index > result.index ||
        found.size > MOST_MEMBERS
      )
        return undefined
      found.add(user)
    }
  }
  return [...found].slice(1).sort((a, b) => a.index - b.index)
}
