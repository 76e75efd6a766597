// Faults as data, and the frame that shows one to a person.
import { LIMITS } from './limits.ts'
import type { Place, Position, SourceMap } from './source.ts'

/** More about a diagnostic: a candidate overload, an earlier declaration, a macro's use or an include. */
export interface Note {
  message: string
  file?: string
  line?: number
  column?: number
}

export interface Diagnostic {
  severity: 'error' | 'warning'
  /** Stable, and listed in docs/diagnostics.md. */
  code: string
  message: string
  file: string
  /** From 1. */
  line: number
  column: number
  /** Where the fault starts in the file's text, and how many characters it covers. */
  offset: number
  length: number
  /** The text of the line. */
  excerpt: string
  notes: Note[]
}

/** A note before its position is looked up. */
export interface Remark {
  message: string
  at?: Position
}

/** A name that nothing declares, left for the caller to judge: it may know who supplies the name. */
export interface Undeclared {
  name: string
  /** A 'macro' is a name in `#if`. */
  role: 'variable' | 'function' | 'type' | 'qualifier' | 'macro'
  /** A name that it may be a slip for. */
  suggestion?: string
  /** The message has a cause: the name is declared further down, or is built into another version or stage. */
  isExplained?: boolean
  /** A branch that was skipped seems to declare it. */
  isSkipped?: boolean
  /** It comes after text that only the host has. */
  followsGap?: boolean
  /** The error that it is if nobody supplies it. */
  diagnostic: Diagnostic
}

/** Ends the compile with one diagnostic: for a limit, or a fault after which nothing can be trusted. */
export class CompileError extends Error {
  readonly code: string
  readonly at: Position

  constructor(code: string, message: string, at: Position) {
    super(message)
    this.code = code
    this.at = at
  }
}

const TOKEN = /#[ \t]*\w*|[\w.]*\d\.\w*|\.\d\w*|\w+|[-+*/%<>=!&|^]=|<<=?|>>=?|([-+&|^])\1|./uy

/** Collects the diagnostics of one compile. */
export class Reporter {
  readonly diagnostics: Diagnostic[] = []
  readonly undeclared: Undeclared[] = []
  readonly sources: SourceMap
  errors = 0
  /** Why only the host can complete the shader, if that is so. */
  unrunnable: string | undefined
  /** Whether what WebGL refuses is an error. */
  isStrict = false
  private readonly seen = new Set<string>()
  private readonly order = new Map<Diagnostic, Position>()

  constructor(sources: SourceMap) {
    this.sources = sources
  }

  /** In the order of the source, whichever pass found them. */
  sorted(): Diagnostic[] {
    return this.diagnostics.sort((a, b) => this.order.get(a)! - this.order.get(b)!)
  }

  /** Runs a pass, and takes a `CompileError` from it as one more diagnostic. */
  attempt<T>(pass: () => T): T | undefined {
    try {
      return pass()
    } catch (thrown) {
      if (!(thrown instanceof CompileError)) throw thrown
      this.add('error', thrown.code, thrown.message, thrown.at)
      return undefined
    }
  }

  error(code: string, message: string, at: Position, remarks?: Remark[], length?: number): void {
    if (this.errors === LIMITS.diagnostics) {
      throw new CompileError('too-many-errors', `stopped after ${LIMITS.diagnostics} errors`, at)
    }
    this.add('error', code, message, at, remarks, length)
  }

  warn(code: string, message: string, at: Position, remarks?: Remark[]): void {
    if (this.isStrict && code === 'not-webgl') return this.error(code, message, at, remarks)
    if (this.diagnostics.length - this.errors < LIMITS.diagnostics)
      this.add('warning', code, message, at, remarks)
  }

  /** Lists an undeclared name with its error, which does not stop the compile. */
  defer(
    name: Omit<Undeclared, 'diagnostic'>,
    code: string,
    message: string,
    at: Position,
    remarks?: Remark[],
  ): void {
    const { errors, diagnostics, undeclared } = this
    if (undeclared.length === LIMITS.diagnostics) {
      throw new CompileError('too-many-errors', `stopped after ${LIMITS.diagnostics} errors`, at)
    }
    this.add('error', code, message, at, remarks)
    if (this.errors > errors) undeclared.push({ ...name, diagnostic: diagnostics.at(-1)! })
    this.errors = errors
  }

  /** Takes the errors of another compile of the same input as warnings. */
  adopt(other: Reporter, code: string, preface: string): void {
    for (const [error, at] of other.order) {
      if (error.severity !== 'error') continue
      this.diagnostics.push({ ...error, severity: 'warning', code, message: preface + error.message })
      this.order.set(this.diagnostics.at(-1)!, at)
    }
  }

  add(
    severity: Diagnostic['severity'],
    code: string,
    message: string,
    at: Position,
    remarks: Remark[] = [],
    length?: number,
  ): void {
    const { sources } = this
    // A body that came from the options or from the host is no place to send the user.
    while (at < 0 && sources.locate(at).file.generated) at = sources.expansionOf(at)!.call
    const place = sources.locate(at)
    const { file, offset, line, column } = place
    // A faulty macro, or a file included twice, would say the same thing again.
    const key = `${file.name}:${offset}:${message}`
    if ((severity === 'warning' && file.generated) || this.seen.has(key)) return
    this.seen.add(key)
    if (severity === 'error') this.errors++

    const notes = remarks.map(({ message, at }) =>
      at === undefined ? { message } : noteAt(message, sources.locate(at)),
    )
    for (let use = sources.expansionOf(at), depth = 0; use; use = sources.expansionOf(use.call), depth++) {
      if (depth < 4 || use.call >= 0)
        notes.push(noteAt(`in \`${use.name}\`, expanded at`, sources.locate(use.call)))
    }
    for (
      let from = sources.locate(sources.useOf(at)).file.includedFrom;
      from;
      from = from.file.includedFrom
    ) {
      notes.push(noteAt('included from', sources.placeIn(from.file, from.offset)))
    }
    const excerpt = sources.lineText(place)
    TOKEN.lastIndex = 0
    length ??= TOKEN.exec(excerpt.slice(column - 1, column + 255))?.[0].length ?? 0
    this.diagnostics.push({
      severity,
      code,
      message,
      file: file.name,
      line,
      column,
      offset,
      length,
      excerpt,
      notes,
    })
    this.order.set(this.diagnostics.at(-1)!, code === 'too-many-errors' ? Infinity : sources.useOf(at))
  }
}

function noteAt(message: string, { file, line, column }: Place): Note {
  return { message, file: file.name, line, column }
}

/** How much of a long line is shown on each side of the fault. */
const MARGIN = 80
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\p{Emoji_Presentation}]/u

/** Blanks that take as much room in a terminal as the text does. */
function blanksFor(text: string): string {
  return text.replace(/[^\t]/gu, (letter) => (/\p{M}/u.test(letter) ? '' : WIDE.test(letter) ? '  ' : ' '))
}

/** The line of source with carets under the fault, then the notes. */
export function formatFrame({ line, column, length, excerpt, notes }: Diagnostic): string {
  // Control characters in a shader must not reach a terminal.
  const text = excerpt.replace(/[^\P{Cc}\t]/gu, '\ufffd')
  const start = column - 1
  const end = Math.min(start + Math.min(length, MARGIN), text.length)
  const before = (start > MARGIN ? '…' : '') + text.slice(Math.max(start - MARGIN, 0), start)
  const rest = text.slice(start, end + MARGIN) + (end + MARGIN < text.length ? '…' : '')
  return [
    `  ${line} | ${before}${rest}`,
    `  ${' '.repeat(String(line).length)} | ${blanksFor(before)}${'^'.repeat(Math.max(end - start, 1))}`,
    ...notes.map((note) => `  ${note.message}${note.file === undefined ? '' : ` ${note.file}:${note.line}`}`),
  ].join('\n')
}

/** `file:line:column: severity: message`, then the frame. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { file, line, column, severity, message } = diagnostic
  return `${file}:${line}:${column}: ${severity}: ${message}\n${formatFrame(diagnostic)}`
}
