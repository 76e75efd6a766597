// Macro expansion, as in C++: arguments first, then a rescan during which the macro itself is off.
import { CompileError, type Reporter } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import type { Position } from '../source.ts'
import { makeToken, type Token } from './lexer.ts'
import { tokenize } from './tokenize.ts'

export interface Macro {
  name: string
  at: Position
  /** Each one's index. Missing for a macro without brackets. */
  parameters: Map<string, number> | undefined
  body: Token[]
  positions: Position[]
  /** The number that a predefined macro stands for. */
  compute: ((use: Token) => number) | undefined
  active: boolean
}

export function makeMacro(
  name: string,
  at: Position,
  body: Token[],
  parameters?: Macro['parameters'],
  compute?: Macro['compute'],
): Macro {
  return { name, at, parameters, body, positions: body.map((token) => token.at), compute, active: false }
}

/** What all the expanders of one compile share. */
export interface MacroTable {
  macros: Map<string, Macro>
  reporter: Reporter
  tokensMade: number
  mayPaste: boolean
}

interface Frame {
  tokens: Token[]
  index: number
  macro: Macro | undefined
}

/** Expands the macros in a stream of tokens. */
export class Expander {
  private readonly table: MacroTable
  private readonly source: () => Token
  /** In an `#if`, `defined` is an operator even if a macro has that name. */
  private readonly inCondition: boolean
  private readonly depth: number
  private readonly frames: Frame[] = []

  constructor(table: MacroTable, source: () => Token, inCondition = false, depth = 0) {
    this.table = table
    this.source = source
    this.inCondition = inCondition
    this.depth = depth
  }

  /** The next token, whether or not it names a macro. */
  nextRaw(): Token {
    const { frames } = this
    while (frames.length > 0) {
      const frame = frames[frames.length - 1]
      if (frame.index < frame.tokens.length) return frame.tokens[frame.index++]
      if (frame.macro) frame.macro.active = false
      frames.pop()
    }
    return this.source()
  }

  next(): Token {
    for (;;) {
      const token = this.nextRaw()
      if (token.kind !== 'name' || token.spent) return token
      const macro = this.table.macros.get(token.text)
      if (!macro || (this.inCondition && token.text === 'defined')) return token
      if (macro.compute) return makeToken('number', String(macro.compute(token)), token.at)
      if (macro.active) return { ...token, spent: true }
      let args: Token[][] = []
      if (macro.parameters) {
        const following = this.nextRaw()
        if (following.kind !== '(') {
          this.frames.push({ tokens: [following], index: 0, macro: undefined })
          return token
        }
        args = this.readArguments(macro, token)
      }
      const tokens = this.substitute(macro, token, args)
      macro.active = true
      this.frames.push({ tokens, index: 0, macro })
    }
  }

  private charge(count: number, use: Token): void {
    if ((this.table.tokensMade += count) <= LIMITS.macroTokens) return
    const at = this.table.reporter.sources.useOf(use.at)
    throw new CompileError('limit', `macros expand to more than ${LIMITS.macroTokens} tokens`, at)
  }

  private readArguments({ name, parameters }: Macro, use: Token): Token[][] {
    const args: Token[][] = [[]]
    for (let depth = 0; ;) {
      const token = this.nextRaw()
      if (token.kind === 'end' || token.kind === 'newline') {
        throw new CompileError(
          'macro-arguments',
          `the arguments of the macro \`${name}\` lack their \`)\``,
          use.at,
        )
      }
      this.charge(1, use)
      if (token.kind === '(') depth++
      else if (token.kind === ')' && depth-- === 0) break
      if (token.kind === ',' && depth === 0) args.push([])
      else args[args.length - 1].push(token)
    }
    const wanted = parameters!.size
    if (wanted === 0 && args.length === 1 && args[0].length === 0) return []
    if (args.length === wanted) return args
    const message = `the macro \`${name}\` takes ${wanted} argument${wanted === 1 ? '' : 's'}, not ${args.length}`
    throw new CompileError('macro-arguments', message, use.at)
  }

  private expandArgument(tokens: Token[], use: Token): Token[] {
    if (!tokens.some((token) => token.kind === 'name' && this.table.macros.has(token.text))) return tokens
    if (this.depth === LIMITS.nesting) {
      throw new CompileError('limit', `macro arguments nest more than ${LIMITS.nesting} deep`, use.at)
    }
    const end = makeToken('end', '', use.at)
    let index = 0
    const source = (): Token => (index < tokens.length ? tokens[index++] : end)
    const inner = new Expander(this.table, source, this.inCondition, this.depth + 1)
    const expanded = []
    for (let token = inner.next(); token !== end; token = inner.next()) expanded.push(token)
    return expanded
  }

  private substitute({ name, body, positions, parameters }: Macro, use: Token, args: Token[][]): Token[] {
    this.charge(body.length + 1, use)
    if (body.length === 0) return body
    const base = this.table.reporter.sources.addExpansion(name, use.at, positions)
    const expanded: (Token[] | undefined)[] = []
    const tokens: Token[] = []
    // How many tokens came before the current operand of `##`, which may be an empty argument.
    let operandStart = 0
    for (let i = 0; i < body.length; i++) {
      const { kind, text, spaced } = body[i]
      if (kind === '##') {
        if (!this.table.mayPaste)
          this.table.reporter.error('wrong-version', '`##` needs desktop GLSL', base - i)
        continue
      }
      const before = tokens.length
      const follows = i > 0 && body[i - 1].kind === '##'
      const parameter = kind === 'name' ? parameters?.get(text) : undefined
      if (parameter === undefined) tokens.push(makeToken(kind, text, base - i, spaced, i === 0 && use.first))
      else {
        const isRaw = follows || (i + 1 < body.length && body[i + 1].kind === '##')
        const argument = isRaw
          ? args[parameter]
          : (expanded[parameter] ??= this.expandArgument(args[parameter], use))
        this.charge(argument.length, use)
        for (const token of argument) tokens.push(token)
      }
      if (!follows) operandStart = before
      else if (operandStart < before && before < tokens.length) {
        const pasted = paste(tokens[before - 1], tokens[before], base - i)
        this.charge(pasted.text.length, use)
        tokens.splice(before - 1, 2, pasted)
      }
    }
    return tokens
  }
}

function paste(left: Token, right: Token, at: Position): Token {
  const text = left.text + right.text
  const [{ kind }, extra] = tokenize(text)
  if (extra || kind === 'comment') {
    throw new CompileError(
      'macro-paste',
      `\`${left.text}\` and \`${right.text}\` do not join into one token`,
      at,
    )
  }
  return makeToken(kind === 'punctuation' ? text : kind, text, at, left.spaced)
}
