// Runs the directives and expands the macros.
import type { Stage } from '../../ir/module.ts'
import { CompileError, type Reporter } from '../diagnostic.ts'
import type { Dialect } from '../dialect.ts'
import { stageInPragma } from '../infer.ts'
import { LIMITS } from '../limits.ts'
import type { CompileOptions } from '../options.ts'
import type { Piece, Position } from '../source.ts'
import { didYouMean } from '../spelling.ts'
import { Condition } from './condition.ts'
import { define, expectName, spell, undefine } from './definitions.ts'
import { describeForeign } from './foreign.ts'
import { Lexer, type Token } from './lexer.ts'
import { Expander, makeMacro, type Macro, type MacroTable } from './macros.ts'
import { SkippedText } from './skipped.ts'
import { applyExtension, readVersion } from './version.ts'

/** A fault that a macro from the includer or the host would mend. Whether it counts is decided later. */
export interface Doubt {
  code: string
  message: string
  at: Position
  /** The macro, if it is one in particular. */
  name?: string
}

export interface Preprocessed {
  /** The last one is 'end'. */
  tokens: Token[]
  dialect: Dialect
  hasVersion: boolean
  invariantAll: boolean
  doubts: Doubt[]
  /** Names that a skipped branch seems to declare. */
  skippedNames: Set<string>
  /** Whether text is missing that could declare anything. */
  hasGap: boolean
  /** Where the first such text is that is no fault, because the host has it. `Infinity` if there is none. */
  hostGapAt: Position
  /** What `#pragma shader_stage(...)` names. */
  stage?: Stage
  macros: Map<string, Macro>
}

interface Branch {
  opening: Token
  live: boolean
  /** Whether no later branch can be taken. */
  settled: boolean
  hadElse: boolean
}

const DIRECTIVES = [
  'define',
  'undef',
  'if',
  'ifdef',
  'ifndef',
  'elif',
  'else',
  'endif',
  'error',
  'pragma',
  'extension',
  'version',
  'line',
]
const ADVICE = new Map([
  ['elifdef', '; write `#elif defined(NAME)`'],
  ['elifndef', '; write `#elif !defined(NAME)`'],
  ['include', '; includes are resolved by the bundler plugin and the command line'],
])

/** Any predefined macro that stands for 1. */
const FLAG = /* @__PURE__ */ makeMacro('', 0, [], undefined, () => 1)

class Preprocessor {
  private readonly result: Preprocessed
  private readonly reporter: Reporter
  private readonly table: MacroTable
  private readonly branches: Branch[] = []
  private lexer!: Lexer
  private live = true
  private started = false
  private braces = 0
  private lastForeign = NaN
  /** What `#line` has made of `__LINE__` and `__FILE__`. Diagnostics keep to the true place. */
  private lineShift = 0
  private fileNumber = 0

  private readonly webgl: CompileOptions['webgl']

  constructor(dialect: Dialect, reporter: Reporter, webgl: CompileOptions['webgl']) {
    this.webgl = webgl
    const macros = new Map<string, Macro>()
    this.reporter = reporter
    this.table = { macros, reporter, tokensMade: 0, mayPaste: false }
    this.result = {
      tokens: [],
      dialect,
      hasVersion: false,
      invariantAll: false,
      doubts: [],
      skippedNames: new Set(),
      hasGap: false,
      hostGapAt: Infinity,
      macros,
    }
  }

  run(pieces: Piece[], defines: CompileOptions['defines']): Preprocessed {
    const { result, reporter } = this
    const { tokens } = result
    if (defines) this.defineAll(defines)
    this.lexer = new Lexer(pieces, reporter, (piece, at, length) => this.raise(piece, at, length))
    const expander = new Expander(this.table, () => this.nextLive())
    for (;;) {
      const token = expander.next()
      if (token.kind === 'other') this.foreign(token)
      else if (tokens.push(token) > LIMITS.tokens) {
        throw new CompileError(
          'limit',
          `the source has more than ${LIMITS.tokens} tokens`,
          reporter.sources.useOf(token.at),
        )
      } else if (token.kind === '{') this.braces++
      else if (token.kind === '}') this.braces--
      else if (token.kind === 'end') break
    }
    const open = this.branches.at(-1)?.opening
    if (open) throw new CompileError('unbalanced-if', `this \`#${open.text}\` has no \`#endif\``, open.at)
    return result
  }

  private foreign({ text, at }: Token): void {
    // Parsing goes on past a space. Anything else would only lead to more errors.
    if (!/[\p{Z}\p{Cf}]/u.test(text)) throw new CompileError('bad-character', describeForeign(text), at)
    if (this.lastForeign !== at - 1) this.reporter.error('bad-character', describeForeign(text), at)
    this.lastForeign = at
  }

  private raise({ fault }: Piece, at: Position, length: number): void {
    if (!this.live) return
    const { code, message, severity = 'error' } = fault!
    this.reporter.add(severity, code, message, at, [], length)
    this.reporter.unrunnable ??= message
    this.result.hasGap = true
    if (severity === 'warning') this.result.hostGapAt = Math.min(this.result.hostGapAt, at)
  }

  private defineAll(defines: NonNullable<CompileOptions['defines']>): void {
    for (const [name, value] of Object.entries(defines)) {
      if (value === false) continue
      const text = `${name} ${value === true ? 1 : value}`.replace(/[\r\n]+/g, ' ')
      this.lexer = new Lexer(
        [{ file: { name: '<defines>', text, generated: true } }],
        this.reporter,
        () => {},
      )
      this.lexer.inDirective = true
      define(this.table, this.restOfLine(), this.lexer.lastAt)
    }
  }

  /** Called when the version is settled: at the first token or directive. */
  private start(): void {
    this.started = true
    const { es, version } = this.result.dialect
    this.table.mayPaste = !es
    const { macros } = this.table
    const predefine = (name: string, compute: Macro['compute']): unknown =>
      macros.set(name, makeMacro(name, 0, [], undefined, compute))

    predefine('__LINE__', ({ at }) => this.lineOf(at < 0 ? this.lexer.lastAt : at) + this.lineShift)
    predefine('__FILE__', () => this.fileNumber)
    predefine('__VERSION__', () => version)
    if (es) macros.set('GL_ES', FLAG)
    else if (version >= 150) macros.set('GL_core_profile', FLAG)
    if (es || version >= 130) macros.set('GL_FRAGMENT_PRECISION_HIGH', FLAG)
    for (const extension of this.extensions()) macros.set(extension, FLAG)
  }

  /** Those that `#extension` can enable. */
  private extensions(): Set<string> {
    const { supported } = this.result.dialect
    return this.webgl ? new Set(this.webgl.extensions?.filter((name) => supported.has(name))) : supported
  }

  private lineOf(at: Position): number {
    return this.reporter.sources.locate(at).line
  }

  /** The next token that is neither in a directive nor skipped. */
  private nextLive(): Token {
    for (let skipped: SkippedText | undefined; ;) {
      const token = this.lexer.next()
      if (token.kind === '#' && token.first) this.directive(token)
      else if (this.live || token.kind === 'end') {
        if (!this.started) this.start()
        return token
      } else (skipped ??= new SkippedText(this.result.skippedNames)).read(token)
    }
  }

  private restOfLine(): Token[] {
    const line = []
    for (let token = this.lexer.next(); token.kind !== 'newline'; token = this.lexer.next()) {
      if (line.push(token) > LIMITS.tokens)
        throw new CompileError('limit', `a directive has more than ${LIMITS.tokens} tokens`, token.at)
    }
    return line
  }

  private directive({ at }: Token): void {
    this.lexer.inDirective = true
    const name = this.lexer.next()
    if (!this.started && name.text !== 'version') this.start()
    if (name.kind !== 'newline' && !this.conditional(name)) {
      if (this.live) this.command(name, at)
      else {
        const [first] = this.restOfLine()
        if (first && name.text === 'define') this.result.skippedNames.add(first.text)
      }
    }
    this.lexer.inDirective = false
  }

  /** Runs the directive if it is one of the `#if` family, which also count inside skipped text. */
  private conditional(name: Token): boolean {
    const { branches } = this
    if (name.text === 'if' || name.text === 'ifdef' || name.text === 'ifndef') {
      const live = this.test(name, this.live)
      branches.push({ opening: name, live, settled: live || !this.live, hadElse: false })
    } else if (name.text === 'elif' || name.text === 'else' || name.text === 'endif') {
      const branch = branches.at(-1)
      if (!branch || (branch.hadElse && name.text !== 'endif')) {
        throw new CompileError(
          'unbalanced-if',
          `\`#${name.text}\` ${branch ? 'comes after `#else`' : 'has no `#if`'}`,
          name.at,
        )
      }
      if (name.text === 'elif') branch.live = this.test(name, !branch.settled)
      else {
        const line = this.restOfLine()
        if (branches.at(-2)?.live ?? true) this.expectNoMore(line[0], name)
        branch.live = !branch.settled
        branch.hadElse = true
      }
      branch.settled ||= branch.live
      if (name.text === 'endif') branches.pop()
    } else return false
    this.live = branches.at(-1)?.live ?? true
    return true
  }

  private test(directive: Token, matters: boolean): boolean {
    if (!matters) {
      this.restOfLine()
      return false
    }
    if (directive.text === 'if' || directive.text === 'elif') {
      const condition = this.openExpression()
      const value = condition.evaluate()
      this.closeExpression(condition, directive)
      return value !== 0
    }
    const [name, extra] = this.restOfLine()
    if (!expectName(this.reporter, name, directive.text, directive.at)) return false
    this.expectNoMore(extra, directive)
    return this.table.macros.has(name.text) === (directive.text === 'ifdef')
  }

  private openExpression(): Condition {
    return new Condition(
      new Expander(this.table, () => this.lexer.next(), true),
      this.table,
      ({ text, at }) => {
        if (!this.result.dialect.es) return
        const message = `\`${text}\` is not defined, and GLSL ES does not take it as 0; define it, or test \`defined(${text})\` first`
        this.result.doubts.push({ code: 'undefined-macro', message, at, name: text })
      },
    )
  }

  private closeExpression({ token }: Condition, directive: Token): void {
    if (token.kind === 'newline') return
    if (token.kind === 'other') this.foreign(token)
    throw new CompileError(
      'bad-directive',
      `unexpected \`${token.text}\` in \`#${directive.text}\``,
      token.at,
    )
  }

  private expectNoMore(extra: Token | undefined, directive: Token): void {
    if (extra?.kind === 'other') this.foreign(extra)
    else if (extra)
      this.reporter.error(
        'bad-directive',
        `unexpected \`${extra.text}\` at the end of \`#${directive.text}\``,
        extra.at,
      )
  }

  private command(name: Token, at: Position): void {
    const { result, reporter } = this
    if (name.text === 'line') return this.renumber(name)
    const line = this.restOfLine()
    switch (name.text) {
      case 'define':
        return define(this.table, line, at)
      case 'undef':
        undefine(this.table, line[0], at)
        return this.expectNoMore(line[1], name)
      case 'version':
        if (this.started)
          throw new CompileError(
            'bad-version',
            '`#version` must come before everything else, and only once',
            at,
          )
        result.dialect = readVersion(line, at)
        result.hasVersion = true
        if (result.dialect.es && result.dialect.version > 100 && this.lexer.pastFirstLine) {
          reporter.error(
            'bad-version',
            `\`#version ${result.dialect.name}\` must be on the first line, above comments and blank lines too`,
            at,
          )
        }
        return this.start()
      case 'extension':
        if (result.tokens.length > 0) {
          const message = '`#extension` must come before any code'
          if ((this.braces > 0 && !this.webgl) || !result.dialect.legacy)
            reporter.error('late-extension', message, at)
          else if (result.dialect.es) reporter.warn('late-extension', message, at)
        }
        result.dialect = applyExtension(result.dialect, this.extensions(), line, at, reporter)
        return
      case 'pragma':
        result.invariantAll ||= line.map((token) => token.text).join(' ') === 'STDGL invariant ( all )'
        result.stage ??= stageInPragma(line)
        return
      case 'error': {
        const fault = { code: 'error-directive', message: `#error ${spell(line)}`.trim(), at }
        return this.branches.length
          ? void result.doubts.push(fault)
          : reporter.error(fault.code, fault.message, at)
      }
    }
    if (name.kind === 'other') return this.foreign(name)
    const advice = ADVICE.get(name.text) ?? didYouMean(name.text, DIRECTIVES)
    reporter.error('unknown-directive', `unknown directive \`#${name.text}\`${advice}`, at)
    result.hasGap = true
  }

  private renumber(directive: Token): void {
    const condition = this.openExpression()
    const line = condition.evaluate()
    if (condition.token.kind !== 'newline') this.fileNumber = condition.evaluate()
    this.closeExpression(condition, directive)
    // Early desktop versions number the directive's own line, and the others the next.
    const { es, version } = this.result.dialect
    this.lineShift = line - this.lineOf(this.lexer.lastAt) - Number(es || version >= 330)
  }
}

/** `dialect` holds unless the input has a `#version`. */
export function preprocess(
  pieces: Piece[],
  dialect: Dialect,
  defines: CompileOptions['defines'],
  reporter: Reporter,
  webgl?: CompileOptions['webgl'],
): Preprocessed {
  return new Preprocessor(dialect, reporter, webgl).run(pieces, defines)
}
