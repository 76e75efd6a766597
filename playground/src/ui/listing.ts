// The IR, with the instructions of the source line under the cursor lit up.
import { Compartment, EditorState } from '@codemirror/state'
import { Decoration, EditorView } from '@codemirror/view'
import type { Inspection } from 'unplugin-softshade/compiler'
import { ir, theme } from './code.ts'
import { byId } from './dom.ts'

const LIT = Decoration.line({ class: 'lit' })

export class Listing {
  private readonly lights = new Compartment()
  private readonly view = new EditorView({
    parent: byId('ir'),
    extensions: [ir, theme, EditorState.readOnly.of(true), this.lights.of([])],
  })

  show({ listing, counts }: Inspection): void {
    const { view } = this
    // The file's name is on the tab already.
    const insert = listing.replace(/^( *\/\/ )[^:\n]*:/gm, '$1')
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert },
      effects: this.lights.reconfigure([]),
    })
    const total = Object.values(counts).reduce((sum, count) => sum + count, 0)
    byId('counts').textContent = `${total} instructions`
    byId('counts').title = Object.entries(counts)
      .map(([op, count]) => `${count} ${op}`)
      .join('\n')
  }

  follow(sourceLine: number): void {
    const starts: number[] = []
    let [at, from] = [0, 0]
    for (const line of this.view.state.doc.iterLines()) {
      from = Number(/^ *\/\/ (\d+):/.exec(line)?.[1] ?? from)
      if (from === sourceLine) starts.push(at)
      at += line.length + 1
    }
    const lights = Decoration.set(starts.map((start) => LIT.range(start)))
    this.view.dispatch({ effects: this.lights.reconfigure(EditorView.decorations.of(lights)) })
    // Only this pane scrolls: on a phone, the page must stay at the editor.
    if (starts.length) this.view.scrollDOM.scrollTop = this.view.lineBlockAt(starts[0]).top - 60
  }
}
