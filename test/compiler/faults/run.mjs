// Plants each fault in turn, and fails unless the tests catch them all. An argument picks faults by a part of their names.
import { spawnSync } from 'node:child_process'
import { FAULTS, findStale, ROOT } from './faults.mjs'

const stale = findStale()
for (const { name, right } of stale)
  console.error(`${name} no longer applies: the file must have this once\n  ${right}`)
if (stale.length) process.exit(1)

const parts = process.argv.slice(2)
const chosen = FAULTS.filter(({ name }) => !parts.length || parts.some((part) => name.includes(part)))

/** The first of those tests that fails, with that fault or none. A file that does not even load is no catch. */
function firstFailure(tests, fault = '') {
  const options = [
    '--config=test/compiler/faults/vitest.config.ts',
    '--project=node',
    '--reporter=json',
    '--bail=1',
  ]
  const { stdout } = spawnSync(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', ...tests, ...options],
    {
      cwd: ROOT,
      env: { ...process.env, FAULT: fault },
      maxBuffer: Infinity,
    },
  )
  return JSON.parse(stdout)
    .testResults.flatMap((file) => file.assertionResults)
    .find(({ status }) => status === 'failed')
}

const broken = firstFailure(new Set(chosen.map(({ tests }) => tests)))
if (broken) throw new Error(`"${broken.fullName}" fails with no fault planted.`)

let caught = 0
for (const fault of chosen) {
  const catcher = firstFailure([fault.tests], fault.name)
  if (catcher) caught++
  console.log(catcher ? `caught  ${fault.name} (${catcher.title})` : `MISSED  ${fault.name}`)
}
console.log(`${caught} of ${chosen.length} faults caught`)
process.exitCode = caught && caught === chosen.length ? 0 : 1
