import MagicString from 'magic-string'
import type { Plugin } from 'rollup'
import { lanewise } from '../src/ir/lanes.ts'

/** Puts a copy of the interpreter's loop at each call of it: src/ir/lanes.ts says why. The copies gzip to almost nothing. */
export function copyLoops(): Plugin {
  return {
    name: 'copy-loops',
    transform: {
      filter: { code: 'lanes.ts' },
      handler(code) {
        const edited = new MagicString(code).replaceAll(/\blanewise(?=\()/g, () => `(${lanewise})`)
        return { code: edited.toString(), map: edited.generateMap({ hires: 'boundary' }) }
      },
    },
  }
}
