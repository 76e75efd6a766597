// Checks the branches that the build skips, since a material's `defines` may turn them on.
import type { Undeclared } from '../../compiler/diagnostic.ts'
import type { Diagnostic } from '../../compiler/index.ts'
import { looksLikeMacro } from '../../compiler/parse/lexicon.ts'
import type { Defines } from '../options.ts'
import type { Token } from '../text/tokens.ts'
import { withEnding } from './advice.ts'
import { conditionsOf, type Branches, type Stretch } from './branches.ts'
import type { Context } from './host.ts'

/** These bound the time that a shader with many options takes. */
const MAX_COMPILES = 6
const MAX_SWITCHES = 16
const MAX_TRIES = 200
/** Each try preprocesses every conditional. This is the most for all tries together. */
const MAX_CONDITIONALS = 50_000

/** Faults of the code itself. Any other may come of two options that are not meant to be on at once. */
export const LOCAL_FAULT =
  /^(?:syntax|missing-semicolon|bad-(?:character|number|operands|constructor|swizzle|index)|unknown-member|type-mismatch|no-overload|not-writable)$/

function* combinations([first, ...others]: [string, Defines[string][]][]): Generator<Defines> {
  if (!first) return yield {}
  for (const rest of combinations(others)) for (const value of first[1]) yield { [first[0]]: value, ...rest }
}

/** Defines, and the stretches that are the first to be compiled with them. */
interface Variant {
  defines: Defines
  stretches: Stretch[]
}

/** As few sets of defines as a greedy search finds, which between them reach the stretches. */
function* variantsFor(
  wanted: Stretch[],
  branches: Branches,
  base: Defines,
  version?: string,
): Generator<Variant> {
  const free = branches.freeMacros()
  let triesLeft = Math.min(MAX_TRIES, Math.ceil(MAX_CONDITIONALS / branches.stretches.length))
  for (let round = 0; round < MAX_COMPILES && wanted.length; round++) {
    let variant: Variant = { defines: {}, stretches: [] }
    for (const stretch of wanted) {
      if (variant.stretches.includes(stretch)) continue
      if (triesLeft <= 0) break
      const open = [...branches.choices(stretch, free)].filter(([name]) => !(name in variant.defines))
      // One that no macro can turn on counts as a try too.
      if (!open.length || open.length > MAX_SWITCHES) triesLeft--
      for (const choice of open.length && open.length <= MAX_SWITCHES ? combinations(open) : []) {
        if (triesLeft-- <= 0) break
        const defines = { ...variant.defines, ...choice }
        const taken = branches.taken({ ...base, ...defines }, version)
        if (![stretch, ...variant.stretches].every((one) => taken.has(one))) continue
        variant = { defines, stretches: wanted.filter((one) => taken.has(one)) }
        break
      }
    }
    if (!variant.stretches.length) return
    yield variant
    wanted = wanted.filter((one) => !variant.stretches.includes(one))
  }
}

export interface Recompile {
  /** The macros and the version that the build compiled with. */
  defines: Defines
  version: string | undefined
  run(more: Defines): { diagnostics: Diagnostic[]; undeclared: Undeclared[] }
}

export function checkSkipped(
  tokens: Token[],
  branches: Branches,
  { scripts }: Context,
  { defines, version, run }: Recompile,
): Diagnostic[] {
  if (branches.stretches.length === 1) return []
  const taken = branches.taken(defines, version)
  // A library's options are its own affair.
  const isOwn = ({ from }: Stretch): boolean => !tokens[from]?.file.name.includes('node_modules/')
  const wanted = branches.stretches.filter((one) => !taken.has(one) && isOwn(one) && branches.hasCode(one))
  const found: Diagnostic[] = []

  for (const variant of variantsFor(wanted, branches, defines, version)) {
    const { diagnostics, undeclared } = run(variant.defines)
    for (const diagnostic of diagnostics) {
      const isAt = ({ file, start, text }: Token): boolean =>
        file.name === diagnostic.file && start <= diagnostic.offset && diagnostic.offset < start + text.length
      const stretch = variant.stretches.find(({ from, to }) => tokens.slice(from, to).some(isAt))
      if (!stretch || diagnostic.severity !== 'error') continue
      const words = conditionsOf(stretch).flatMap((one) => one.words.map(({ text }) => text))
      const switches = [...new Set(words)].filter(
        (name) => name in variant.defines && variant.defines[name] !== false,
      )
      const name = undeclared.find((one) => one.diagnostic === diagnostic)
      // A branch for another tool has that tool's names, so only a near miss counts, unless the app turns the branch on.
      const isFault = name
        ? !name.isSkipped &&
          !name.followsGap &&
          !looksLikeMacro(name.name) &&
          !(name.name in variant.defines) &&
          !name.isExplained &&
          (!!name.suggestion || switches.some((macro) => scripts.name(macro)))
        : LOCAL_FAULT.test(diagnostic.code)
      // A branch that some other macro turns on in passing may not be meant to go with it.
      if (!isFault || !switches.length) continue
      const settings = switches.map((macro) =>
        variant.defines[macro] === macro
          ? `\`${macro}\` is defined`
          : `\`${macro}\` is ${variant.defines[macro]}`,
      )
      const ending = `the build skips this branch, which is compiled where ${settings.join(' and ')}`
      found.push({ ...withEnding(diagnostic, ending), severity: 'warning' })
    }
  }
  return found
}
