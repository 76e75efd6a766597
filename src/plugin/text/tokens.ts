// The plugin rewrites shaders as lists of tokens that remember where they were typed.
import { Reporter } from '../../compiler/diagnostic.ts'
import type { Diagnostic, Piece, RawToken, SourceFile } from '../../compiler/index.ts'
import { mapTokens } from '../../compiler/preprocess/tokenize.ts'
import { SourceMap } from '../../compiler/source.ts'

export interface File extends SourceFile {
  /** Absolute. Text that comes from a host has none. */
  path?: string
}

export interface Token extends RawToken {
  file: File
  /** The text is not what the file has at `start`. */
  edited?: true
  /** Stands for something that could not be brought in, and has the length of the request for it. */
  fault?: NonNullable<Piece['fault']> & { length: number }
}

/** A line that starts with `#`. It is `tokens.slice(from, to)`, without its newline. */
export interface Directive {
  name: string
  /** What follows the name, without spaces and comments. */
  words: Token[]
  from: number
  to: number
}

/** WGSL's block comments nest, unlike GLSL's. Blanks them, and keeps every offset. */
function blankNestedComments(text: string): string {
  let [depth, inLineComment] = [0, false]
  return text.replace(/\/\/|\/\*|\*\/|[^/*\r\n]+|[^]/g, (part) => {
    if (part === '\r' || part === '\n') inLineComment = false
    else if (!depth && part === '//') inLineComment = true
    else if (!inLineComment && (depth || part === '/*')) {
      depth += part === '/*' ? 1 : part === '*/' ? -1 : 0
      return ' '.repeat(part.length)
    }
    return part
  })
}

export function lex(file: File, start = 0, end = file.text.length): Token[] {
  const part = file.text.slice(start, end)
  const source = file.name.endsWith('.wgsl') ? blankNestedComments(part) : part
  return mapTokens(source, (kind, text, offset) => ({ kind, text, start: start + offset, file }))
}

/** New text, which messages locate at `at`. */
export function inserted(source: string, { start, file }: Pick<Token, 'file' | 'start'>): Token[] {
  return mapTokens(source, (kind, text) => ({ kind, text, start, file, edited: true }))
}

const faultToken = (at: Pick<Token, 'file' | 'start'>, fault: NonNullable<Token['fault']>): Token => ({
  kind: 'other',
  text: `#error ${fault.code}`,
  start: at.start,
  file: at.file,
  edited: true,
  fault,
})

/** A fault on a line of its own. Where `#if` skips it the build passes, and the GPU is left an `#error`. */
export function faultAt(at: Token, fault: NonNullable<Token['fault']>): Token[] {
  const newline = inserted('\n', at)[0]
  return [newline, faultToken(at, fault), newline]
}

/** `push(...items)` overflows the stack on a long shader. */
export function append<T>(list: T[], items: readonly T[]): void {
  for (const item of items) list.push(item)
}

export function isBlank({ kind }: RawToken): boolean {
  return kind === 'space' || kind === 'newline' || kind === 'comment'
}

export function textOf(tokens: RawToken[]): string {
  return tokens.map((token) => token.text).join('')
}

export function directivesOf(tokens: Token[]): Directive[] {
  const directives: Directive[] = []
  for (let at = 0, lineStart = true; at < tokens.length; at++) {
    if (lineStart && tokens[at].text === '#') {
      const from = at
      while (at < tokens.length && tokens[at].kind !== 'newline') at++
      const [name, ...words] = tokens.slice(from + 1, at).filter((token) => !isBlank(token))
      directives.push({ name: name?.text ?? '', words, from, to: at })
    } else {
      lineStart = tokens[at].kind === 'newline' || (lineStart && isBlank(tokens[at]))
    }
  }
  return directives
}

/** How a directive changes the depth of conditionals. */
export function nestingOf({ name }: Directive): number {
  return name === 'if' || name === 'ifdef' || name === 'ifndef' ? 1 : name === 'endif' ? -1 : 0
}

/** Puts what `replacement` returns in the place of each directive. `undefined` keeps it. */
export function replaceDirectives(
  tokens: Token[],
  replacement: (directive: Directive) => Token[] | undefined,
): Token[] {
  const result: Token[] = []
  let done = 0
  for (const directive of directivesOf(tokens)) {
    const replaced = replacement(directive)
    if (!replaced) continue
    append(result, tokens.slice(done, directive.from))
    append(result, replaced)
    done = directive.to
  }
  return done ? result.concat(tokens.slice(done)) : tokens
}

/** The tokens that are neither blank nor part of a directive. */
export function codeOf(tokens: Token[], directives = directivesOf(tokens)): Token[] {
  const code: Token[] = []
  for (let at = 0, next = 0; at < tokens.length; at++) {
    if (at === directives[next]?.from) at = directives[next++].to
    else if (!isBlank(tokens[at]) && !tokens[at].fault) code.push(tokens[at])
  }
  return code
}

/** The compiler's input: each unbroken stretch of a file is one piece. */
export function toPieces(tokens: Token[]): Piece[] {
  const pieces: Piece[] = []
  let last: Piece | undefined
  for (const { file, start, text, edited, fault } of tokens) {
    if (fault) {
      pieces.push({ file, start, end: start + fault.length, fault })
      last = undefined
    } else if (edited) {
      if (last?.file === file && last.start === start && last.text !== undefined) last.text += text
      else pieces.push((last = { file, start, end: start, text }))
    } else if (last?.file === file && last.end === start && last.text === undefined) {
      last.end += text.length
    } else {
      pieces.push((last = { file, start, end: start + text.length }))
    }
  }
  return pieces
}

/** For tokens that are kept and seldom needed again. They take some fifty times the memory of their text, and slow every collection. */
export function pack(tokens: Token[]): () => Token[] {
  const pieces = toPieces(tokens)
  let unpacked: Token[] | undefined
  return () =>
    (unpacked ??= pieces.flatMap(({ file, start = 0, end, text, fault }) => {
      if (fault) return faultToken({ file, start }, { ...fault, length: end! - start })
      return text === undefined ? lex(file, start, end) : inserted(text, { file, start })
    }))
}

/** A diagnostic of the plugin's own, with the frame and the include chain that the compiler's have. */
export function diagnosticAt(
  { file, start }: Pick<Token, 'file' | 'start'>,
  severity: Diagnostic['severity'],
  { code, message, length }: { code: string; message: string; length?: number },
): Diagnostic {
  const reporter = new Reporter(new SourceMap())
  reporter.add(severity, code, message, reporter.sources.addPiece({ file, start }, 0), [], length)
  return reporter.diagnostics[0]
}

/** A chunk's fault is found through every shader that includes it. Keeps the first of each. */
export function withoutRepeats(diagnostics: Diagnostic[]): Diagnostic[] {
  const firsts = new Map<string, Diagnostic>()
  for (const one of diagnostics) {
    const key = `${one.file}:${one.offset}:${one.severity}:${one.message}`
    if (!firsts.has(key)) firsts.set(key, one)
  }
  return [...firsts.values()]
}
