// What can be told about a shader before it is known how to compile it.
import { visitNames } from '../text/names.ts'
import { codeOf, directivesOf, type Directive, type Token } from '../text/tokens.ts'

/** A shader as its author wrote it, with what hosts want to know about it. */
export interface Outline {
  tokens: Token[]
  directives: Directive[]
  /** Its global names and macros. */
  declared: Set<string>
  /** The names that it uses, in code or in directives, and does not declare. */
  needed: Set<string>
  /** Every name and keyword in it. */
  words: Set<string>
  hasVersion: boolean
}

export function outlineOf(tokens: Token[]): Outline {
  const directives = directivesOf(tokens)
  const [declared, needed] = [new Set<string>(), new Set<string>()]
  visitNames(codeOf(tokens, directives), ({ text }, role) => {
    if (role === 'global') declared.add(text)
    else if (role === 'free') needed.add(text)
  })
  for (const { name, words } of directives) {
    if (name === 'define') declared.add(words[0]?.text)
    if (name === 'include') continue
    for (const word of words) if (word.kind === 'name') needed.add(word.text)
  }
  for (const name of declared) needed.delete(name)
  const words = new Set<string>()
  for (const { kind, text } of tokens) if (kind === 'name') words.add(text)
  const hasVersion = directives.some(({ name }) => name === 'version')
  return { tokens, directives, declared, needed, words, hasVersion }
}

/** Whether the file is written around a host's entry point in the place of `main`. */
export function entersAt({ declared }: Outline, entry: string): boolean {
  return declared.has(entry) && !declared.has('main')
}

export function findName(names: Iterable<string>, pattern: RegExp): string | undefined {
  for (const name of names) if (pattern.test(name)) return name
  return undefined
}

export function statesPrecision({ words }: Outline): boolean {
  return words.has('highp') || words.has('mediump') || words.has('lowp')
}

/** The words of each parameter of a `void` function that the text defines or declares. */
export function parametersOf({ tokens }: Outline, name: string): string[][] | undefined {
  const code = codeOf(tokens).map(({ text }) => text)
  const start = code.findIndex((text, at) => text === name && code[at - 1] === 'void' && code[at + 1] === '(')
  if (start < 0) return undefined
  const list = code.slice(start + 2, code.indexOf(')', start)).join(' ')
  return /^(?:void)?$/.test(list) ? [] : list.split(' , ').map((parameter) => parameter.split(' '))
}
