// Planting the faults takes minutes, but seeing that each can still be planted does not.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { FAULTS } from './faults.mjs'

test('the source has the text of each fault once', () => {
  const stale = FAULTS.filter(({ file, right }) => readFileSync(file, 'utf8').split(right).length !== 2)
  expect(stale.map(({ name }) => name)).toEqual([])
})
