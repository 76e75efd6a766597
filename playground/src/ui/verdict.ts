// What stands under the editor: the faults of the text, why it could not be drawn, or that all is well.
import { setDiagnostics, type Diagnostic as Mark } from '@codemirror/lint'
import type { EditorView } from '@codemirror/view'
import type { Compiled } from '../compile-worker.ts'
import { settingsOf } from '../gallery/settings.ts'
import { byId, create, formatTime } from './dom.ts'

function marksOf({ diagnostics, file }: Compiled, name: string, end: number): Mark[] {
  const faults = file ? settingsOf(file).flatMap(({ fault }) => fault ?? []) : []
  const marks: Mark[] = [
    ...diagnostics.map(({ severity, message, notes, file: where, offset, length }) => ({
      severity,
      message: [message, ...notes.map((note) => note.message)].join('\n'),
      // A fault in a host's text has no place in the user's.
      from: where === name ? offset : 0,
      to: where === name ? offset + length : 0,
    })),
    ...faults.map(({ message, offset, text }): Mark => {
      return { severity: 'warning', message, from: offset, to: offset + text.length }
    }),
  ]
  return marks.map((mark) => ({ ...mark, from: Math.min(mark.from, end), to: Math.min(mark.to, end) }))
}

export class Verdict {
  private readonly view: EditorView
  private faults: HTMLElement[] = []
  private compiled: Compiled | undefined
  private failure = ''

  constructor(view: EditorView) {
    this.view = view
  }

  /** `compiled` is of the text that the editor holds, if that is known yet. */
  report(name: string, compiled: Compiled | undefined): void {
    const { view } = this
    const marks = compiled ? marksOf(compiled, name, view.state.doc.length) : []
    view.dispatch(setDiagnostics(view.state, marks))
    this.faults = marks.map((mark) => this.linkTo(mark))
    this.compiled = compiled
    this.show()
  }

  /** '' once a frame has been drawn. */
  setFailure(failure: string): void {
    if (failure === this.failure) return
    this.failure = failure
    this.show()
  }

  private show(): void {
    const { compiled, faults, failure } = this
    const failed = failure ? [create('p', { className: 'error' }, `Not drawn: ${failure}`)] : []
    // While the text has errors, a failure is that of an earlier text.
    const all = compiled?.file ? [...failed, ...faults] : faults
    const success = compiled ? [create('p', {}, `Compiled in ${formatTime(compiled.milliseconds)}`)] : []
    byId('verdict').replaceChildren(...(all.length ? all : success))
  }

  private linkTo({ severity, message, from }: Mark): HTMLElement {
    const { view } = this
    const line = view.state.doc.lineAt(from)
    const onclick = (): void => {
      view.dispatch({ selection: { anchor: Math.min(from, view.state.doc.length) }, scrollIntoView: true })
      view.focus()
    }
    const text = `${line.number}:${from - line.from + 1}  ${message.split('\n')[0]}`
    return create('button', { className: severity, onclick }, text)
  }
}
