// What the checks between files need to know of one stage: its interface, and where each part of that is typed.
import type { Variable } from '../../compiler/check/tree.ts'
import { innermost, UNKNOWN } from '../../compiler/check/types.ts'
import { versionName } from '../../compiler/dialect.ts'
import type { Precision, Stage } from '../../compiler/index.ts'
import type { Outline } from '../hosts/outline.ts'
import type { Verdict } from '../hosts/verdict.ts'
import { directivesOf, nestingOf, pack, type Token } from '../text/tokens.ts'
import type { Place } from './values.ts'

export interface Declaration extends Place {
  name: string
  /** Missing where it rests on a macro that is given at run time. */
  type: string | undefined
  precision: Precision | undefined
  isFloat: boolean
  isFlat: boolean
  isUsed: boolean
  isWritten: boolean
}

export interface Summary {
  stage: Stage
  version: string
  host: string
  inputs: Declaration[]
  outputs: Declaration[]
  uniforms: Declaration[]
  /** Every name in the text, in any branch. */
  words: Set<string>
  /** Those of them that it does not declare. */
  needed: Set<string>
  /** Whether all of the text is known. */
  isComplete: boolean
  /** Whether the name stands in a branch that is skipped, or in a chunk of the host's. */
  isHidden(name: string): boolean
  /** Whether the code names it outside every conditional, besides declaring it. */
  isAlwaysUsed(name: string): boolean
}

const count = (tokens: Token[], name: string): number => tokens.filter(({ text }) => text === name).length

function countUnconditional(tokens: Token[], name: string): number {
  let [total, depth, from] = [0, 0, 0]
  for (const directive of directivesOf(tokens)) {
    if (!depth) total += count(tokens.slice(from, directive.from), name)
    depth += nestingOf(directive)
    from = directive.to
  }
  return total + count(tokens.slice(from), name)
}

/** Takes no more of the verdict than it needs, as a summary is kept and the syntax tree should not be. */
function questionsAbout(
  withChunks: Token[],
  outline: Outline,
  taken: Outline,
): Pick<Summary, 'isHidden' | 'isAlwaysUsed'> {
  const written = pack(outline.tokens)
  const expanded = withChunks === outline.tokens ? written : pack(withChunks)
  const live = taken === outline ? written : pack(taken.tokens)
  return {
    isHidden: (name) => count(expanded(), name) > count(live(), name),
    isAlwaysUsed: (name) => countUnconditional(written(), name) > 1,
  }
}

export function summarise({ attempt, outline, live }: Verdict): Summary | undefined {
  const { program, chunk, reporter } = attempt.analysis
  if (!program || chunk) return undefined
  const { sources } = program
  const hasGap = attempt.setup.tokens.some(({ fault }) => fault)
  function describe({ name, type, at, precision, qualifiers, referenced, written }: Variable): Declaration {
    const { file, offset } = sources.locate(sources.useOf(at))
    const element = innermost(type)
    return {
      name,
      file,
      start: offset,
      type:
        element === UNKNOWN || (type !== element && reporter.undeclared.length > 0) ? undefined : type.name,
      precision,
      isFloat: element.scalar === 'float',
      isFlat: qualifiers?.interpolation === 'flat',
      isUsed: referenced,
      // A function that is not known may write to its arguments.
      isWritten: written || (referenced && reporter.undeclared.length > 0),
    }
  }
  const declared = (storage: Variable['storage']): Declaration[] =>
    program.globals
      .filter((one) => one.storage === storage && !one.builtin && !one.qualifiers?.block)
      .map(describe)
  return {
    stage: program.stage,
    version: versionName(program.version, program.es),
    host: attempt.host.name,
    inputs: declared('in'),
    outputs: declared('out'),
    uniforms: declared('uniform'),
    words: outline.words,
    needed: outline.needed,
    isComplete: !hasGap,
    ...questionsAbout(attempt.setup.tokens, outline, live),
  }
}
