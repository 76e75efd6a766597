import type { Defines } from '../../options.ts'
import { append, directivesOf, inserted, isBlank, textOf, type Token } from '../../text/tokens.ts'

const MAX_UNROLLED = 1024

/** Copies the body of each loop between three's pragmas, without braces, as three does. A bound is a number or a count. */
export function unrollLoops(tokens: Token[], counts: Defines): Token[] {
  const result: Token[] = []
  const pragmas = directivesOf(tokens).filter(
    ({ name, words }) => name === 'pragma' && words[0]?.text.startsWith('unroll_loop_'),
  )
  if (!pragmas.length) return tokens
  let done = 0
  pragmas.forEach((start, index) => {
    const end = pragmas[index + 1]
    if (start.words[0].text !== 'unroll_loop_start' || end?.words[0].text !== 'unroll_loop_end') return
    const loop = tokens.slice(start.to, end.from)
    const open = loop.findIndex(({ text }) => text === '{')
    const head = textOf(loop.slice(0, open).filter((token) => !isBlank(token)))
    const [, first, bound] = /^for\(inti=(\d+);i<(\w+);i\+\+\)$/.exec(head) ?? []
    const last = Number(counts[bound] ?? bound)
    if (!(last - Number(first) <= MAX_UNROLLED)) return

    const close = loop.findLastIndex(({ text }) => text === '}')
    const body = loop.slice(open + 1, close)
    const words = body.filter((token) => !isBlank(token))
    const isIndex = (word: Token, at: number): boolean =>
      word.text === 'UNROLLED_LOOP_INDEX' ||
      (word.text === 'i' && words[at - 1]?.text === '[' && words[at + 1]?.text === ']')
    const indices = new Set(words.filter(isIndex))
    append(result, tokens.slice(done, start.from))
    for (let i = Number(first); i < last; i++) {
      for (const token of body) result.push(indices.has(token) ? inserted(String(i), token)[0] : token)
    }
    done = end.to
  })
  return result.concat(tokens.slice(done))
}
