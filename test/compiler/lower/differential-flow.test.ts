import { test } from 'vitest'
import { expectRight, seedsOf } from './differential.ts'
import { generateFlow } from './generate-flow.ts'

test.each(seedsOf(60))('random control flow %i gives what its source says', (seed) =>
  expectRight(generateFlow(seed), seed),
)
