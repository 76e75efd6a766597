import type { Token } from '../preprocess/lexer.ts'
import { explainWord, type Cursor } from './cursor.ts'
import { afterBrackets, parseAssignment, parseInitializer, parseSizes } from './expressions.ts'
import { looksLikeMacro } from './lexicon.ts'
import { parseBraces, parseUntilClose } from './statements.ts'
import type {
  Block,
  Declaration,
  Declarator,
  Func,
  Qualifier,
  Statement,
  TypeSpecifier,
  Variables,
} from './syntax.ts'

export function startsDeclaration(p: Cursor): boolean {
  const { kind } = p.token
  if (kind === 'name') {
    const next = afterBrackets(p, 1)
    return next.kind === 'name' || (next.kind === 'type' && !next.first) || isUndefinedQualifier(p)
  }
  if (kind === 'type') return afterBrackets(p, 1).kind !== '('
  return kind === 'qualifier' || kind === 'struct' || kind === 'precision' || kind === 'layout'
}

export function parseDeclaration(p: Cursor): Declaration {
  const { at } = p.token
  if (p.accept('precision')) {
    if (!/^(low|medium|high)p$/.test(p.token.text)) p.fail('`lowp`, `mediump` or `highp`')
    const declaration: Declaration = { kind: 'precision', at, precision: p.take().text, type: parseType(p) }
    p.expectSemicolon()
    return declaration
  }
  const qualifiers = parseQualifiers(p)
  if (qualifiers.length > 0) {
    const following = p.is('name') ? p.peek(1).kind : undefined
    if (following === '{') return parseBlock(p, qualifiers)
    if (p.is(';') || following === ';' || following === ',') {
      const names: Token[] = []
      if (!p.is(';'))
        do names.push(p.expectName())
        while (p.accept(','))
      p.expectSemicolon()
      return { kind: 'qualifiers', at, qualifiers, names }
    }
  }
  const type = parseType(p)
  if (p.is('name') && p.peek(1).kind === '(') return parseFunction(p, qualifiers, type)
  const declarators = []
  // A struct that lacks its semicolon is followed by the next declaration's type.
  if (!p.is(';') && !(type.members && p.token.first && startsDeclaration(p))) {
    if (p.is(',')) p.take()
    do declarators.push(parseDeclarator(p, true))
    while (p.accept(','))
  }
  p.expectSemicolon()
  return { kind: 'variables', at, qualifiers, type, declarators }
}

/** The `bool b = x` that a loop may have as its condition. */
export function parseConditionVariable(p: Cursor): Variables {
  const { at } = p.token
  const declaration: Variables = {
    kind: 'variables',
    at,
    qualifiers: parseQualifiers(p),
    type: parseType(p),
    declarators: [parseDeclarator(p, true)],
  }
  return declaration.declarators[0].initializer ? declaration : p.fail('`=`')
}

/** A name such as the `HIGHP` of `HIGHP vec2 uv`, which an includer or a host may define. */
function isUndefinedQualifier(p: Cursor): boolean {
  if (!p.is('name')) return false
  const { kind } = p.peek(1)
  const isBeforeType =
    kind === 'type' || kind === 'qualifier' || (kind === 'name' && p.peek(2).kind === 'name')
  return isBeforeType && !p.peek(1).first && !p.peek(2).first && looksLikeMacro(p.token.text)
}

function parseQualifiers(p: Cursor): Qualifier[] {
  const qualifiers: Qualifier[] = []
  while (p.is('qualifier') || p.is('layout') || isUndefinedQualifier(p)) {
    const { kind, text: word, at } = p.take()
    qualifiers.push({
      word,
      at,
      isKeyword: kind !== 'name',
      items: word === 'layout' ? parseLayout(p) : undefined,
    })
  }
  return qualifiers
}

function parseLayout(p: Cursor): Qualifier['items'] {
  const items = []
  p.expect('(')
  do {
    const { text: name, at } = p.token.text === 'shared' ? p.take() : p.expectName()
    items.push({ name, at, value: p.accept('=') ? parseAssignment(p) : undefined })
  } while (p.accept(','))
  p.expect(')')
  return items
}

function parseType(p: Cursor): TypeSpecifier {
  if (p.is('struct')) {
    const keyword = p.take()
    const name = p.is('{') ? keyword : p.expectName()
    return { name, members: parseMembers(p), sizes: parseSizes(p) }
  }
  if (p.is('name')) {
    const { text, at } = p.token
    const next = p.peek(1).kind
    // What follows shows that the name was meant as a qualifier, or is a function without a type.
    if (next === 'type' || next === 'qualifier' || next === '(') {
      const fallback = next === '(' ? `expected a type before \`${text}\`` : `\`${text}\` is not a qualifier`
      const [code, message] = explainWord(text, p.dialect) ?? ['syntax', fallback]
      p.abandon(code, message, at)
    }
  } else if (!p.is('type')) p.fail('a type')
  return { name: p.take(), members: undefined, sizes: parseSizes(p) }
}

function parseDeclarator(p: Cursor, mayInitialize: boolean): Declarator {
  const { text: name, at } = p.expectName()
  return {
    name,
    at,
    sizes: parseSizes(p),
    initializer: mayInitialize && p.accept('=') ? parseInitializer(p) : undefined,
  }
}

function parseMembers(p: Cursor): Variables[] {
  const members: Variables[] = []
  p.expect('{')
  p.nest()
  do {
    const { at } = p.token
    const member: Variables = {
      kind: 'variables',
      at,
      qualifiers: parseQualifiers(p),
      type: parseType(p),
      declarators: [],
    }
    do member.declarators.push(parseDeclarator(p, false))
    while (p.accept(','))
    p.expectSemicolon()
    members.push(member)
  } while (!p.accept('}'))
  p.depth--
  return members
}

function parseBlock(p: Cursor, qualifiers: Qualifier[]): Block {
  const { text: name, at } = p.take()
  const members = parseMembers(p)
  const instance = p.is('name') ? parseDeclarator(p, false) : undefined
  p.expectSemicolon()
  return { kind: 'interface', at, qualifiers, name, members, instance }
}

function parseFunctionBody(p: Cursor): Statement[] | undefined {
  if (p.is('{')) return parseBraces(p)
  const { text, at } = p.token
  if (!p.is(';') && p.depth === 0 && p.hasStrayBrace()) {
    p.reporter.error('syntax', `expected \`{\`, found \`${text}\``, at)
    return parseUntilClose(p, at)
  }
  p.expectSemicolon()
  return undefined
}

function parseFunction(p: Cursor, qualifiers: Qualifier[], type: TypeSpecifier): Func {
  const { text: name, at } = p.take()
  const parameters: Variables[] = []
  p.take()
  if (p.token.text === 'void' && p.peek(1).kind === ')') p.take()
  if (!p.is(')'))
    do parameters.push(parseParameter(p))
    while (p.accept(','))
  if (!p.accept(')')) p.fail('`,` or `)`')
  const body = parseFunctionBody(p)
  return { kind: 'function', at, qualifiers, type, name, parameters, body }
}

function parseParameter(p: Cursor): Variables {
  const { at } = p.token
  const qualifiers = parseQualifiers(p)
  const type = parseType(p)
  const isNamed = !p.is(',') && !p.is(')')
  const declarator = isNamed
    ? parseDeclarator(p, false)
    : { name: '', at, sizes: undefined, initializer: undefined }
  return { kind: 'variables', at, qualifiers, type, declarators: [declarator] }
}
