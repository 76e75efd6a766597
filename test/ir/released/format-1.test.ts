// Modules that version 0.1.0 compiled, with what it made of them. Between them they use every op that it can store.
import { readFileSync } from 'node:fs'
import * as compute from 'unplugin-softshade/compute'
import * as functions from 'unplugin-softshade/functions'
import * as runtime from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'
import { expectClose } from '../../runtime/harness.ts'
import { resultsOf } from './use.mjs'

const released = JSON.parse(
  readFileSync(new URL('../../fixtures/format-1/released.json', import.meta.url), 'utf8'),
)

test.each(['wasm', 'interpreter'])('modules of format 1 still give their results on %s', (engine) => {
  const { pictures, values } = resultsOf({ ...runtime, ...compute, ...functions }, released.modules, engine)
  expect(values).toEqual(released.values)
  // Filtering and interpolation belong to the runtime, which may come to round them in another way.
  for (const name in released.pictures) expectClose(pictures[name], released.pictures[name], 1)
})
