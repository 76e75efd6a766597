// PROGRAMS=5000 runs more programs, and FIRST_SEED others.
import { expect, test } from 'vitest'
import { analyze } from '../../../src/compiler/analyze.ts'
import { evaluateWord } from './evaluate.ts'
import { generate, UNIFORMS } from './generate.ts'
import { runEveryWay, shaderOf } from './run.ts'

const [WIDTH, HEIGHT] = [13, 5]
const first = Number(process.env.FIRST_SEED ?? 1)
const seeds = Array.from({ length: Number(process.env.PROGRAMS ?? 30) }, (_, i) => first + i)

test.each(seeds)('random program %i gives what its source says, however it is compiled and run', (seed) => {
  const source = shaderOf(generate(seed))
  const results = runEveryWay(source, WIDTH, HEIGHT, UNIFORMS)
  const { program } = analyze(source, { stage: 'fragment' })
  const expected = Array.from({ length: WIDTH * HEIGHT }, (_, i) =>
    evaluateWord(program, UNIFORMS, i % WIDTH, Math.floor(i / WIDTH)),
  )
  for (const { way, words } of results) expect(words, `${way}:\n${source}`).toEqual(expected)
})
