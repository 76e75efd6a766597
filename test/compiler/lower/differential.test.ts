// PROGRAMS=5000 runs more programs, and FIRST_SEED others.
import { describe, expect, test } from 'vitest'
import { analyze } from '../../../src/compiler/analyze.ts'
import { BUDGETS } from '../../../src/compiler/lower/budgets.ts'
import { BULK } from './bulk.ts'
import { evaluateWord } from './evaluate.ts'
import { generateFlow } from './generate-flow.ts'
import { generate, UNIFORMS } from './generate.ts'
import { compileOrThrow, irOf, runEveryWay, seeded, withBudgets, wordsOf } from './run.ts'

const [WIDTH, HEIGHT] = [13, 5]
/** Each piece of bulk joins one program in so many. */
const DEFAULT_COUNT = 24
const first = Number(process.env.FIRST_SEED ?? 1)
const count = Number(process.env.PROGRAMS ?? DEFAULT_COUNT)
const seedsOf = (length) => Array.from({ length }, (_, i) => first + i)

/** Past these a shader is refused, which `limits.test.ts` checks. */
const LIMITS = ['instructions', 'privateBytes', 'forcedDepth']
const THRESHOLDS = Object.keys(BUDGETS).filter((name) => !LIMITS.includes(name) && name !== 'inlineSizes')

/** Budgets so small that a short program takes the paths of a long one. */
function tightBudgets(seed) {
  const below = seeded(seed)
  const tightened = THRESHOLDS.filter(() => below(2))
  return Object.fromEntries(tightened.map((name) => [name, Math.min(BUDGETS[name], 4 + below(4))]))
}

function expectRight(source, seed) {
  const results = runEveryWay(source, WIDTH, HEIGHT, UNIFORMS)
  const budgets = tightBudgets(seed)
  const tight = withBudgets(budgets, () => irOf(source) && compileOrThrow(source))
  results.push({ way: JSON.stringify(budgets), words: wordsOf(tight, WIDTH, HEIGHT, { uniforms: UNIFORMS }) })
  const { program } = analyze(source, { stage: 'fragment' })
  const expected = Array.from({ length: WIDTH * HEIGHT }, (_, i) =>
    evaluateWord(program, UNIFORMS, i % WIDTH, Math.floor(i / WIDTH)),
  )
  for (const { way, words } of results) expect(words, `${way}:\n${source}`).toEqual(expected)
}

const pieces = Object.entries(BULK)
const programs = seedsOf(count).map((seed) => {
  const [crosses = '', bulk] = pieces[seed % DEFAULT_COUNT] ?? []
  return { seed, source: generate(seed, bulk), crosses: crosses.split(' ') }
})

describe('a random program gives what its source says, however it is compiled and run', () => {
  test.each(seedsOf(3 * count))('control flow %i', (seed) => expectRight(generateFlow(seed), seed))
  test.each(programs)('whole language $seed', ({ source, seed }) => expectRight(source, seed))
})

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
    expectCrossed(`inlineSizes.${size}`, replaced(size / 2), replaced(size * 2))
  })
})
