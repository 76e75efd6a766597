// What the typed text around the cursor shows, before it is preprocessed or parsed.
import { isBlank, type Directive, type Token } from '../../plugin/text/tokens.ts'
import type { View } from './view.ts'

export interface Cursor {
  view: View
  offset: number
  /** The name that the cursor touches. */
  word: Token | undefined
  /** In a comment or a number, where no name belongs. */
  isInert: boolean
  directive: Directive | undefined
  /** The tokens before the word, without blanks: of its directive if it is in one, and else of the code. */
  before: Token[]
  /** The code before the word or its directive. */
  code: Token[]
}

export const endOf = ({ start, text }: Token): number => start + text.length

export function cursorAt(view: View, offset: number): Cursor {
  const { tokens, directives } = view.written
  const directive = directives.findLast((one) => tokens[one.from].start <= offset)
  const inDirective = !!directive && offset <= view.extentOf(directive)[1]
  const last = tokens.findLastIndex(({ start }) => start < offset)
  const touching = [tokens[last], tokens[last + 1]].filter((token) => token?.start <= offset)
  const word = touching.find(({ kind }) => kind === 'name')
  const count = word && word === tokens[last] ? last : last + 1

  const code: Token[] = []
  for (let at = 0, next = 0; at < count; at++) {
    if (at === directives[next]?.from) at = directives[next++].to
    else if (!isBlank(tokens[at])) code.push(tokens[at])
  }
  const before = inDirective ? tokens.slice(directive.from, count).filter((token) => !isBlank(token)) : code
  const { kind, text } = tokens[last] ?? {}
  const isPastComment = kind === 'comment' && /^\/\*[^]*\*\/$/.test(text) && offset === endOf(tokens[last])
  const isInert = kind === 'number' || (kind === 'comment' && !isPastComment)
  return { view, offset, word, isInert, directive: inDirective ? directive : undefined, before, code }
}

const isOpening = (token: Token): boolean => token.text === '(' || token.text === '['
const isClosing = (token: Token): boolean => token.text === ')' || token.text === ']'
const isOperand = (token?: Token): boolean =>
  token?.kind === 'name' && !/^(?:return|else|do|case|if|while|for|switch)$/.test(token.text)

/** The index of the innermost bracket that is open at `end`, or -1 if the statement has none. */
function openBracket(tokens: Token[], end: number): number {
  for (let at = end - 1, depth = 0; at >= 0 && !';{}'.includes(tokens[at].text); at--) {
    if (isClosing(tokens[at])) depth++
    else if (isOpening(tokens[at]) && depth-- === 0) return at
  }
  return -1
}

/** If the cursor follows a dot, what stands before that: the `lamps[i].tint` of `a + lamps[i].tint.`. */
export function baseBeforeDot({ before }: Cursor): Token[] | undefined {
  if (before.at(-1)?.text !== '.') return undefined
  let start = before.length - 1
  while (start > 0) {
    const token = before[start - 1]
    if (isClosing(token)) {
      start = openBracket(before, start - 1)
      if (start < 0) return []
      const previous = before[start - 1]
      if (token.text === ')' && !isOperand(previous) && previous?.text !== ']') break
    } else if (isOperand(token)) {
      if (before[--start - 1]?.text !== '.') break
      start--
    } else break
  }
  return before.slice(start, -1)
}

/** Cuts at the commas that are in no brackets. */
export function splitAtCommas(tokens: Token[]): Token[][] {
  const parts: Token[][] = [[]]
  let depth = 0
  for (const token of tokens) {
    depth += Number(isOpening(token)) - Number(isClosing(token))
    if (token.text === ',' && depth === 0) parts.push([])
    else parts.at(-1)!.push(token)
  }
  return parts
}

/** The call whose brackets the cursor is in. The last argument is the one being typed. */
export function enclosingCall({ before }: Cursor): { callee: Token; args: Token[][] } | undefined {
  for (let open = openBracket(before, before.length); open > 0; open = openBracket(before, open)) {
    if (before[open].text === '(' && isOperand(before[open - 1]))
      return { callee: before[open - 1], args: splitAtCommas(before.slice(open + 1)) }
  }
  return undefined
}

/** The tokens of the statement or declaration that the code leaves unfinished. */
export function openStatement(code: Token[]): Token[] {
  let [start, brackets, lists, isFor] = [0, 0, 0, false]
  // The braces of a struct, a block or an initialiser are part of their statement.
  const opensList = (at: number): boolean =>
    code[at - 1]?.text !== ')' &&
    code.slice(start, at).some(({ text }) => /^(?:struct|uniform|buffer|in|out|=)$/.test(text))
  code.forEach(({ text }, at) => {
    if (text === '(') brackets++
    else if (text === ')') brackets--
    else if (text === 'for') isFor = true
    else if (text === '{' && (lists || opensList(at))) lists++
    else if (text === '}' && lists) lists--
    else if (text === '{' || text === '}' || (text === ';' && !lists && !(isFor && brackets > 0)))
      [start, brackets, isFor] = [at + 1, 0, false]
  })
  return code.slice(start)
}
