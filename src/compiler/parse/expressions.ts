import type { BinaryOperator } from '../check/tree.ts'
import type { Token } from '../preprocess/lexer.ts'
import type { Cursor } from './cursor.ts'
import { precedenceOf } from './lexicon.ts'
import type { Expression, Size } from './syntax.ts'

export function parseExpression(p: Cursor): Expression {
  const first = parseAssignment(p)
  if (!p.is(',')) return first
  const { at } = p.token
  const items = [first]
  while (p.accept(',')) items.push(parseAssignment(p))
  return { kind: 'sequence', at, items }
}

/** An expression without a comma at its top. */
export function parseAssignment(p: Cursor): Expression {
  p.nest()
  let result = parseBinary(p, 1)
  const { kind, at } = p.token
  if (kind === '?') {
    p.take()
    const whenTrue = parseExpression(p)
    p.expect(':')
    result = { kind: 'conditional', at, condition: result, whenTrue, whenFalse: parseAssignment(p) }
  } else if (kind.charCodeAt(kind.length - 1) === 61) {
    // Comparisons are used up by now, so what ends in `=` assigns.
    p.take()
    const operator = kind === '=' ? undefined : (kind.slice(0, -1) as BinaryOperator)
    result = { kind: 'assign', at, operator, target: result, value: parseAssignment(p) }
  }
  p.depth--
  return result
}

function parseBinary(p: Cursor, minimum: number): Expression {
  let left = parseUnary(p)
  for (;;) {
    const { kind, at } = p.token
    const precedence = precedenceOf(kind)
    if (precedence < minimum) return left
    p.take()
    p.nest()
    left = {
      kind: 'binary',
      at,
      operator: kind as BinaryOperator,
      left,
      right: parseBinary(p, precedence + 1),
    }
    p.depth--
  }
}

function parseUnary(p: Cursor): Expression {
  const { kind, at } = p.token
  const isStep = kind === '++' || kind === '--'
  if (!isStep && kind !== '-' && kind !== '+' && kind !== '!' && kind !== '~')
    return parsePostfix(p, parsePrimary(p))
  p.take()
  p.nest()
  const operand = parseUnary(p)
  p.depth--
  if (isStep) return { kind: 'step', at, target: operand, delta: kind === '++' ? 1 : -1, postfix: false }
  return { kind: 'unary', at, operator: kind, operand }
}

function parsePostfix(p: Cursor, base: Expression): Expression {
  for (const { depth } = p; ; p.nest()) {
    const { kind, at } = p.token
    if (kind === '.') {
      p.take()
      const name = p.expectName()
      const isMethod = p.accept('(')
      if (isMethod) p.expect(')')
      base = { kind: isMethod ? 'method' : 'field', at: name.at, base, name: name.text }
    } else if (kind === '[') {
      p.take()
      base = { kind: 'index', at, base, index: parseExpression(p) }
      p.expect(']')
    } else if (kind === '++' || kind === '--') {
      p.take()
      base = { kind: 'step', at, target: base, delta: kind === '++' ? 1 : -1, postfix: true }
    } else {
      p.depth = depth
      return base
    }
  }
}

function parsePrimary(p: Cursor): Expression {
  const { token } = p
  const { kind, text, at } = token
  if (kind === 'name' && afterBrackets(p, 1).kind !== '(') {
    p.take()
    return { kind: 'name', at, text }
  }
  if (kind === 'number') {
    p.take()
    return { kind: 'number', at, text }
  }
  if (kind === 'name' || kind === 'type') {
    p.take()
    return { kind: 'call', at, callee: token, sizes: parseSizes(p), args: parseArguments(p) }
  }
  if (kind === '(') {
    p.take()
    if (p.is('type') && p.peek(1).kind === ')') {
      p.abandon('syntax', `GLSL has no casts; write \`${p.token.text}(value)\``, p.token.at)
    }
    const inner = parseExpression(p)
    p.expect(')')
    return inner
  }
  if (kind !== 'true' && kind !== 'false') p.fail('an expression')
  p.take()
  return { kind: 'boolean', at, value: kind === 'true' }
}

function parseArguments(p: Cursor): Expression[] {
  const args: Expression[] = []
  p.expect('(')
  if (p.token.text === 'void' && p.peek(1).kind === ')') p.take()
  if (p.accept(')')) return args
  do args.push(parseAssignment(p))
  while (p.accept(','))
  if (!p.accept(')')) p.fail('`,` or `)`')
  return args
}

/** No array's size takes more tokens than this, and looking further would make nested indices quadratic. */
const LOOKAHEAD = 256

/** The token after any square brackets that start `ahead` tokens on. It tells `S[2] a` and `S[2](...)` from `a[2]`. */
export function afterBrackets(p: Cursor, ahead: number): Token {
  for (let depth = 0; ; ahead++) {
    const token = p.peek(ahead)
    if (token.kind === '[') depth++
    else if (depth === 0 || token.kind === 'end') return token
    else if (token.kind === ']') depth--
    else if (ahead > LOOKAHEAD) return p.peek(Infinity)
  }
}

export function parseSizes(p: Cursor): Size[] | undefined {
  if (!p.is('[')) return undefined
  const sizes: Size[] = []
  while (p.is('[')) {
    const { at } = p.take()
    sizes.push({ at, length: p.is(']') ? undefined : parseAssignment(p) })
    p.expect(']')
  }
  return sizes
}

export function parseInitializer(p: Cursor): Expression {
  if (!p.is('{')) return parseAssignment(p)
  const { at } = p.take()
  const items = []
  p.nest()
  do items.push(parseInitializer(p))
  while (p.accept(',') && !p.is('}'))
  p.depth--
  p.expect('}')
  return { kind: 'list', at, items }
}
