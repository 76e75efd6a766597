// The text that goes to a GPU.
import { tokenize, type RawToken } from '../../compiler/index.ts'
import type { Defines } from '../options.ts'
import { directivesOf, inserted, isBlank, type Token } from './tokens.ts'

/** Drops comments, but for `///`, and runs of empty lines. `#version` comes first if only those stood above it. */
export function print(tokens: RawToken[]): string {
  let text = ''
  for (const token of tokens) {
    if (token.kind === 'newline') text += '\n'
    else if (token.kind === 'space') text += token.text.replace('\ufeff', '').replace(/\r\n?/, '\n')
    else if (token.kind !== 'comment') text += token.text
    // A backslash that trimming leaves at the end would take the next line into the comment.
    else if (token.text.startsWith('///')) text += token.text.trimEnd().replace(/\\$/, '\\.')
    else if (token.text.startsWith('/*')) text += ' '
  }
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replace(/^(?:\/\/\/.*\n\s*)+(?=#\s*version)/, '')
}

/** Whether two tokens would be read differently with nothing between them. */
function wouldJoin(left: RawToken, right: RawToken): boolean {
  if (left.kind !== 'punctuation' && right.kind !== 'punctuation') return true
  if (left.kind === 'number' && /e$/i.test(left.text)) return true
  return tokenize(left.text + right.text)[0].text !== left.text
}

/** Keeps only the spaces that part tokens, and each directive's line. Nothing is renamed. */
export function printMinified(tokens: RawToken[]): string {
  let text = ''
  let last: RawToken | undefined
  let [spaced, lineStart, inDirective] = [false, true, false]
  for (const token of tokens) {
    if (token.kind === 'newline') {
      if (inDirective) [text, last] = [`${text}\n`, undefined]
      ;[spaced, lineStart, inDirective] = [true, true, false]
    } else if (isBlank(token)) {
      // A backslash joins lines without parting tokens.
      spaced ||= !token.text.startsWith('\\')
    } else {
      if (lineStart && token.text.startsWith('#')) {
        if (last) text += '\n'
        inDirective = true
      } else if (spaced && last && (inDirective || wouldJoin(last, token))) {
        text += ' '
      }
      text += token.text
      ;[last, spaced, lineStart] = [token, false, false]
    }
  }
  return text.trimEnd()
}

/** Takes comments and needless white space out of GLSL. */
export function minify(source: string): string {
  return printMinified(tokenize(source))
}

/** Writes the build's macros into the text, after `#version`, so that a GPU sees what was compiled. The host's own win. */
export function withDefines(tokens: Token[], defines: Defines): Token[] {
  const lines = Object.entries(defines)
    .filter(([name, value]) => value !== false && isMentioned(name))
    .map(([name, value]) => `\n#ifndef ${name}\n#define ${name} ${value === true ? 1 : value}\n#endif`)
  if (!lines.length || !tokens.length) return tokens
  const at = directivesOf(tokens).find(({ name }) => name === 'version')?.to ?? 0
  return tokens.slice(0, at).concat(inserted(`${lines.join('')}\n`, tokens[0]), tokens.slice(at))

  function isMentioned(name: string): boolean {
    const inValue = (value: unknown): boolean => String(value).split(/\W/).includes(name)
    return tokens.some(({ text }) => text === name) || Object.values(defines).some(inValue)
  }
}
