// A library's prefix, cut down to what one shader has to do with. The rest cannot change the verdict, would take time
// to compile, and would fill the reflection with uniforms that the shader never names.
import { directivesOf, isBlank, lex, nestingOf, textOf, type Token } from '../text/tokens.ts'
import { memoized } from './host.ts'
import { outlineOf, type Outline } from './outline.ts'

/** A declaration, a function, a macro, or a whole `#if` of them. */
interface Item {
  text: string
  declared: string[]
  needed: Set<string>
  macros: string[]
  /** The type of a `precision` statement. */
  precisionOf?: string
}

/** Cuts text that lies outside any function between its items. */
function splitItems(tokens: Token[]): Token[][] {
  const directives = new Map(directivesOf(tokens).map((one) => [one.from, one]))
  const items: Token[][] = []
  /** The depth of braces at each open `#if`: its arms may each open the same function. */
  const conditionals: number[] = []
  let [start, braces, isFunction] = [0, 0, false]
  let lastCode: string | undefined
  for (let at = 0; at < tokens.length; at++) {
    const { text } = tokens[at]
    const directive = directives.get(at)
    if (directive) {
      if (nestingOf(directive) > 0) conditionals.push(braces)
      else if (nestingOf(directive) < 0) conditionals.pop()
      else if (directive.name.startsWith('el')) braces = conditionals.at(-1) ?? braces
      at = directive.to
    } else if (isBlank(tokens[at])) continue
    else {
      if (text === '{' && braces++ === 0) isFunction = lastCode === ')'
      if (text === '}') braces--
      const ends = braces === 0 && (text === ';' || (text === '}' && isFunction))
      lastCode = ends ? undefined : text
    }
    if (lastCode !== undefined || conditionals.length) continue
    items.push(tokens.slice(start, at + 1))
    start = at + 1
  }
  return items
}

const itemsOf = memoized((prefix): Item[] =>
  splitItems(lex({ name: '', text: prefix })).map((tokens) => {
    const { declared, needed, directives } = outlineOf(tokens)
    const text = `${textOf(tokens).trim()}\n`
    const macros = directives.filter(({ name }) => name === 'define').map(({ words }) => words[0].text)
    return {
      text,
      declared: [...declared],
      needed,
      macros,
      precisionOf: /^precision \w+ (\w+)/.exec(text)?.[1],
    }
  }),
)

/** Every name that the prefix declares, for some material or for all. */
export function namesIn(prefix: string): string[] {
  return itemsOf(prefix).flatMap(({ declared }) => declared)
}

/**
 * Keeps what the shader uses or clashes with, what `also` names, and what those need in turn.
 * A macro matters wherever its name stands, and a declaration only outside the shader's own scopes.
 */
export function prune(prefix: string, { needed, declared, words }: Outline, also: string[] = []): string {
  const items = itemsOf(prefix)
  const wanted = new Set(['float', 'int', ...also])
  const isWanted = (name: string): boolean => wanted.has(name) || needed.has(name) || declared.has(name)
  const kept: string[] = []
  // An item only needs those above it, but for a macro, which is expanded later.
  for (let grew = true; grew;) {
    grew = false
    for (let at = items.length - 1; at >= 0; at--) {
      const item = items[at]
      if (kept[at]) continue
      const matters = item.precisionOf
        ? wanted.has(item.precisionOf) || words.has(item.precisionOf)
        : item.macros.some((name) => words.has(name)) || item.declared.some(isWanted)
      if (!matters) continue
      kept[at] = item.text
      for (const name of item.needed) wanted.add(name)
      grew ||= item.macros.length > 0
    }
  }
  return kept.join('')
}
