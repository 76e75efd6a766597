// Tokens to a syntax tree, by recursive descent. It needs no symbol table, and goes on after an error.
import { CompileError, type Reporter } from '../diagnostic.ts'
import type { Dialect } from '../dialect.ts'
import { LIMITS } from '../limits.ts'
import type { Token } from '../preprocess/lexer.ts'
import { Cursor } from './cursor.ts'
import { parseDeclaration } from './declarations.ts'
import { keywordsOf } from './lexicon.ts'
import { parseStatement } from './statements.ts'
import type { Statement } from './syntax.ts'

/** With `isSnippet`, statements may stand outside functions, as in a chunk that is included inside one. */
export function parse(tokens: Token[], dialect: Dialect, reporter: Reporter, isSnippet = false): Statement[] {
  const keywords = keywordsOf(dialect)
  for (const token of tokens) {
    if (token.kind === 'name') token.kind = keywords.get(token.text) ?? 'name'
    if (token.text.length > LIMITS.tokenLength) {
      throw new CompileError(
        'limit',
        `a name or a number can have at most ${LIMITS.tokenLength} characters`,
        token.at,
      )
    }
  }
  const p = new Cursor(tokens, dialect, reporter)
  const items = []
  while (!p.is('end')) {
    // A stray semicolon, as after a function's body, is one that browsers forgive.
    if (!p.accept(';')) items.push(p.recovering(isSnippet ? parseStatement : parseDeclaration))
  }
  return items
}
