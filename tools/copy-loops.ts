import MagicString from 'magic-string'
import type { Plugin } from 'rollup'
import { PRIMITIVES } from '../src/ir/ops.ts'
import { applyMeaning, loopOver } from '../src/kernels/engines/interpreter/steps.ts'

/** At least one for each op that uses it. They gzip to almost nothing. */
const COPIES = [
  { name: 'loopOver', original: loopOver, count: 64 },
  { name: 'applyMeaning', original: applyMeaning, count: Object.keys(PRIMITIVES).length },
]

/** Gives each of the interpreter's ops its own copy of the functions that run it. `copiesOf` says why. */
export function copyLoops(): Plugin {
  return {
    name: 'copy-loops',
    transform: {
      filter: { id: /interpreter\/steps\.ts$/ },
      handler(code) {
        const edited = new MagicString(code)
        for (const { name, original, count } of COPIES) {
          const call = `copiesOf(${name})`
          if (!code.includes(call)) this.error(`Found no \`${call}\`, without which the interpreter is slow.`)
          edited.replace(call, () => `copiesOf(${Array(count).fill(original).join(',\n')})`)
        }
        return { code: edited.toString(), map: edited.generateMap({ hires: 'boundary' }) }
      },
    },
  }
}
