// Statements. A jump to where control would arrive anyway needs no `Break`, so each list is told its `tail`:
// the jumps that mean the same as running off its end.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { Case, Func, Statement } from '../check/tree.ts'
import { BUDGETS } from './budgets.ts'
import type { Context } from './context.ts'
import { evaluate } from './expressions.ts'
import type { Target } from './flow.ts'
import { lowerLoop } from './loops.ts'
import { widthOf } from './values.ts'
import { declare, referenceTo } from './variables.ts'

export const JUMPS = { return: 1, break: 2, continue: 4 } as const

type Of<Kind> = Extract<Statement, { kind: Kind }>

interface Branch {
  condition: () => Inst
  body: () => void
}

/** The parameters have been declared. Gives the result. */
export function lowerFunctionBody(c: Context, func: Func): Inst[] {
  const outer = c.result
  const result = (c.result = c.flow.cell(c.b.zeros(widthOf(func.returns))))
  c.b.charge(1)
  c.flow.block((end) => jumpingTo(c, 'return', end, () => lowerList(c, func.body, JUMPS.return)))
  c.result = outer
  // A function that never returns leaves the rest of its caller's expression in place, as dead code.
  c.b.scope.ended = false
  return result.values
}

export function jumpingTo(c: Context, kind: keyof typeof JUMPS, target: Target, build: () => void): void {
  const outer = c.targets[kind]
  c.targets[kind] = target
  build()
  c.targets[kind] = outer
}

export function lowerList(c: Context, list: Statement[], tail: number, start = 0): void {
  const { b } = c
  for (let i = start; i < list.length && !b.unreachable; i++) {
    const statement = list[i]
    const ownTail = i === list.length - 1 ? tail : 0
    b.position = statement.at
    c.unit.observer?.reached(c, statement)
    switch (statement.kind) {
      case 'expression':
        evaluate(c, statement.expression)
        break
      case 'declare': {
        const { variable, initializer } = statement
        if (c.unit.plan.constants.has(variable) || (variable.uses === 0 && !initializer)) break
        const values = initializer && evaluate(c, initializer)
        if (!c.unit.plan.hoisted.has(variable)) declare(c, variable, values)
        else referenceTo(c, variable).store(values ?? b.zeros(widthOf(variable.type)))
        break
      }
      case 'if': {
        // After `if (...) return`, the rest is an `else`, which may yet become selects.
        const rest = (): void => lowerList(c, list, tail, i + 1)
        if (!ownTail && leavesByTail(c, statement, tail)) return lowerIf(c, statement, tail, rest)
        lowerIf(c, statement, ownTail, undefined)
        break
      }
      case 'switch':
        lowerSwitch(c, statement, ownTail)
        break
      case 'loop':
        lowerLoop(c, statement)
        c.unit.observer?.leftLoop(c, statement)
        break
      case 'discard':
        b.add(Op.Discard)
        break
      default:
        if (statement.kind === 'return' && statement.value) {
          const values = evaluate(c, statement.value)
          c.flow.assign(c.result!, values)
        }
        if (!(tail & JUMPS[statement.kind])) c.flow.jump(c.targets[statement.kind]!)
        return
    }
  }
}

/** The jumps that end a list, or 0 if it may run off its end. */
function finalJumps(list: Statement[]): number {
  const last = list.at(-1)
  if (last?.kind !== 'if') return (last && JUMPS[last.kind as keyof typeof JUMPS]) ?? 0
  const otherwise = finalJumps(last.otherwise)
  const arms = otherwise && armJumps(last)
  return arms && arms | otherwise
}

function armJumps({ arms }: Of<'if'>): number {
  let all = 0
  for (const { body } of arms) {
    const jumps = finalJumps(body)
    if (!jumps) return 0
    all |= jumps
  }
  return all
}

function leavesByTail(c: Context, statement: Of<'if'>, tail: number): boolean {
  const mayNest = c.unit.optimize && c.flow.depth < BUDGETS.nestedRegions
  return mayNest && tail !== 0 && !statement.otherwise.length && (armJumps(statement) & tail) !== 0
}

function lowerIf(
  c: Context,
  { arms, otherwise }: Of<'if'>,
  tail: number,
  rest: (() => void) | undefined,
): void {
  const branches = arms.map(({ condition, body }) => ({
    condition: () => evaluate(c, condition)[0],
    body: () => lowerList(c, body, tail),
  }))
  lowerChain(c, branches, rest ?? (() => lowerList(c, otherwise, tail)))
}

/** Runs the first branch whose condition holds. */
function lowerChain(c: Context, branches: Branch[], otherwise: () => void): void {
  const { b, flow } = c
  const nest = (index: number): void => {
    if (index === branches.length) return otherwise()
    flow.branch(branches[index].condition(), branches[index].body, () => nest(index + 1))
  }
  const mayNest = branches.length <= BUDGETS.nestedArms && flow.depth < BUDGETS.nestedRegions
  if (mayNest || branches.length === 1) return nest(0)
  flow.block((end) => {
    for (const { condition, body } of branches) {
      flow.branch(condition(), () => {
        body()
        if (!b.unreachable) flow.jump(end)
      })
      if (b.unreachable) return
    }
    otherwise()
  })
}

/** Cases that fall into one another form a group, and the groups are an `if` chain. */
function lowerSwitch(c: Context, { selector, cases }: Of<'switch'>, outerTail: number): void {
  const { b, flow } = c
  const [value] = evaluate(c, selector)
  const tail = outerTail | JUMPS.break
  const groups: Case[][] = []
  cases.forEach((one, i) => {
    if (i === 0 || finalJumps(cases[i - 1].body)) groups.push([])
    groups.at(-1)!.push(one)
    for (const statement of one.body) {
      if (statement.kind === 'declare' && c.unit.plan.hoisted.has(statement.variable)) {
        declare(c, statement.variable, undefined)
      }
    }
  })

  const hasLabel = (some: Case[]): Inst =>
    some.flatMap((one) => one.labels).reduce((any, label) => b.or(any, b.ieq(value, label)), b.int(0))
  const lowerGroup = (group: Case[]): void => {
    let entered = b.int(0)
    for (const one of group.slice(0, -1)) {
      entered = b.or(entered, hasLabel([one]))
      if (one.isDefault) entered = b.or(entered, b.not(hasLabel(cases)))
      flow.branch(entered, () => lowerList(c, one.body, 0))
      if (b.unreachable) return
    }
    lowerList(c, group.at(-1)!.body, tail)
  }
  const fallback = groups.find((group) => group.some((one) => one.isDefault))
  const branches = groups
    .filter((group) => group !== fallback)
    .map((group) => ({ condition: () => hasLabel(group), body: () => lowerGroup(group) }))
  flow.block((end) =>
    jumpingTo(c, 'break', end, () => lowerChain(c, branches, () => fallback && lowerGroup(fallback))),
  )
}
