import { describe, expect, test } from 'vitest'
import { BUDGETS } from '../../../src/compiler/lower/budgets.ts'
import { BULK } from './bulk.ts'
import { expectRight, seedsOf, THRESHOLDS } from './differential.ts'
import { generate } from './generate.ts'
import { compileOrThrow, withBudgets } from './run.ts'

/** Each piece of bulk joins one program in so many. */
const COUNT = 24

const pieces = Object.entries(BULK)
const programs = seedsOf(COUNT).map((seed) => {
  const [crosses = '', bulk] = pieces[seed % COUNT] ?? []
  return { seed, source: generate(seed, bulk), crosses: crosses.split(' ') }
})

test.each(programs)('random program $seed gives what its source says', ({ source, seed }) =>
  expectRight(source, seed),
)

describe('the random programs have code on each side of', () => {
  const codes = new Map()
  const codeOf = (source, optimize) => compileOrThrow(source, { optimize }).code
  const changes = ({ seed, source }, budgets, optimize) => {
    const key = `${seed} ${optimize}`
    if (!codes.has(key)) codes.set(key, codeOf(source, optimize))
    return withBudgets(budgets, () => codeOf(source, optimize)) !== codes.get(key)
  }

  /** Lowering the budget changes some program's code, and so does raising it. */
  function expectCrossed(name, lowered, raised) {
    const candidates = [...programs.filter(({ crosses }) => crosses.includes(name)), ...programs]
    const changesSome = (budgets) =>
      candidates.some((one) => changes(one, budgets, true) || changes(one, budgets, false))
    expect({ under: changesSome(lowered), over: changesSome(raised) }).toEqual({ under: true, over: true })
  }

  test.each(THRESHOLDS)('%s', (name) => expectCrossed(name, { [name]: 0 }, { [name]: 10 * BUDGETS[name] }))

  test.each(BUDGETS.inlineSizes.slice(1))('the size %i of a function to inline', (size) => {
    const replaced = (by) => ({ inlineSizes: BUDGETS.inlineSizes.map((one) => (one === size ? by : one)) })
    // The smallest functions always gain by being inlined, which would hide what their size decides.
    codes.clear()
    withBudgets({ inlineGains: [] }, () =>
      expectCrossed(`inlineSizes.${size}`, replaced(size / 2), replaced(size * 2)),
    )
  })
})
