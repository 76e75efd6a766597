// Keeps the editor's list of faults up to date.
import { resolve } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { DiagnosticSeverity, type Connection, type Diagnostic } from 'vscode-languageserver'
import type { Note } from '../../compiler/diagnostic.ts'
import type { Report, Workspace } from '../workspace.ts'
import { rangeAt } from './ranges.ts'

/** Long enough for a burst of changes to arrive, and a request that follows them. */
const BURST_MS = 2
/** After this long without a keystroke, a quick check is followed by a whole one. */
const PAUSE_MS = 500
const source = 'softshade'

/** A host's text has a name such as `<common>`, and no file. */
const isInFile = ({ file }: Pick<Note, 'file'>): boolean => !!file && !/^<|\(after onComplete\)$/.test(file)

/** Each fault where it is. One in an include is also shown where the checked file asks for that. */
function* locate(report: Report, path: string, workspace: Workspace): Generator<[string, Diagnostic]> {
  if (report.failure)
    yield [path, { source, severity: DiagnosticSeverity.Error, message: report.failure, range: rangeAt({}) }]
  const pathOf = ({ file }: Pick<Note, 'file'>): string => resolve(report.root, file!)
  for (const fault of report.diagnostics) {
    const notes = fault.notes.filter(isInFile)
    const candidates = fault.notes.filter((note) => !note.file).map(({ message }) => `\n${message}`)
    const related = (note: Note, message: string) => ({
      location: { uri: workspace.uriOf(pathOf(note)), range: rangeAt(note) },
      message,
    })
    const diagnostic: Diagnostic = {
      source,
      code: fault.code,
      severity: fault.severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning,
      message: fault.message + candidates.join(''),
      range: rangeAt(fault, fault.length),
      relatedInformation: notes.map((note) => related(note, note.message.replace(/(?: at)?$/, ' here'))),
    }
    if (isInFile(fault)) yield [pathOf(fault), diagnostic]
    if (isInFile(fault) && pathOf(fault) === path) continue

    const entry = notes.findLast((note) => pathOf(note) === path) ?? {}
    const { start } = rangeAt(entry)
    yield [
      path,
      {
        ...diagnostic,
        message: `in ${fault.file}:${fault.line}: ${diagnostic.message}`,
        range: { start, end: { line: start.line + 1, character: 0 } },
        relatedInformation: isInFile(fault) ? [related(fault, 'the fault is here')] : [],
      },
    ]
  }
}

export class Publisher {
  private readonly workspace: Workspace
  private readonly connection: Connection
  private timer?: NodeJS.Timeout
  /** What the editor has for each URI, as JSON. */
  private sent = new Map<string, string>()

  constructor(workspace: Workspace, connection: Connection) {
    this.workspace = workspace
    this.connection = connection
  }

  schedule(isWhole = false): void {
    const { workspace } = this
    clearTimeout(this.timer)
    const timer = setTimeout(
      async () => {
        for (const { document } of workspace.files) {
          // Requests and further changes go between the checks.
          await setImmediate()
          if (this.timer === timer)
            await (isWhole ? workspace.checkWhole(document) : workspace.check(document))
        }
        if (this.timer !== timer) return
        this.publish()
        if (workspace.files.some(({ latest }) => latest?.partial)) this.schedule(true)
      },
      isWhole ? PAUSE_MS : BURST_MS,
    )
    this.timer = timer
  }

  /** By URI, and then by a key that is the same through whichever shader a fault was found. */
  private gather(): Map<string, Map<string, Diagnostic>> {
    const { workspace } = this
    const byUri = new Map(
      workspace.files.map(({ document }) => [document.uri, new Map<string, Diagnostic>()]),
    )
    for (const { path, latest } of workspace.files) {
      for (const [where, diagnostic] of locate(latest!, path, workspace)) {
        const uri = workspace.uriOf(where)
        const key = JSON.stringify([diagnostic.range.start, diagnostic.message])
        byUri.set(uri, (byUri.get(uri) ?? new Map()).set(key, diagnostic))
      }
    }
    return byUri
  }

  private publish(): void {
    const byUri = this.gather()
    const sent = new Map<string, string>()
    for (const uri of new Set([...this.sent.keys(), ...byUri.keys()])) {
      const version = this.workspace.files.find(({ document }) => document.uri === uri)?.document.version
      const message = { uri, version, diagnostics: [...(byUri.get(uri)?.values() ?? [])] }
      const json = JSON.stringify(message)
      if (json !== this.sent.get(uri)) void this.connection.sendDiagnostics(message)
      if (byUri.has(uri)) sent.set(uri, json)
    }
    this.sent = sent
  }
}
