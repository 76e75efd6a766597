// The project's tests, on source that has the fault named by `FAULT`. No file changes.
import { mergeConfig } from 'vitest/config'
import config from '../../../vitest.config.ts'
import { FAULTS, ROOT } from './faults.mjs'

const fault = FAULTS.find(({ name }) => name === process.env.FAULT)
const plant = {
  name: 'plant-fault',
  enforce: 'pre',
  transform: (code, id) => (id === fault?.file ? code.replace(fault.right, () => fault.wrong) : undefined),
}

export default mergeConfig(config, { root: ROOT, plugins: [plant] })
