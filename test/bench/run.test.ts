import { expect, test, vi } from 'vitest'
import { CHECKOUT, createProject, run } from '../plugin/project.ts'

test.each([
  ['compare', 'llvmpipe is not installed'],
  ['frames', 'llvmpipe is not installed'],
  ['compare --peers none', 'needs a peer'],
  ['compare --peers wasm', 'needs a peer'],
])('without Mesa, `bench %s` fails', async (line, message) => {
  vi.stubEnv('MESA', createProject().root)
  expect(await run(process.execPath, ['test/bench/run.mjs', ...line.split(' ')], CHECKOUT)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  })
})
