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
  condition: Condition | undefined
}

/** The directive that opens an arm. It is only tested if those before it, its earlier arms' and its parents', allow. */
interface Condition {
  directive: Directive
  before: Condition | undefined
}

/** The directives that decide whether the stretch is compiled, from the outermost in. */
export function conditionsOf({ condition }: Stretch): Directive[] {
  const directives: Directive[] = []
  for (let one = condition; one; one = one.before) directives.push(one.directive)
  return directives.reverse()
}

const isConditional = (directive: Directive): boolean =>
  nestingOf(directive) !== 0 || directive.name === 'elif' || directive.name === 'else'

/** The words of an `#if`, but for those that it only asks to be defined. */
function valuesTestedBy({ name, words }: Directive): string[] {
  if (name !== 'if' && name !== 'elif') return []
  const texts = words.map(({ text }) => text)
  return texts.filter((_, at) => texts[at - 1] !== 'defined' && texts[at - 2] !== 'defined')
}

export class Branches {
  readonly stretches: Stretch[] = []
  private readonly outline: Outline
  /** The directives alone, with each stretch's number in its place. Preprocessing this is quick. */
  private readonly skeleton: string
  /** The macros whose values some `#if` needs. */
  private readonly numeric: Set<string>

  constructor(outline: Outline) {
    const { tokens, directives } = outline
    const open: Condition[] = []
    const lines: string[] = []
    let start = 0
    const close = (to: number): void => {
      lines.push(String(this.stretches.length))
      this.stretches.push({ from: start, to, condition: open.at(-1) })
    }
    for (const directive of directives.some(isConditional) ? directives : []) {
      if (isConditional(directive)) {
        close(directive.from)
        if (nestingOf(directive) > 0) open.push({ directive, before: open.at(-1) })
        else if (nestingOf(directive) < 0) open.pop()
        else open.push({ directive, before: open.pop() })
        start = directive.to
      } else if (directive.name !== 'define' && directive.name !== 'undef') continue
      lines.push(textOf(tokens.slice(directive.from, directive.to)))
    }
    close(tokens.length)
    this.outline = outline
    this.numeric = new Set(directives.flatMap(valuesTestedBy))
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
  choices(stretch: Stretch, free: Set<string>): Map<string, Defines[string][]> {
    const conditions = conditionsOf(stretch)
    const choices = new Map<string, Defines[string][]>()
    const names = conditions
      .flatMap(({ words }) => words.map(({ text }) => text))
      .filter((name) => free.has(name))
    for (const name of new Set(names)) {
      const bounds = conditions
        .filter((one) => valuesTestedBy(one).includes(name))
        .flatMap(({ words }) => words)
        .flatMap(({ kind, text }): Defines[string][] => {
          if (kind === 'number') return [0, 1, -1].map((step) => Number(text) + step)
          return this.outline.declared.has(text) && text !== name ? [text] : []
        })
      // Defined as itself, a macro stays an unknown name, which fits wherever the code uses its value.
      choices.set(name, this.numeric.has(name) ? [...new Set([...bounds, 1, 0])] : [name, false])
    }
    return choices
  }
}
