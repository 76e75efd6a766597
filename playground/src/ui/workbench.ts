// The editor: it compiles as the user types, and shows the diagnostics and the IR.
import { setDiagnostics } from '@codemirror/lint'
import { EditorState } from '@codemirror/state'
import { EditorView, highlightActiveLine, lineNumbers } from '@codemirror/view'
import { minimalSetup } from 'codemirror'
import type { Diagnostic } from 'unplugin-softshade/compiler'
import type { Compiled, CompileRequest } from '../compile-worker.ts'
import type { ShaderFile } from '../gallery/demo.ts'
import { FILES } from '../gallery/files.ts'
import { Remote } from '../remote.ts'
import { glsl, theme } from './code.ts'
import { byId, create, formatTime } from './dom.ts'
import { Listing } from './listing.ts'

/** How many milliseconds after the last key it compiles. */
const TYPING_PAUSE = 120

export class Workbench {
  private readonly onCompiled: (name: string, file: ShaderFile) => void
  private readonly compiler = new Remote<CompileRequest, Compiled>(
    () => new Worker(new URL('../compile-worker.ts', import.meta.url), { type: 'module' }),
  )
  private readonly view = new EditorView({ parent: byId('source') })
  private readonly listing = new Listing()
  /** By file: its edits and their history, and the text that was last handed on. */
  private readonly states = new Map<string, EditorState>()
  private readonly running = new Map<string, string>()
  private name = ''
  private timer: ReturnType<typeof setTimeout> | undefined

  constructor(onCompiled: Workbench['onCompiled']) {
    this.onCompiled = onCompiled
    const { view } = this
    byId('reset').onclick = () =>
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: FILES[this.name].text } })
  }

  open(names: string[], name = names[0]): void {
    const tabs = names.map((each) =>
      create('button', { ariaPressed: `${each === name}`, onclick: () => this.open(names, each) }, each),
    )
    byId('tabs').replaceChildren(...tabs)
    this.states.set(this.name, this.view.state)
    this.view.setState(this.states.get(name) ?? this.createState(name))
    this.view.scrollDOM.scrollTop = 0
    this.name = name
    this.compile()
  }

  private createState(name: string): EditorState {
    const listener = EditorView.updateListener.of(({ docChanged, selectionSet }) => {
      if (docChanged) {
        clearTimeout(this.timer)
        this.timer = setTimeout(() => this.compile(), TYPING_PAUSE)
      } else if (selectionSet) this.followCursor()
    })
    const extensions = [
      minimalSetup,
      lineNumbers(),
      highlightActiveLine(),
      EditorView.lineWrapping,
      glsl,
      theme,
      listener,
    ]
    return EditorState.create({ doc: FILES[name].text, extensions })
  }

  private async compile(): Promise<void> {
    const { name, view } = this
    const { doc } = view.state
    const text = doc.toString()
    byId<HTMLButtonElement>('reset').disabled = text === FILES[name].text
    const result = await this.compiler.ask({
      text,
      filename: name,
      stage: FILES[name].shader.reflection.stage,
    })
    if (!result || view.state.doc !== doc) return
    this.report(result)
    const { shader } = result
    if (!shader) return
    this.listing.show(result)
    this.followCursor()
    if (text !== (this.running.get(name) ?? FILES[name].text)) this.onCompiled(name, { shader, text })
    this.running.set(name, text)
  }

  private report({ diagnostics, milliseconds }: Compiled): void {
    const { view } = this
    const within = (offset: number): number => Math.min(offset, view.state.doc.length)
    const marks = diagnostics.map(({ severity, message, notes, offset, length }) => ({
      severity,
      message: [message, ...notes.map((note) => note.message)].join('\n'),
      from: within(offset),
      to: within(offset + length),
    }))
    view.dispatch(setDiagnostics(view.state, marks))

    const link = ({ severity, line, column, message, offset }: Diagnostic): HTMLElement => {
      const onclick = (): void => {
        view.dispatch({ selection: { anchor: within(offset) }, scrollIntoView: true })
        view.focus()
      }
      return create('button', { className: severity, onclick }, `${line}:${column}  ${message}`)
    }
    const success = create('p', {}, `Compiled in ${formatTime(milliseconds)}`)
    byId('verdict').replaceChildren(...(diagnostics.length ? diagnostics.map(link) : [success]))
  }

  private followCursor(): void {
    const { doc, selection } = this.view.state
    this.listing.follow(doc.lineAt(selection.main.head).number)
  }
}
