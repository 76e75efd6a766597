import MagicString from 'magic-string'
import type { Plugin } from 'rollup'
import { applyMeaning, loopOver } from '../src/kernels/engines/interpreter/steps.ts'

/** At least one for each of the interpreter's ops. They gzip to almost nothing. */
const COPIES = 64

/** Gives each of the interpreter's ops its own copy of the functions that run it. `copiesOf` says why. */
export function copyLoops(): Plugin {
  return {
    name: 'copy-loops',
    transform: {
      filter: { id: /interpreter\/ops\.ts$/ },
      handler(code) {
        const edited = new MagicString(code)
        for (const [name, original] of Object.entries({ loopOver, applyMeaning })) {
          const call = `copiesOf(${name})`
          if (!code.includes(call)) this.error(`Found no \`${call}\`, without which the interpreter is slow.`)
          edited.replace(call, () => `copiesOf(${Array(COPIES).fill(original).join(',\n')})`)
        }
        return { code: edited.toString(), map: edited.generateMap({ hires: 'boundary' }) }
      },
    },
  }
}
