// Finds contests: chains of `min` or of `max`, with the selects that go with them, as in
// `if (d < nearest) { nearest = d; material = 2; }`. Only the results of a contest's last step are used elsewhere.
import { isConstant } from '../../../ir/builder.ts'
import { createInst, NO_ARGS, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { maskOf, sidesOf } from '../branch.ts'
import type { UsersOf } from '../positions.ts'
import { isExtreme, isNaNTerm } from './values.ts'

/** A term with more users is needed in any case, and searching them for each `min` would take long. */
const MOST_USERS = 16

/** Compares the best so far with one more term. */
export interface Step {
  /** An `FMin` or an `FMax`. */
  result: Inst
  /** Its arguments. The first step keeps the contest's first term. */
  kept: Inst
  term: Inst
  /** A comparison of those two, which only the riders use. */
  test: Inst | undefined
  riders: Rider[]
}

/** A select that keeps what it had wherever the term loses. */
export interface Rider {
  result: Inst
  kept: Inst
  taken: Inst
}

/** Whether the step's test holds where its term loses. */
export const holdsForKept = ({ result, test, kept }: Step): boolean =>
  (test!.args[0] === kept) === (result.op === Op.FMin)

/** The same step, as one that keeps its term. */
export const swapped = (step: Step): Step => ({
  ...step,
  kept: step.term,
  term: step.kept,
  riders: step.riders.map((rider) => ({ ...rider, kept: rider.taken, taken: rider.kept })),
})

export function findContests(stretch: Inst[], usersOf: UsersOf): Step[][] {
  const inside = new Set(stretch)
  const byResult = new Map<Inst, Step[]>()
  for (const result of stretch.filter(isContested)) {
    const [a, b] = result.args
    const steps = [stepOf(result, a, b, usersOf, inside), stepOf(result, b, a, usersOf, inside)]
    const [own, other] = steps.map((step) => {
      const earlier = step.kept.op === result.op && byResult.get(step.kept)
      return earlier && continues(earlier.at(-1)!, step, usersOf) ? earlier : []
    })
    const [contest, step] = other.length > own.length ? [other, steps[1]] : [own, steps[0]]
    if (contest.length) byResult.delete(step.kept)
    contest.push(step)
    byResult.set(result, contest)
  }
  // A clamp seldom holds for a whole batch.
  return [...byResult.values()].filter((steps) => steps.length > 1 || !steps[0].result.args.some(isConstant))
}

/** The results of the selects that would go with an instruction, wherever they stand. */
export function ridersOf(inst: Inst, usersOf: UsersOf): Inst[] {
  const test = isContested(inst) && testOf(inst, usersOf)
  return test ? usersOf(test).map((reader) => riderOf(reader, test, true, usersOf).result) : []
}

function isContested(inst: Inst): boolean {
  if (!isExtreme(inst) || !inst.shape || isNaNTerm(inst)) return false
  // `exp2` passes NaN on with an `FMax` that its argument never wins.
  const [a, b] = inst.args
  return b.op !== Op.Exp2 || b.args[0] !== a
}

/** Riders count only if all of the step can be done at once. */
function stepOf(result: Inst, kept: Inst, term: Inst, usersOf: UsersOf, inside: Set<Inst>): Step {
  const plain: Step = { result, kept, term, test: undefined, riders: [] }
  const test = testOf(result, usersOf)
  if (!test || !inside.has(test)) return plain
  const step = { ...plain, test }
  step.riders = usersOf(test).map((reader) => riderOf(reader, test, holdsForKept(step), usersOf))
  const first = step.riders.reduce((id, rider) => Math.min(id, rider.result.id), result.id)
  const isEarlier = (side: Inst): boolean => isConstant(side) || (side !== test && side.id < first)
  const fits = (rider: Rider): boolean =>
    inside.has(rider.result) && isEarlier(rider.kept) && isEarlier(rider.taken)
  return step.riders.every(fits) ? step : plain
}

/** Finds a comparison of the same two values that only selects use. */
function testOf({ args: [a, b] }: Inst, usersOf: UsersOf): Inst | undefined {
  const users = usersOf(isConstant(b) ? a : b)
  if (users.length > MOST_USERS) return undefined
  const test = users.find(
    ({ op, args }) => (op === Op.FLt || op === Op.FLe) && args.includes(a) && args.includes(b),
  )
  return test && usersOf(test).every((user) => maskOf(user) === test) ? test : undefined
}

function riderOf(reader: Inst, test: Inst, keepsIfSet: boolean, usersOf: UsersOf): Rider {
  let sides = sidesOf(reader, test, createInst(Op.Const))
  let result = reader
  // The rules make a select between constants into `(test & (a ^ b)) ^ b`.
  const users = usersOf(reader)
  const [user] = users
  if (users.length === 1 && user.op === Op.Xor && isConstant(user.args[1]) && sides.every(isConstant)) {
    sides = sides.map(({ imm }) => createInst(Op.Const, NO_ARGS, imm ^ user.args[1].imm))
    result = user
  }
  return { result, kept: sides[keepsIfSet ? 0 : 1], taken: sides[keepsIfSet ? 1 : 0] }
}

/** Whether all that a step gives goes only into the next, and there to the side that a winning term replaces. */
function continues(step: Step, next: Step, usersOf: UsersOf): boolean {
  const isCarried = ({ result }: Rider): boolean =>
    usersOf(result).length === 1 && next.riders.some(({ kept }) => kept === result)
  return usersOf(step.result).length === (next.test ? 2 : 1) && step.riders.every(isCarried)
}
