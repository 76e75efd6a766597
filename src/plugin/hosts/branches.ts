// Which arms of a shader's conditionals are compiled, and which defines would turn the others on.
import { Reporter } from '../../compiler/diagnostic.ts'
import { preprocess } from '../../compiler/preprocess/index.ts'
import { parseVersion } from '../../compiler/preprocess/version.ts'
import { SourceMap } from '../../compiler/source.ts'
import type { Defines } from '../options.ts'
import { append, isBlank, nestingOf, textOf, type Directive, type Token } from '../text/tokens.ts'
import { chunkName } from './chunks.ts'
import { outlineOf, type Outline } from './outline.ts'

/** The tokens from one conditional directive to the next. */
export interface Stretch {
  from: number
  to: number
  /** The directives that decide whether it is compiled, from the outermost in. */
  conditions: Directive[]
}

const isConditional = (directive: Directive): boolean =>
  nestingOf(directive) !== 0 || directive.name === 'elif' || directive.name === 'else'

export class Branches {
  readonly stretches: Stretch[] = []
  private readonly outline: Outline
  /** The directives alone, with each stretch's number in its place. Preprocessing this is quick. */
  private readonly skeleton: string

  constructor(outline: Outline) {
    const { tokens, directives } = outline
    const open: Directive[][] = []
    const lines: string[] = []
    let start = 0
    const close = (to: number): void => {
      lines.push(String(this.stretches.length))
      this.stretches.push({ from: start, to, conditions: open.flat() })
    }
    for (const directive of directives.some(isConditional) ? directives : []) {
      if (isConditional(directive)) {
        close(directive.from)
        if (nestingOf(directive) > 0) open.push([directive])
        else if (nestingOf(directive) < 0) open.pop()
        else open.at(-1)?.push(directive)
        start = directive.to
      } else if (directive.name !== 'define' && directive.name !== 'undef') continue
      lines.push(textOf(tokens.slice(directive.from, directive.to)))
    }
    close(tokens.length)
    this.outline = outline
    this.skeleton = lines.join('\n')
  }

  /** The stretches that are compiled with these macros. All of them, if the directives are at fault. */
  taken(defines: Defines, version = '100'): Set<Stretch> {
    const { stretches, skeleton: text, outline } = this
    if (stretches.length === 1) return new Set(stretches)
    const stated = outline.directives.find(({ name }) => name === 'version')?.words.map((word) => word.text)
    const dialect = parseVersion(stated?.join(' ') ?? version) ?? parseVersion('100')!
    const reporter = new Reporter(new SourceMap())
    const result = reporter.attempt(() =>
      preprocess([{ file: { name: '', text } }], dialect, defines, reporter),
    )
    return new Set(result?.tokens.slice(0, -1).map((token) => stretches[Number(token.text)]) ?? stretches)
  }

  /** The outline of what is compiled. It keeps every `#include <chunk>`, as hosts do not heed `#if`. */
  liveOutline(taken: Set<Stretch>): Outline {
    const { outline, stretches } = this
    if (taken.size === stretches.length) return outline
    const tokens: Token[] = []
    for (const stretch of taken) append(tokens, outline.tokens.slice(stretch.from, stretch.to))
    const live = outlineOf(tokens)
    return {
      ...live,
      directives: [
        ...live.directives.filter((one) => !chunkName(one)),
        ...outline.directives.filter(chunkName),
      ],
    }
  }

  /** Whether the stretch has more than directives. */
  hasCode({ from, to }: Stretch): boolean {
    let isInDirective = false
    return this.outline.tokens.slice(from, to).some((token) => {
      if (token.text === '#' || token.kind === 'newline') isInDirective = token.text === '#'
      return !isInDirective && !isBlank(token)
    })
  }

  /** Macros that the text leaves to its app: it does not define them, or only gives them a value to fall back on. */
  freeMacros(): Set<string> {
    const { directives } = this.outline
    const tested = directives.filter(isConditional).flatMap(({ words }) => words)
    const free = new Set(tested.filter(({ kind }) => kind === 'name').map(({ text }) => text))
    directives.forEach(({ name, words }, at) => {
      const before = directives[at - 1]
      const isDefault =
        before?.name === 'ifndef' && before.words[0]?.text === words[0]?.text && words.length > 1
      if (name === 'define' && !isDefault) free.delete(words[0]?.text)
    })
    for (const name of free) if (/^(?:defined$|GL_|__)/.test(name)) free.delete(name)
    return free
  }

  /** The values worth trying for each of the macros that decide the stretch. `false` leaves one undefined. */
  choices({ conditions }: Stretch, free: Set<string>): Map<string, Defines[string][]> {
    const choices = new Map<string, Defines[string][]>()
    const names = conditions
      .flatMap(({ words }) => words.map(({ text }) => text))
      .filter((name) => free.has(name))
    for (const name of new Set(names)) {
      const comparisons = this.outline.directives.filter(
        ({ name: kind, words }) =>
          (kind === 'if' || kind === 'elif') &&
          words.some(
            ({ text }, at) =>
              text === name && ![words[at - 1], words[at - 2]].some((word) => word?.text === 'defined'),
          ),
      )
      const bounds = comparisons
        .filter((one) => conditions.includes(one))
        .flatMap(({ words }) => words)
        .flatMap(({ kind, text }): Defines[string][] =>
          kind === 'number'
            ? [Number(text), Number(text) + 1, Number(text) - 1]
            : this.outline.declared.has(text) && text !== name
              ? [text]
              : [],
        )
      // Defined as itself, a macro stays an unknown name, which fits wherever the code uses its value.
      choices.set(name, comparisons.length ? [...new Set([...bounds, 1, 0])] : [name, false])
    }
    return choices
  }
}
