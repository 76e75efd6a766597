// Finds what is in scope at the cursor, however unfinished the code is there.
//
// The input is cut before the statement that is being typed, and a marker takes its place. The checker is stopped at the
// marker with its scopes still open, and can then be asked about any expression.
import type { Context } from '../../compiler/check/context.ts'
import type * as Syntax from '../../compiler/parse/syntax.ts'
import type { Token as CompilerToken } from '../../compiler/preprocess/lexer.ts'
import type { Token } from '../../plugin/text/tokens.ts'
import { openStatement, splitAtCommas, type Cursor } from './cursor.ts'
import { FrontEnd } from './front-end.ts'
import { insertion, isIncludedBy, piecesOf, splitAt, takeBranchAt } from './pieces.ts'

export interface Probe {
  c: Context
  frontEnd: FrontEnd
  /** The expressions that were asked for, with macros expanded. Missing where one does not parse. */
  expressions: (Syntax.Expression | undefined)[]
}

const MARKER = 'softshade_cursor'

/** What an unfinished statement has declared already: the counters of its `for`s, or the names before its last comma. */
function declarationsIn(statement: Token[]): Token[][] {
  const counters = statement.flatMap(({ text }, at) => {
    const end = text === 'for' ? statement.findIndex((token, index) => index > at && token.text === ';') : -1
    return end < 0 ? [] : [statement.slice(at + 2, end)]
  })
  if (counters.length || statement.some(({ text }) => text === '{')) return counters
  const parts = splitAtCommas(statement)
  return parts.length > 1 ? [statement.slice(0, -parts.at(-1)!.length - 1)] : []
}

/** Nothing in a finished function is in scope after it, so only its head needs checking. */
function withoutBodies(tokens: CompilerToken[]): CompilerToken[] {
  const kept: CompilerToken[] = []
  let [depth, bodyStart] = [0, -1]
  for (const token of tokens) {
    if (token.kind === '{' && depth++ === 0) bodyStart = kept.at(-1)?.kind === ')' ? kept.length + 1 : -1
    if (token.kind === '}' && depth > 0 && --depth === 0 && bodyStart >= 0) kept.length = bodyStart
    kept.push(token)
  }
  return kept
}

/** Gives nothing where an includer's `#if` skips the whole file. */
export function probe(cursor: Cursor, expressions: Token[][] = []): Probe | undefined {
  const { view, directive, word } = cursor
  const statement = openStatement(cursor.code)
  const cut =
    statement[0]?.start ?? (directive ? view.extentOf(directive)[0] : (word?.start ?? cursor.offset))
  const { pieces, switches, depth } = takeBranchAt(view, cut)
  const [before, after] = splitAt(pieces, view.file, cut)
  const marked = [
    ...before,
    insertion(';'),
    ...declarationsIn(statement).flatMap((tokens) => [
      insertion('{'),
      ...piecesOf(view, tokens),
      insertion(';'),
    ]),
    insertion(MARKER),
    ...expressions.flatMap((tokens) => [...piecesOf(view, tokens), insertion(MARKER)]),
    insertion('#endif\n'.repeat(depth)),
    // The files around this one still have to close their own conditionals.
    ...after.filter(({ file }) => !isIncludedBy(file, view.file)),
  ]
  const frontEnd = FrontEnd.open(view, { pieces: marked, switches })
  const tokens = frontEnd?.input.tokens ?? []
  const marks: number[] = []
  for (let at = 0; at < tokens.length; at++) if (tokens[at].text === MARKER) marks.push(at)
  if (!frontEnd || !marks.length) return undefined

  const nodes = marks.slice(1).map((end, index) => {
    const [item] = frontEnd.parse(tokens.slice(marks[index] + 1, end))
    return item?.kind === 'expression' ? item.expression : undefined
  })
  const c = checkUpToMarker(frontEnd, frontEnd.parse(withoutBodies(tokens.slice(0, marks[0] + 1))))
  return c && { c, frontEnd, expressions: nodes }
}

function checkUpToMarker(frontEnd: FrontEnd, items: Syntax.Statement[]): Context | undefined {
  let stopped: Context | undefined
  try {
    frontEnd.check(items, {
      expression(c, node) {
        if (node.kind === 'name' && node.text === MARKER) throw (stopped = c)
      },
    })
  } catch (thrown) {
    if (thrown !== stopped) throw thrown
  }
  return stopped
}
