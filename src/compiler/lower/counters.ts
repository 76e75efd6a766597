// Recognises `for (...; i < bound; i += amount)` and its kin, and says which such loops are worth unrolling.
import { mapList } from '../../ir/lists.ts'
import {
  leftChain,
  type BinaryOperator,
  type Expression,
  type Statement,
  type Variable,
} from '../check/tree.ts'
import { BUDGETS } from './budgets.ts'

export type Loop = Extract<Statement, { kind: 'loop' }>

export interface Counter {
  variable: Variable
  /** An expression that reads it. */
  reader: Expression
  /** The loop goes on only while `variable test bound`. */
  test: BinaryOperator
  bound: Expression
  update: BinaryOperator
  /** 1 when left out. */
  amount: Expression | undefined
}

export interface LoopFacts {
  /** The variables from outside that it may assign, through calls too. */
  assigned: Set<Variable>
  /** Set when only the loop's step changes the counter, and nothing changes its bound or its amount. */
  counter: Counter | undefined
  /** The estimated size of one round. */
  cost: number
  /** How large it may be when unrolled, which depends on what a constant counter would save. */
  budget: number
}

const MIRRORED: Partial<Record<BinaryOperator, BinaryOperator>> = {
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
  '!=': '!=',
}

/** Goes by the loop's header alone. */
export function findCounter({ testFirst, condition, step }: Loop): Counter | undefined {
  if (!testFirst || !condition || !step) return undefined
  const tests = conjuncts(condition)
  for (const item of step.kind === 'sequence' ? step.items : [step]) {
    if (item.kind !== 'step' && item.kind !== 'assign') continue
    const update = item.kind === 'assign' ? item.operator : item.delta > 0 ? '+' : '-'
    const reader = item.target
    if (!update || reader.kind !== 'variable' || reader.type.kind !== 'scalar') continue
    const { variable } = reader
    const amount = item.kind === 'assign' ? item.value : undefined
    const isCounter = (node: Expression): boolean => node.kind === 'variable' && node.variable === variable
    for (const test of variable.storage === 'local' ? tests : []) {
      if (test.kind !== 'binary' || !MIRRORED[test.operator]) continue
      const { operator, left, right } = test
      if (isCounter(left)) return { variable, reader, test: operator, bound: right, update, amount }
      if (isCounter(right))
        return { variable, reader, test: MIRRORED[operator]!, bound: left, update, amount }
    }
  }
  return undefined
}

function conjuncts(node: Expression): Expression[] {
  if (node.kind !== 'binary' || node.operator !== '&&') return [node]
  const chain = leftChain(node)
  const links = chain.slice(chain.findLastIndex((link) => link.operator !== '&&') + 1)
  return [links[0].left, ...mapList(links, (link) => link.right)]
}

/** The most rounds that the loop can run, if its header has known values and they are few. */
export function countRounds(
  { reader, test, bound, update, amount }: Counter,
  valueOf: (node: Expression) => number | undefined,
): number | undefined {
  let value = valueOf(reader)
  const limit = valueOf(bound)
  const by = amount ? valueOf(amount) : 1
  if (value === undefined || limit === undefined || by === undefined) return undefined
  const { scalar } = reader.type
  for (let rounds = 0; rounds <= BUDGETS.rounds; rounds++) {
    const goesOn =
      test === '!='
        ? value !== limit
        : value === limit
          ? test.length > 1
          : value < limit === (test[0] === '<')
    if (!goesOn) return rounds
    const next = advance(value, update, by)
    // A counter that wraps round is not followed.
    if (scalar !== 'float' && Math.trunc(next) !== (scalar === 'int' ? next | 0 : next >>> 0)) break
    value = scalar === 'float' ? Math.fround(next) : Math.trunc(next)
    if (Number.isNaN(value)) break
  }
  return undefined
}

function advance(value: number, update: BinaryOperator, by: number): number {
  if (update === '+' || update === '-') return update === '+' ? value + by : value - by
  if (update === '*' || update === '/') return update === '*' ? value * by : value / by
  if (update === '<<') return value * 2 ** (by & 31)
  return update === '>>' ? Math.floor(value / 2 ** (by & 31)) : NaN
}

/** Whether the loop ends whatever its bound: an integer that moves toward it one at a time cannot miss it. */
export function isBounded({ reader, test, update, amount }: Counter): boolean {
  return reader.type.scalar !== 'float' && !amount && test === (update === '+' ? '<' : '>')
}

/** The most rounds worth unrolling, in code that is itself repeated `copies` times. */
export const roundsToUnroll = ({ cost, budget }: LoopFacts, copies: number): number =>
  Math.max(budget / (cost * copies), 1)
