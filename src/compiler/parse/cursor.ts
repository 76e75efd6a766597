// The parser's place in the tokens, and what it does about a syntax error.
import { CompileError, type Reporter } from '../diagnostic.ts'
import { requirementOf, type Dialect } from '../dialect.ts'
import { LIMITS } from '../limits.ts'
import type { Token } from '../preprocess/lexer.ts'
import type { Position } from '../source.ts'
import { featureOfWord } from './lexicon.ts'
import type { Broken } from './syntax.ts'

/** Thrown once a syntax error is reported, to leave the statement that has it. */
const ABANDON = /* @__PURE__ */ Symbol('abandon')

/** The code and message for a word that this dialect lacks but another has. */
export function explainWord(word: string, dialect: Dialect): [code: string, message: string] | undefined {
  if (/^(double|dvec[2-4]|dmat[2-4](x[2-4])?)$/.test(word))
    return ['not-supported', `doubles are not supported, so \`${word}\` is not either`]
  if (word === 'subroutine') return ['not-supported', 'subroutines are not supported']
  if (word === 'patch') return ['not-supported', 'tessellation is not supported']
  if (word === 'attribute' || word === 'varying') {
    const instead = word === 'attribute' ? '`in`' : '`out` in a vertex shader and `in` in a fragment shader'
    return ['wrong-version', `GLSL ${dialect.name} has no \`${word}\`; write ${instead}`]
  }
  const feature = featureOfWord(word)
  return feature && !dialect.has[feature]
    ? ['wrong-version', `\`${word}\` needs ${requirementOf(feature, dialect)}`]
    : undefined
}

export class Cursor {
  token: Token
  index = 0
  /** How deeply the tree being built is nested. */
  depth = 0
  readonly dialect: Dialect
  readonly reporter: Reporter
  private readonly tokens: Token[]
  private reachedEnd = false

  constructor(tokens: Token[], dialect: Dialect, reporter: Reporter) {
    this.tokens = tokens
    this.token = tokens[0]
    this.dialect = dialect
    this.reporter = reporter
  }

  is(kind: string): boolean {
    return this.token.kind === kind
  }

  peek(ahead: number): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)]
  }

  take(): Token {
    const { token } = this
    if (this.index < this.tokens.length - 1) this.token = this.tokens[++this.index]
    return token
  }

  accept(kind: string): boolean {
    if (this.token.kind !== kind) return false
    this.take()
    return true
  }

  expect(kind: string): Token {
    return this.token.kind === kind ? this.take() : this.fail(`\`${kind}\``)
  }

  expectName(): Token {
    const { kind, text, at } = this.token
    if (kind === 'name') return this.take()
    if (kind === 'number' || !/^\w/.test(text)) return this.fail('a name')
    return this.abandon(
      'reserved-name',
      `\`${text}\` is a reserved word in GLSL ${this.dialect.name}, so it cannot be a name`,
      at,
    )
  }

  /** A semicolon that is missing at the end of a line is reported there, and parsing goes on. */
  expectSemicolon(): void {
    if (this.accept(';')) return
    const { kind, first } = this.token
    if (!first && kind !== '}' && kind !== 'end') this.fail('`;`')
    const previous = this.tokens[this.index - 1]
    const at = previous.at < 0 ? this.reporter.sources.useOf(previous.at) : previous.at + previous.text.length
    this.reporter.error('missing-semicolon', `expected \`;\` after \`${previous.text}\``, at, [], 1)
  }

  /** Whether a `}` lies ahead that closes nothing from here on. */
  hasStrayBrace(): boolean {
    for (let i = this.index, open = 0; i < this.tokens.length; i++) {
      const { kind } = this.tokens[i]
      if (kind === '{') open++
      else if (kind === '}' && --open < 0) return true
    }
    return false
  }

  nest(): void {
    if (++this.depth <= LIMITS.nesting) return
    throw new CompileError('limit', `the code nests more than ${LIMITS.nesting} deep`, this.token.at)
  }

  fail(wanted: string): never {
    const { kind, text, at } = this.token
    if (kind === 'reserved') {
      const [code, message] = explainWord(text, this.dialect) ?? [
        'reserved-name',
        `\`${text}\` is a reserved word`,
      ]
      return this.abandon(code, message, at)
    }
    if (kind !== 'end')
      return this.abandon('syntax', `expected ${wanted}, found \`${text}\`${this.likelySlip()}`, at)
    return this.failAtEnd(`expected ${wanted}, but the file ends`, this.tokens.at(-2)?.at ?? at)
  }

  /** The end of a syntax error's message, for habits from other languages. Tokens of macros have negative positions. */
  private likelySlip(): string {
    const [previous, { kind, at, spaced }] = [this.tokens[this.index - 1], this.token]
    const joined = spaced ? '' : previous?.kind + kind
    if (joined === '**') return '; write `pow(x, y)`'
    if (joined === '===' || joined === '!==') return `; write \`${previous.kind}\``
    if (at < 0 && kind === '=') return '; a `#define` has no `=`'
    if ([previous, this.token].some((one) => one?.kind === ';' && one.at < 0))
      return '; a `#define` needs no `;` at its end'
    return ''
  }

  /** Everything that is still open would complain of the end of the file, so only the first does. */
  failAtEnd(message: string, at: Position): never {
    if (this.reachedEnd) throw ABANDON
    this.reachedEnd = true
    return this.abandon('syntax', message, at)
  }

  abandon(code: string, message: string, at: Position): never {
    this.reporter.error(code, message, at)
    throw ABANDON
  }

  /** Parses one statement or declaration. After a syntax error, skips the rest of it. */
  recovering<T>(parse: (p: Cursor) => T): T | Broken {
    const { index, depth, token } = this
    try {
      return parse(this)
    } catch (thrown) {
      // At the end of the file, only the outermost declaration has anything to go on with.
      if (thrown !== ABANDON || (depth > 0 && this.is('end'))) throw thrown
      this.depth = depth
      this.skipRest(index)
      const names = this.tokens.slice(index, this.index).map(({ text }) => text)
      return { kind: 'broken', at: token.at, names }
    }
  }

  private skipRest(start: number): void {
    const failed = this.index
    const isFor = this.tokens[start].kind === 'for'
    let braces = 0
    let brackets = 0
    this.index = start
    this.token = this.tokens[start]
    while (!this.is('end') && !(this.is('}') && braces === 0 && this.index > start)) {
      const { kind, at } = this.take()
      if (kind === '{') [braces, brackets] = [braces + 1, 0]
      else if (kind === '}') braces--
      else if (kind === '(') brackets++
      else if (kind === ')') brackets--
      if (braces > 0 || this.index <= failed || this.is('else')) continue
      // In brackets, a `;` from a macro is a slip in its `#define`.
      if (kind === ';' && !((isFor || at < 0) && brackets > 0)) return
      if (kind === '}' && !this.is(';') && !(this.is('name') && this.peek(1).kind === ';')) return
    }
    this.reachedEnd ||= this.is('end')
  }
}
