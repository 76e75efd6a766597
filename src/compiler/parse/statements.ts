import type { Position } from '../source.ts'
import type { Cursor } from './cursor.ts'
import { parseConditionVariable, parseDeclaration, startsDeclaration } from './declarations.ts'
import { parseExpression } from './expressions.ts'
import type { Expression, Loop, Statement } from './syntax.ts'

export function parseBraces(p: Cursor): Statement[] {
  return parseUntilClose(p, p.expect('{').at)
}

/** `at` is where the `{` is. */
export function parseUntilClose(p: Cursor, at: Position): Statement[] {
  const body = []
  p.nest()
  while (!p.accept('}')) {
    if (p.is('end')) p.failAtEnd('this `{` is never closed', at)
    body.push(p.recovering(parseStatement))
  }
  p.depth--
  return body
}

export function parseStatement(p: Cursor): Statement {
  const { kind, at } = p.token
  if (kind === 'name' || kind === 'type') return parseSimple(p)
  switch (kind) {
    case '{':
      return { kind: 'block', at, body: parseBraces(p) }
    case 'if':
      return parseIf(p)
    case 'for':
    case 'while':
    case 'do':
      return parseLoop(p)
    case 'return': {
      p.take()
      const value = p.is(';') || p.is('}') ? undefined : parseExpression(p)
      p.expectSemicolon()
      return { kind: 'return', at, value }
    }
    case 'break':
    case 'continue':
    case 'discard':
      p.take()
      p.expectSemicolon()
      return { kind, at }
    case 'switch':
      p.take()
      return { kind: 'switch', at, selector: parseBracketed(p), body: parseBraces(p) }
    case 'case':
    case 'default': {
      p.take()
      const value = kind === 'case' ? parseExpression(p) : undefined
      p.expect(':')
      return { kind: 'case', at, value }
    }
  }
  return parseSimple(p)
}

function parseSimple(p: Cursor): Statement {
  const { at } = p.token
  if (p.accept(';')) return { kind: 'block', at, body: [] }
  if (startsDeclaration(p)) return parseDeclaration(p)
  const expression = parseExpression(p)
  p.expectSemicolon()
  return { kind: 'expression', at, expression }
}

function parseBracketed(p: Cursor): Expression {
  p.expect('(')
  const expression = parseExpression(p)
  p.expect(')')
  return expression
}

/** The statement that an `if` or a loop governs. Braces count their own level. */
function parseBody(p: Cursor): Statement {
  if (p.is('{')) return parseStatement(p)
  p.nest()
  const body = parseStatement(p)
  p.depth--
  return body
}

function parseIf(p: Cursor): Statement {
  const { at } = p.token
  const arms = []
  while (p.accept('if')) {
    arms.push({ condition: parseBracketed(p), body: parseBody(p) })
    if (!p.accept('else')) return { kind: 'if', at, arms, otherwise: undefined }
  }
  return { kind: 'if', at, arms, otherwise: parseBody(p) }
}

function parseLoop(p: Cursor): Loop {
  const { kind, at } = p.take()
  if (kind === 'do') {
    const body = parseBody(p)
    p.expect('while')
    const condition = parseBracketed(p)
    p.expectSemicolon()
    return { kind: 'loop', at, testFirst: false, start: undefined, condition, step: undefined, body }
  }
  const isFor = kind === 'for'
  p.expect('(')
  const start = isFor ? parseSimple(p) : undefined
  const condition =
    isFor && p.is(';') ? undefined : startsDeclaration(p) ? parseConditionVariable(p) : parseExpression(p)
  if (isFor) p.expect(';')
  const step = isFor && !p.is(')') ? parseExpression(p) : undefined
  p.expect(')')
  return { kind: 'loop', at, testFirst: true, start, condition, step, body: parseBody(p) }
}
