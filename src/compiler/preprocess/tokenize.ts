// Splits raw GLSL for tools that rewrite it. The compiler itself reads through `Lexer`.

export interface RawToken {
  /** 'space' includes a byte order mark and a backslash that joins lines. 'other' is any foreign character. */
  kind: 'name' | 'number' | 'punctuation' | 'space' | 'newline' | 'comment' | 'other'
  text: string
  start: number
}

/** The first that fits wins. */
const PATTERNS: { kind: RawToken['kind']; pattern: RegExp }[] = [
  { kind: 'name', pattern: /[A-Za-z_]\w*/y },
  { kind: 'space', pattern: /[ \t\v\f\ufeff]+|\\\r\n?|\\\n/y },
  {
    kind: 'punctuation',
    pattern: /<<=?|>>=?|\+\+|--|&&|\|\||\^\^|##|[-+*%<>=!&|^]=?|\/(?![/*])=?|\.(?!\d)|[~?:;,(){}[\]#]/y,
  },
  { kind: 'number', pattern: /0[xX]\w*|\.?\d(?:[eE][-+]|[\w.])*/y },
  { kind: 'newline', pattern: /\r\n?|\n/y },
  { kind: 'comment', pattern: /\/\/(?:\\\r\n?|\\\n|[^\r\n])*|\/\*[^]*?(?:\*\/|$)/y },
  { kind: 'other', pattern: /[^]/uy },
]

/** As `tokenize`, for a caller that makes tokens of its own. */
export function mapTokens<T>(
  text: string,
  make: (kind: RawToken['kind'], text: string, start: number) => T,
): T[] {
  const tokens: T[] = []
  for (let start = 0, tried = 0; start < text.length;) {
    const { kind, pattern } = PATTERNS[tried++]
    pattern.lastIndex = start
    if (!pattern.test(text)) continue
    const end = pattern.lastIndex
    tokens.push(make(kind, text.slice(start, end), start))
    start = end
    tried = 0
  }
  return tokens
}

/** Every character of the text is in exactly one token. Nothing is expanded, and nothing is a fault. */
export function tokenize(source: string): RawToken[] {
  return mapTokens(source, (kind, text, start) => ({ kind, text, start }))
}
