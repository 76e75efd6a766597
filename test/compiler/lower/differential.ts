// Checks a program against the evaluator. PROGRAMS=5000 runs more random ones, and FIRST_SEED others.
import { expect } from 'vitest'
import { analyze } from '../../../src/compiler/analyze.ts'
import { BUDGETS } from '../../../src/compiler/lower/budgets.ts'
import { evaluateWord } from './evaluate.ts'
import { UNIFORMS } from './generate.ts'
import { compileOrThrow, irOf, runEveryWay, seeded, withBudgets, wordsOf } from './run.ts'

const [WIDTH, HEIGHT] = [13, 5]

export const seedsOf = (count) =>
  Array.from(
    { length: Number(process.env.PROGRAMS ?? count) },
    (_, i) => Number(process.env.FIRST_SEED ?? 1) + i,
  )

/** Past these a shader is refused, which `limits.test.ts` checks. */
const LIMITS = ['instructions', 'privateBytes', 'forcedDepth']
export const THRESHOLDS = Object.keys(BUDGETS).filter(
  (name) => !LIMITS.includes(name) && !Array.isArray(BUDGETS[name]),
)

/** Budgets so small that a short program takes the paths of a long one. */
export function tightBudgets(seed) {
  const below = seeded(seed)
  const tightened = THRESHOLDS.filter(() => below(2))
  return Object.fromEntries(tightened.map((name) => [name, Math.min(BUDGETS[name], 4 + below(4))]))
}

/** What the evaluator gives for each pixel. */
export function expectedWords(source, width, height) {
  const { program } = analyze(source, { stage: 'fragment' })
  return Array.from({ length: width * height }, (_, i) =>
    evaluateWord(program, UNIFORMS, i % width, Math.floor(i / width)),
  )
}

/** Optimized and not, on both engines, and under the tight budgets that the seed picks. */
export function expectRight(source, seed = 0) {
  const results = runEveryWay(source, WIDTH, HEIGHT, UNIFORMS)
  const budgets = tightBudgets(seed)
  const tight = withBudgets(budgets, () => irOf(source) && compileOrThrow(source))
  results.push({ way: JSON.stringify(budgets), words: wordsOf(tight, WIDTH, HEIGHT, { uniforms: UNIFORMS }) })
  const expected = expectedWords(source, WIDTH, HEIGHT)
  for (const { way, words } of results) expect(words, `${way}:\n${source}`).toEqual(expected)
}
