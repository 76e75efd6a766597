// Makes the check after a keystroke quick, however long the shader is.
//
// A function that had no fault, and that an edit does not touch, is very unlikely to have one now. So its body is blanked
// before the build sees it, with every offset and line kept. A whole check follows when the typing pauses.
import { resolve } from 'node:path'
import { TextDocument } from 'vscode-languageserver-textdocument'
import { builtinType } from '../compiler/check/types.ts'
import type { Diagnostic } from '../compiler/index.ts'
import type { CompilerInput } from '../plugin/compile-hosted.ts'
import type { File } from '../plugin/text/tokens.ts'

export type Span = [start: number, end: number]

interface Body {
  /** What is between its braces. */
  span: Span
  /** What can stand in for that. Missing if the body must stay. */
  blank?: string
}

/** A shader with fewer characters than this in its own files is checked whole at once. */
const MIN_LENGTH = 10_000

const LANDMARK = /\/\/.*|\/\*[^]*?\*\/|^[ \t]*#(?:\\\r?\n|.)*|[{};]/gm
const HEAD = /\b(\w+)\s+(\w+)\s*\([^()]*\)\s*$/

/** Spaces, with a `return` where there is room for it. */
function blankOf(head: string, body: string): string | undefined {
  const [, returns = '', name] = HEAD.exec(head) ?? []
  // Entry points show the stage and the host, and directives act on what follows.
  if (!(returns === 'void' || builtinType(returns)?.rows) || name.startsWith('main') || body.includes('#'))
    return undefined
  const statement = returns === 'void' ? '' : `return ${returns}(0);`
  const spaces = body.replace(/[^\r\n]/g, ' ')
  const room = ' '.repeat(statement.length)
  return spaces.includes(room) ? spaces.replace(room, statement) : undefined
}

function bodiesIn(text: string): Body[] {
  const bodies: Body[] = []
  let [depth, headStart, bodyStart] = [0, 0, 0]
  for (const { 0: mark, index } of text.matchAll(LANDMARK)) {
    if (mark === '{' && depth++ === 0) bodyStart = index + 1
    if (mark === '}' && depth > 0 && --depth === 0) {
      const head = text.slice(headStart, bodyStart - 1)
      if (head.trimEnd().endsWith(')'))
        bodies.push({ span: [bodyStart, index], blank: blankOf(head, text.slice(bodyStart, index)) })
    }
    if (depth === 0) headStart = index + mark.length
  }
  return bodies
}

/** The part of the old text that the new one has replaced. */
function changedSpan(old: string, text: string): Span {
  const shorter = Math.min(old.length, text.length)
  let [start, kept] = [0, 0]
  while (start < shorter && old[start] === text[start]) start++
  while (start + kept < shorter && old[old.length - 1 - kept] === text[text.length - 1 - kept]) kept++
  return [start, old.length - kept]
}

function linesAround(text: string, [start, end]: Span): string {
  return text.slice(text.slice(0, start).lastIndexOf('\n') + 1, end) + /.*/.exec(text.slice(end))![0]
}

const overlaps = (a: Span, b: Span): boolean => a[0] <= b[1] && b[0] <= a[1]

/** The files of one shader, as they were at its last whole check. */
export class Baseline {
  private readonly compiled: CompilerInput
  private readonly files = new Map<string, { text: string; bodies: Body[] }>()

  constructor(compiled: CompilerInput, diagnostics: Diagnostic[], root: string) {
    this.compiled = compiled
    const places = diagnostics.flatMap((one) => [one, ...one.notes])
    for (const { path, text } of new Set<File>(compiled.input.map(({ file }) => file))) {
      if (!path || this.files.has(path)) continue
      const document = TextDocument.create(path, 'glsl', 0, text)
      const faults = places
        .filter(({ file }) => file && resolve(root, file) === path)
        .map(({ line = 1, column = 1 }) => document.offsetAt({ line: line - 1, character: column - 1 }))
      const isFaulty = ({ span }: Body): boolean => faults.some((offset) => overlaps(span, [offset, offset]))
      this.files.set(path, {
        text,
        bodies: bodiesIn(text).map((body) => (isFaulty(body) ? { span: body.span } : body)),
      })
    }
  }

  /** Each file's present text with bodies blanked, and where those are. Nothing if that is unsafe or not worth it. */
  reduce(
    textOf: (path: string) => string | undefined,
  ): Map<string, { text: string; blanks: Span[] }> | undefined {
    if ([...this.files.values()].reduce((sum, { text }) => sum + text.length, 0) < MIN_LENGTH)
      return undefined
    const edits = [...this.files].map(([path, { text: old, bodies }]) => {
      const text = textOf(path) ?? old
      return {
        path,
        old,
        text,
        bodies,
        growth: text.length - old.length,
        change: text === old ? undefined : changedSpan(old, text),
      }
    })

    // An edit outside the bodies may change what the names on its lines mean, and a directive may change anything.
    const names = new Set<string>()
    for (const { old, text, bodies, growth, change } of edits) {
      if (!change) continue
      const lines = `${linesAround(old, change)}\n${linesAround(text, [change[0], change[1] + growth])}`
      if (/#|\/\*|\*\/|\bprecision\b/.test(lines)) return undefined
      if (bodies.some(({ span }) => span[0] <= change[0] && change[1] <= span[1])) continue
      for (const name of lines.match(/\b[A-Za-z_]\w*/g) ?? []) if (!builtinType(name)) names.add(name)
    }
    const isAffected = (body: string): boolean =>
      names.size > 0 && body.split(/\W+/).some((name) => names.has(name))

    return new Map(
      edits.map(({ path, old, text, bodies, growth, change }) => {
        const blanks: Span[] = []
        let reduced = ''
        for (const { span, blank } of bodies) {
          if (blank === undefined || (change && overlaps(span, change)) || isAffected(old.slice(...span)))
            continue
          const start = change && span[0] > change[0] ? span[0] + growth : span[0]
          reduced += text.slice(reduced.length, start) + blank
          blanks.push([start, reduced.length])
        }
        return [path, { text: reduced + text.slice(reduced.length), blanks }]
      }),
    )
  }

  /** Whether a shader was taken in the same way. If not, a blanked body may have held the evidence. */
  matches(other: CompilerInput): boolean {
    const traitsOf = ({ host, chunk, options }: CompilerInput): string =>
      [host.name, chunk, options.stage, options.defaultVersion].join()
    return traitsOf(other) === traitsOf(this.compiled)
  }
}
