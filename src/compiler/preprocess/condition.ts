// The integer expressions of `#if` and `#line`.
import { CompileError } from '../diagnostic.ts'
import { LIMITS } from '../limits.ts'
import { precedenceOf, readNumber } from '../parse/lexicon.ts'
import type { Token } from './lexer.ts'
import type { Expander, MacroTable } from './macros.ts'

const OPERATIONS: Record<string, (a: number, b: number) => number | boolean> = {
  '||': (a, b) => a !== 0 || b !== 0,
  '&&': (a, b) => a !== 0 && b !== 0,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
  '&': (a, b) => a & b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '<<': (a, b) => a << b,
  '>>': (a, b) => a >> b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => Math.imul(a, b),
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
}

export class Condition {
  /** The first token that has not been used. */
  token: Token
  private readonly input: Expander
  private readonly table: MacroTable
  private readonly onUndefined: (name: Token) => void
  /** Set once a name has been taken as 0, after which a division by zero proves nothing. */
  private isGuess = false
  private depth = 0

  constructor(input: Expander, table: MacroTable, onUndefined: (name: Token) => void) {
    this.input = input
    this.table = table
    this.onUndefined = onUndefined
    this.token = input.next()
  }

  /** `live` is false on the side of `&&` or `||` that does not count. */
  evaluate(live = true, minimum = 1): number {
    let left = this.operand(live)
    for (;;) {
      const { kind, at } = this.token
      const precedence = precedenceOf(kind)
      if (precedence < minimum || kind === '^^') return left
      this.token = this.input.next()
      const decided = kind === '||' ? left !== 0 : kind === '&&' && left === 0
      const right = this.evaluate(live && !decided, precedence + 1)
      if (live && !this.isGuess && right === 0 && (kind === '/' || kind === '%')) {
        throw new CompileError('bad-directive', 'division by zero in a directive', at)
      }
      left = Number(OPERATIONS[kind](left, right)) | 0
    }
  }

  private operand(live: boolean): number {
    const { token } = this
    if (token.text === 'defined') return this.defined()
    if (token.kind === 'newline') return this.fail(token, 'a value')
    if (++this.depth > LIMITS.nesting) {
      throw new CompileError('limit', `the condition nests more than ${LIMITS.nesting} deep`, token.at)
    }
    this.token = this.input.next()
    const value = this.valueOf(token, live)
    this.depth--
    return value
  }

  private valueOf(token: Token, live: boolean): number {
    switch (token.kind) {
      case '+':
        return this.operand(live)
      case '-':
        return -this.operand(live) | 0
      case '~':
        return ~this.operand(live)
      case '!':
        return Number(!this.operand(live))
      case '(': {
        const value = this.evaluate(live)
        if (this.token.kind !== ')') this.fail(this.token, '`)`')
        this.token = this.input.next()
        return value
      }
      case 'name':
        if (live) this.onUndefined(token)
        this.isGuess = true
        return 0
    }
    const number = token.kind === 'number' ? readNumber(token.text) : undefined
    const isInteger = (number?.scalar === 'int' || number?.scalar === 'uint') && number.value < 2 ** 32
    return isInteger ? number.value | 0 : this.fail(token, 'an integer')
  }

  private defined(): number {
    if (this.token.at < 0) {
      this.table.reporter.warn(
        'not-webgl',
        'WebGL refuses a `defined` that comes from a macro',
        this.token.at,
      )
    }
    let name = this.input.nextRaw()
    const bracketed = name.kind === '('
    if (bracketed) name = this.input.nextRaw()
    if (name.kind !== 'name') this.fail(name, 'a name after `defined`')
    const close = bracketed ? this.input.nextRaw() : undefined
    if (close && close.kind !== ')') this.fail(close, '`)`')
    this.token = this.input.next()
    return Number(this.table.macros.has(name.text))
  }

  private fail({ text, at }: Token, wanted: string): never {
    throw new CompileError(
      'bad-directive',
      `expected ${wanted}, found ${text ? `\`${text}\`` : 'the end of the line'}`,
      at,
    )
  }
}
