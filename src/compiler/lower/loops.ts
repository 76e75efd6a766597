import { isConstant } from '../../ir/builder.ts'
import type { Expression } from '../check/tree.ts'
import { BUDGETS } from './budgets.ts'
import type { Context } from './context.ts'
import { countRounds, isBounded, roundsToUnroll, type Counter, type Loop } from './counters.ts'
import { evaluate } from './expressions.ts'
import type { Target } from './flow.ts'
import { JUMPS, jumpingTo, lowerList } from './statements.ts'
import { fromBits } from './values.ts'
import { cellsOf } from './variables.ts'

export function lowerLoop(c: Context, loop: Loop): void {
  const { b, flow, unit } = c
  const facts = unit.plan.loops.get(loop)!
  const { counter } = facts
  const rounds = counter && roundsOf(c, counter)
  const repeat = (): void => {
    const finite = rounds !== undefined || (!!counter && isBounded(counter))
    flow.loop(cellsOf(c, facts.assigned), finite, (end) => lowerRound(c, loop, end))
  }
  const hasRoom = unit.work < BUDGETS.unrolling || facts.budget === BUDGETS.unrollIndexed
  if (!unit.optimize || !hasRoom || rounds === undefined || rounds > roundsToUnroll(facts, c.copies))
    return repeat()

  const outer = c.copies
  c.copies *= Math.max(rounds, 1)
  // Every round still tests the condition, so the result does not rest on the count.
  flow.block((end) => {
    for (let i = 0; i <= rounds && !b.unreachable; i++) lowerRound(c, loop, end)
    if (!b.unreachable) repeat()
  })
  c.copies = outer
}

function roundsOf(c: Context, counter: Counter): number | undefined {
  return countRounds(counter, (node) => {
    const [value] = evaluate(c, node)
    return isConstant(value) ? fromBits(value.imm, node.type.scalar!) : undefined
  })
}

function lowerRound(c: Context, loop: Loop, end: Target): void {
  const { testFirst, condition, step, body, at } = loop
  const { b, flow } = c
  const leaveUnless = (test: Expression): void => {
    b.position = at
    flow.branch(b.not(evaluate(c, test)[0]), () => flow.jump(end))
  }
  if (condition && testFirst) leaveUnless(condition)
  if (b.unreachable) return
  c.unit.observer?.beganRound(c, loop)
  jumpingTo(c, 'break', end, () =>
    flow.block((next) => jumpingTo(c, 'continue', next, () => lowerList(c, body, JUMPS.continue))),
  )
  if (b.unreachable) return
  b.position = at
  if (step) evaluate(c, step)
  if (condition && !testFirst) leaveUnless(condition)
}
