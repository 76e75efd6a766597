// Planting the faults takes minutes, but seeing that each can still be planted does not.
import { expect, test } from 'vitest'
import { findStale } from './faults.mjs'

test('the source has the text of each fault once', () => {
  expect(findStale().map(({ name }) => name)).toEqual([])
})
