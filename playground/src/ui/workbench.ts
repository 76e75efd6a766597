// The editor: it compiles as the user types, and shows the diagnostics and the IR.
import { EditorState, type TransactionSpec } from '@codemirror/state'
import { EditorView, highlightActiveLine, lineNumbers } from '@codemirror/view'
import { isolateHistory } from '@codemirror/commands'
import { minimalSetup } from 'codemirror'
import type { Step } from 'unplugin-softshade/probe'
import type { Compiled } from '../compile-worker.ts'
import type { Draft } from '../draft.ts'
import type { ShaderFiles } from '../gallery/demo.ts'
import { FILES } from '../gallery/files.ts'
import { Remote } from '../remote.ts'
import type { Work } from '../work.ts'
import { glsl, named, theme } from './code.ts'
import { byId, create } from './dom.ts'
import { IrPane } from './ir-pane.ts'
import { notes, showNotes } from './notes.ts'
import { Verdict } from './verdict.ts'

/** How many milliseconds after the last key it compiles. */
const TYPING_PAUSE = 120

interface Listeners {
  onEdit: (texts: Work['texts']) => void
  /** Gets the last version of each of the demo's files that compiled. */
  onCompiled: (files: ShaderFiles) => void
  /** The cursor has moved to that line. */
  onLine: (line: number) => void
}

/** One step of the history, so that undo brings the old text back. */
const replacing = ({ doc }: EditorState, insert: string): TransactionSpec => ({
  changes: { from: 0, to: doc.length, insert },
  annotations: isolateHistory.of('full'),
})

export class Workbench {
  private readonly listeners: Listeners
  private readonly compiler = new Remote<Draft, Compiled>(
    () => new Worker(new URL('../compile-worker.ts', import.meta.url), { type: 'module' }),
  )
  private readonly view = new EditorView({ parent: byId('source') })
  private readonly irPane = new IrPane()
  private readonly verdict = new Verdict(this.view)
  /** By file: its edits and their history, and what its text last compiled to. */
  private readonly states = new Map<string, EditorState>()
  private readonly results = new Map<string, Compiled & { text: string }>()
  private names: string[] = []
  private name = ''
  /** What was last handed on for this demo. */
  private running: ShaderFiles | undefined
  /** What a probed pixel did, and the files that it did it in. */
  private probed: { files: ShaderFiles; steps: Step[] } | undefined
  private timer: ReturnType<typeof setTimeout> | undefined

  constructor(listeners: Listeners) {
    this.listeners = listeners
  }

  /** A file that `texts` lacks is as the demo has it. Undo leads back to `earlier`. */
  open(names: string[], texts: Work['texts'], earlier: Work['texts']): void {
    for (const name of names) {
      const { text: original } = FILES[name]
      const state = this.states.get(name) ?? this.createState(name, earlier[name] ?? original)
      const text = texts[name] ?? original
      this.states.set(name, `${state.doc}` === text ? state : state.update(replacing(state, text)).state)
    }
    byId('tabs').replaceChildren(
      ...names.map((name) => create('button', { onclick: () => this.select(name) }, name)),
    )
    this.names = names
    this.running = undefined
    this.verdict.setFailure('')
    // What the plugin compiled can be drawn at once.
    if (!Object.keys(texts).length) this.handOn(Object.fromEntries(names.map((name) => [name, FILES[name]])))
    this.select(names[0])
  }

  reset(): void {
    const { view, name } = this
    if (this.textOf(name) !== FILES[name].text) view.dispatch(replacing(view.state, FILES[name].text))
  }

  showFailure(failure: string): void {
    this.verdict.setFailure(failure)
  }

  showProbe(probed?: Workbench['probed']): void {
    const { view, name } = this
    this.probed = probed
    showNotes(view, name, probed?.files[name]?.text === this.textOf(name) ? probed.steps : [])
  }

  private select(name: string): void {
    for (const tab of byId('tabs').children) tab.ariaPressed = `${tab.textContent === name}`
    this.name = name
    this.view.setState(this.states.get(name)!)
    this.view.scrollDOM.scrollTop = 0
    this.present()
    this.showProbe(this.probed)
    this.compile()
  }

  private textOf(name: string): string {
    return `${this.states.get(name)!.doc}`
  }

  private createState(name: string, doc: string): EditorState {
    const listener = EditorView.updateListener.of(({ state, docChanged, selectionSet }) => {
      this.states.set(name, state)
      if (docChanged) this.edited()
      else if (selectionSet) this.followCursor()
    })
    const editing = [minimalSetup, lineNumbers(), highlightActiveLine(), EditorView.lineWrapping]
    return EditorState.create({
      doc,
      extensions: [editing, glsl, theme, named(`Source of ${name}`), notes, listener],
    })
  }

  private edited(): void {
    const texts = this.names.map((name) => [name, this.textOf(name)])
    this.listeners.onEdit(Object.fromEntries(texts.filter(([name, text]) => text !== FILES[name].text)))
    clearTimeout(this.timer)
    this.timer = setTimeout(() => this.compile(), TYPING_PAUSE)
  }

  /** Missing while the file's text is newer. */
  private resultOf(name: string): Compiled | undefined {
    const result = this.results.get(name)
    return result?.text === this.textOf(name) ? result : undefined
  }

  /** Compiles each of the demo's files that has changed: a link or a reload may bring edits of any of them. */
  private async compile(): Promise<void> {
    const { names } = this
    for (const name of names.filter((one) => !this.resultOf(one))) {
      const text = this.textOf(name)
      const result = await this.compiler.ask({ name, text, stage: FILES[name].shader.reflection.stage })
      if (!result || names !== this.names) return
      this.results.set(name, { ...result, text })
    }
    if (!names.every((name) => this.resultOf(name))) return
    const latest = names.map(
      (name) => [name, this.resultOf(name)!.file ?? this.running?.[name] ?? FILES[name]] as const,
    )
    if (latest.some(([name, { text }]) => text !== this.running?.[name].text))
      this.handOn(Object.fromEntries(latest))
    this.present()
  }

  private handOn(files: ShaderFiles): void {
    this.running = files
    this.verdict.setFailure('')
    this.listeners.onCompiled(files)
  }

  private present(): void {
    const result = this.resultOf(this.name)
    this.verdict.report(this.name, result)
    this.irPane.present(result)
    this.followCursor()
  }

  private followCursor(): void {
    const { doc, selection } = this.view.state
    const { number } = doc.lineAt(selection.main.head)
    this.irPane.follow(number)
    this.listeners.onLine(number)
  }
}
