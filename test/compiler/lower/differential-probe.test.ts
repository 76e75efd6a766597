import { probe, probePicture } from 'unplugin-softshade/probe'
import { expect, test } from 'vitest'
import { ENGINES } from '../../engines.ts'
import { seedsOf, tightBudgets } from './differential.ts'
import { generateFlow } from './generate-flow.ts'
import { generate, UNIFORMS } from './generate.ts'
import { compileOrThrow, withBudgets, wordsOf } from './run.ts'

const [width, height] = [3, 3]

const flatten = (steps) =>
  steps.flatMap((step) => [
    step,
    ...flatten(step.steps ?? step.rounds?.flatMap((round) => round.steps) ?? []),
  ])

test.each(seedsOf(4))(
  'the probes of random program %i agree with its picture and with each other',
  (seed) => {
    const source = (seed % 2 ? generate : generateFlow)(seed)
    const shader = withBudgets(seed % 4 < 2 ? {} : tightBudgets(seed), () =>
      compileOrThrow(source, { probe: true }),
    )
    const options = { width, height, uniforms: UNIFORMS, engine: ENGINES[seed % ENGINES.length] }
    const pixelsByLine = new Map()
    wordsOf(shader, width, height, options).forEach((word, i) => {
      const pixel = [i % width, height - 1 - Math.floor(i / width)]
      const { steps, endsWithin } = probe(shader, { ...options, pixel, rounds: Infinity })
      expect([steps.at(-2), endsWithin], source).toMatchObject([{ name: 'w', value: word }, []])
      const tests = flatten(steps).filter(({ kind }) => kind === 'if' || kind === 'loop' || kind === 'switch')
      for (const line of new Set(tests.map(({ line }) => line)))
        pixelsByLine.set(line, (pixelsByLine.get(line) ?? 0) + 1)
    })
    const { ran } = probePicture(shader, options)
    const starts = ran.filter(({ text }) => /^(?:if|while|switch) ?\(/.test(text))
    expect(
      starts.map(({ pixels }) => pixels),
      source,
    ).toEqual(starts.map(({ line }) => pixelsByLine.get(line)))
  },
)
