// Read-only text beside the source, in which what belongs to the source line under the cursor is lit up.
import { Compartment, EditorState, type Extension } from '@codemirror/state'
import { Decoration, EditorView } from '@codemirror/view'
import { named, theme } from './code.ts'
import { byId } from './dom.ts'

const LIT = Decoration.line({ class: 'lit' })

export class Listing {
  private readonly lights = new Compartment()
  private readonly view: EditorView
  private readonly lineNumber: RegExp

  /** A line that matches `lineNumber` belongs to the source line that it captures, as do those up to the next match. */
  constructor(id: string, name: string, language: Extension, lineNumber: RegExp) {
    const extensions = [language, theme, named(name), EditorState.readOnly.of(true), this.lights.of([])]
    this.view = new EditorView({ parent: byId(id), extensions })
    this.lineNumber = lineNumber
  }

  show(text: string): void {
    const { view } = this
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: text },
      effects: this.lights.reconfigure([]),
    })
  }

  follow(sourceLine: number | undefined): void {
    const starts: number[] = []
    let [at, from] = [0, 0]
    for (const line of this.view.state.doc.iterLines()) {
      const match = this.lineNumber.exec(line)
      if (match) from = Number(match[1])
      if (from === sourceLine) starts.push(at)
      at += line.length + 1
    }
    const lights = Decoration.set(starts.map((start) => LIT.range(start)))
    this.view.dispatch({ effects: this.lights.reconfigure(EditorView.decorations.of(lights)) })
    // Only this pane scrolls: on a phone, the page must stay at the editor.
    if (starts.length) this.view.scrollDOM.scrollTop = this.view.lineBlockAt(starts[0]).top - 60
  }
}
