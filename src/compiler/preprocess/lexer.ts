// Characters to tokens, across the pieces of the input.
import { CompileError, type Reporter } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import type { Piece, Position } from '../source.ts'
import { describeEncoding } from './foreign.ts'

export interface Token {
  /**
   * Punctuation is its own kind. The others are 'name', 'number', 'other' for foreign characters, 'newline' at
   * the end of a directive, and 'end'. The parser later gives keywords kinds of their own.
   */
  kind: string
  text: string
  at: Position
  /** Whether white space, and whether a line break, comes before it. */
  spaced: boolean
  first: boolean
  /** A macro's name that turned up inside its own expansion, and so stays as it is for good. */
  spent: boolean
}

export function makeToken(kind: string, text: string, at: Position, spaced = true, first = false): Token {
  return { kind, text, at, spaced, first, spent: false }
}

const TAB = 9
const LF = 10
const CR = 13
const SPACE = 32
const STAR = 42
const PLUS = 43
const MINUS = 45
const DOT = 46
const SLASH = 47
const EQUALS = 61
const BOM = 0xfeff

const isDigit = (code: number): boolean => code >= 48 && code <= 57
const isLetter = (code: number): boolean => ((code | 32) >= 97 && (code | 32) <= 122) || code === 95

/** Indexes operators by their first character's code. */
function byFirst(operators: string[]): (string | undefined)[] {
  const table = new Array<string | undefined>(128).fill(undefined)
  for (const operator of operators) table[operator.charCodeAt(0)] = operator
  return table
}

// Written as literals, which engines intern, so that comparing two kinds compares two pointers.
const SINGLE = /* @__PURE__ */ byFirst([...'+-*/%<>=!&|^~?:;,.(){}[]#'])
const DOUBLED = /* @__PURE__ */ byFirst(['++', '--', '<<', '>>', '&&', '||', '^^', '##'])
const WITH_EQUALS = /* @__PURE__ */ byFirst([
  '+=',
  '-=',
  '*=',
  '/=',
  '%=',
  '<=',
  '>=',
  '==',
  '!=',
  '&=',
  '|=',
  '^=',
])
const LINE_JOIN = /\\(?:\r\n?|\n)/g

export class Lexer {
  /** While set, a line's end is a token. */
  inDirective = false
  pastFirstLine = false
  /** Where the last token starts. */
  lastAt: Position = 0
  private readonly pieces: Piece[]
  private readonly reporter: Reporter
  private readonly onFault: (piece: Piece, at: Position, length: number) => void
  private nextPiece = 0
  private totalLength = 0
  /** The current piece, without its joins of lines. */
  private text = ''
  private index = 0
  /** What turns `index` into a position. It grows at each join. */
  private base = 0
  /** The joins that lie ahead, last first: the index where each was, and its length. */
  private joins: [index: number, length: number][] = []
  private atLineStart = true

  constructor(pieces: Piece[], reporter: Reporter, onFault: Lexer['onFault']) {
    this.pieces = pieces
    this.reporter = reporter
    this.onFault = onFault
    if (pieces.length) this.openPiece()
  }

  next(): Token {
    let { text, index } = this
    let spaced = false
    for (;;) {
      if (index >= text.length) {
        const isLast = this.nextPiece === this.pieces.length
        const endsLine = isLast || this.pieces[this.nextPiece].file !== this.pieces[this.nextPiece - 1].file
        if (endsLine && this.inDirective) return this.emit('newline', '', index, index, spaced)
        if (isLast) return this.emit('end', '', index, index, true)
        if (endsLine) this.atLineStart = spaced = true
        this.openPiece()
        ;({ text, index } = this)
        continue
      }
      const code = text.charCodeAt(index)
      if (code === LF || code === CR) {
        if (this.inDirective) return this.emit('newline', '', index, index, spaced)
        this.atLineStart = this.pastFirstLine = true
        index++
      } else if (code === SPACE || (code >= TAB && code < CR) || code === BOM) index++
      else if (code !== SLASH || index + 1 === text.length) return this.scan(code, index, spaced)
      else if (text.charCodeAt(index + 1) === SLASH) index = this.skipLineComment(index)
      else if (text.charCodeAt(index + 1) === STAR) index = this.skipBlockComment(index)
      else return this.scan(code, index, spaced)
      spaced = true
    }
  }

  private scan(code: number, start: number, spaced: boolean): Token {
    const { text } = this
    if (isLetter(code)) {
      const end = this.skipWord(start + 1)
      return this.emit('name', text.slice(start, end), start, end, spaced)
    }
    const second = this.codeAt(start + 1)
    if (isDigit(code) || (code === DOT && isDigit(second))) {
      const end = this.skipNumber(start)
      return this.emit('number', text.slice(start, end), start, end, spaced)
    }
    let operator = code < 128 ? SINGLE[code] : undefined
    if (operator === undefined) {
      const foreign = String.fromCodePoint(text.codePointAt(start)!)
      return this.emit('other', foreign, start, start + foreign.length, spaced)
    }
    if (second === EQUALS) operator = WITH_EQUALS[code] ?? operator
    else if (second === code) {
      operator = DOUBLED[code] ?? operator
      if (this.codeAt(start + 2) === EQUALS)
        operator = operator === '<<' ? '<<=' : operator === '>>' ? '>>=' : operator
    }
    return this.emit(operator, operator, start, start + operator.length, spaced)
  }

  private emit(kind: string, text: string, start: number, end: number, spaced: boolean): Token {
    const token = makeToken(kind, text, (this.lastAt = this.positionOf(start)), spaced, this.atLineStart)
    this.index = end
    this.atLineStart = false
    return token
  }

  private positionOf(index: number): Position {
    const { joins } = this
    while (joins.length > 0 && joins[joins.length - 1][0] <= index) this.base += joins.pop()![1]
    return this.base + index
  }

  /** Reading past the end would send the engine down a slow path for good. */
  private codeAt(index: number): number {
    return index < this.text.length ? this.text.charCodeAt(index) : 0
  }

  private skipWord(index: number): number {
    for (const { text } = this; index < text.length; index++) {
      const code = text.charCodeAt(index)
      if (!isLetter(code) && !isDigit(code)) break
    }
    return index
  }

  /** Letters that follow belong to the number, which the parser then refuses as a whole. */
  private skipNumber(index: number): number {
    while (isDigit(this.codeAt(index))) index++
    if (this.codeAt(index) === DOT) while (isDigit(this.codeAt(++index)));
    const sign = this.codeAt(index + 1)
    if ((this.codeAt(index) | 32) === 101 && (sign === PLUS || sign === MINUS)) index += 2
    return this.skipWord(index)
  }

  private skipLineComment(index: number): number {
    for (const { text } = this; index < text.length; index++) {
      const code = text.charCodeAt(index)
      if (code === LF || code === CR) break
    }
    return index
  }

  private skipBlockComment(start: number): number {
    const end = this.text.indexOf('*/', start + 2)
    if (end < 0)
      throw new CompileError('unterminated-comment', 'this comment is never closed', this.positionOf(start))
    this.pastFirstLine ||= /[\r\n]/.test(this.text.slice(start, end))
    return end + 2
  }

  private openPiece(): void {
    const piece = this.pieces[this.nextPiece++]
    const text = piece.text ?? piece.file.text.slice(piece.start, piece.end)
    this.base = this.reporter.sources.addPiece(piece, text.length)
    this.index = 0
    this.joins = []
    this.text = ''
    if ((this.totalLength += text.length) > LIMITS.sourceLength) {
      throw new CompileError(
        'limit',
        `the source is longer than ${LIMITS.sourceLength} characters`,
        this.base,
      )
    }
    const encodingFault = describeEncoding(text)
    if (encodingFault) throw new CompileError('encoding', encodingFault, this.base)
    if (piece.fault) return this.onFault(piece, this.base, text.length)
    let removed = 0
    this.text = !text.includes('\\')
      ? text
      : text.replace(LINE_JOIN, (join, offset: number) => {
          this.joins.push([offset - removed, join.length])
          removed += join.length
          return ''
        })
    this.joins.reverse()
  }
}
