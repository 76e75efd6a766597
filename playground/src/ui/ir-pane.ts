import type { Compiled } from '../compile-worker.ts'
import { ir } from './code.ts'
import { byId } from './dom.ts'
import { Listing } from './listing.ts'

export class IrPane extends Listing {
  constructor() {
    super('ir', 'IR of the shader', ir, /^ *\/\/ (?:(\d+)|<.*>):/)
  }

  /** Without a result it is empty. */
  present(compiled: Compiled | undefined): void {
    // The file's name is on the tab already. A host's, in angle brackets, stays.
    this.show(compiled?.listing.replace(/^( *\/\/ )[^<:\n]*:/gm, '$1') ?? '')
    const counts = Object.entries(compiled?.counts ?? {})
    const total = counts.reduce((sum, [, count]) => sum + count, 0)
    byId('counts').textContent = !compiled
      ? ''
      : compiled.file
        ? `${total} instructions`
        : 'none until it compiles'
    byId('counts').title = counts.map(([op, count]) => `${count} ${op}`).join('\n')
  }
}
