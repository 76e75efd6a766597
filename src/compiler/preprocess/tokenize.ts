// Splits raw GLSL for tools that rewrite it. The compiler itself reads through `Lexer`.

export interface RawToken {
  /** 'space' includes a byte order mark and a backslash that joins lines. 'other' is any foreign character. */
  kind: 'name' | 'number' | 'punctuation' | 'space' | 'newline' | 'comment' | 'other'
  text: string
  start: number
}

const KINDS = ['name', 'number', 'comment', 'newline', 'space', 'punctuation', 'other'] as const
const TOKEN =
  /([A-Za-z_]\w*)|(0[xX]\w*|\.?\d(?:[eE][-+]|[\w.])*)|(\/\/(?:\\\r\n?|\\\n|[^\r\n])*|\/\*[^]*?(?:\*\/|$))|(\r\n?|\n)|([ \t\v\f\ufeff]+|\\\r\n?|\\\n)|(<<=?|>>=?|\+\+|--|&&|\|\||\^\^|##|[-+*/%<>=!&|^]=?|[~?:;,.(){}[\]#])|([^])/guy

/** Every character of the text is in exactly one token. Nothing is expanded, and nothing is a fault. */
export function tokenize(text: string): RawToken[] {
  const tokens: RawToken[] = []
  for (const match of text.matchAll(TOKEN)) {
    tokens.push({ kind: KINDS[match.indexOf(match[0], 1) - 1], text: match[0], start: match.index })
  }
  return tokens
}
