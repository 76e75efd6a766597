// Makes one shader's tokens of the parts that a script joins, each still located where it is typed.
import { mapTokens } from '../../compiler/preprocess/tokenize.ts'
import { append, inserted, isBlank, type Token } from '../text/tokens.ts'
import type { Part, Place } from './values.ts'

/** Stands for a value that is only known at run time. Nothing declares it, so it fits any expression. */
export const RUN_TIME_VALUE = 'RUN_TIME_VALUE'
/** One character that is a token of its own. */
const FILE_MARK = '\0'

interface Segment extends Place {
  text: string
  /** The file has this very text at the place. */
  isVerbatim?: boolean
  /** For `FILE_MARK`. */
  tokens?: Token[]
}

const ESCAPE = /(\\(?:\r\n|[^]))/
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\n': '', '\r\n': '' }

function typedSegments({ file, start, end, hasEscapes }: Part & { kind: 'typed' }): Segment[] {
  const typed = file.text.slice(start, end)
  return (hasEscapes ? typed.split(ESCAPE) : [typed]).map((raw, at) => {
    const place = { file, start }
    start += raw.length
    return at % 2
      ? { ...place, text: ESCAPED[raw.slice(1)] ?? raw.slice(1) }
      : { ...place, text: raw, isVerbatim: true }
  })
}

/** Drops each unknown value that has a line to itself, or follows a statement: it is code, which may declare anything. */
function withoutUnknownCode(tokens: Token[]): Token[] {
  let [last, isInDirective] = [';', false]
  return tokens.filter((token, at) => {
    if (token.text === '#') isInDirective = true
    else if (token.kind === 'newline' && isInDirective) [last, isInDirective] = [';', false]
    if (isBlank(token)) return true
    const next = tokens[at + 1]?.kind === 'space' ? tokens[at + 2] : tokens[at + 1]
    const isAlone = !next || isBlank(next) || next.text === RUN_TIME_VALUE
    if (token.text === RUN_TIME_VALUE && !isInDirective && ';{}'.includes(last) && isAlone) return false
    last = token.text
    return true
  })
}

/** `tokensOf` gives a built part's tokens. */
export function compose(parts: Part[], tokensOf: (part: Part & { kind: 'built' }) => Token[]): Token[] {
  const segments = parts.flatMap((part): Segment[] => {
    if (part.kind === 'typed') return typedSegments(part)
    if (part.kind === 'hole') return [{ ...part, text: part.text ?? RUN_TIME_VALUE }]
    const tokens = tokensOf(part)
    return tokens.slice(0, 1).map(({ file, start }) => ({ file, start, text: FILE_MARK, tokens }))
  })
  const result: Token[] = []
  let [index, base] = [0, 0]
  mapTokens(segments.map(({ text }) => text).join(''), (kind, text, offset) => {
    while (offset >= base + segments[index].text.length) base += segments[index++].text.length
    const { file, start, isVerbatim, tokens, text: whole } = segments[index]
    const token: Token = { kind, text, start: isVerbatim ? start + offset - base : start, file }
    if (tokens) append(result, tokens)
    // Such as `${count}.0` or `vec${size}`.
    else if (kind !== 'comment' && text.includes(RUN_TIME_VALUE))
      append(result, inserted(RUN_TIME_VALUE, token))
    else if (isVerbatim && offset + text.length <= base + whole.length) result.push(token)
    else result.push({ ...token, edited: true })
  })
  if (!parts.some((part) => part.kind === 'hole' && part.text === undefined)) return result
  // The fraction of `${count}.0` is a token of its own.
  const isFraction = ({ text }: Token, at: number): boolean =>
    /^\.\d*$/.test(text) && result[at - 1]?.text === RUN_TIME_VALUE && result[at + 1]?.kind !== 'name'
  return withoutUnknownCode(result.filter((token, at) => !isFraction(token, at)))
}
