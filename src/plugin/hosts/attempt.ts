// Checks a shader in one host: each of the host's setups in turn, until one has no fault that another could mend.
import { analyze, type Analysis } from '../../compiler/analyze.ts'
import type { Diagnostic, Piece } from '../../compiler/index.ts'
import type { AnalyzeOptions } from '../../compiler/options.ts'
import type { Defines } from '../options.ts'
import { directivesOf, isBlank, nestingOf, toPieces } from '../text/tokens.ts'
import type { Context, Host, Setup } from './host.ts'
import type { Outline } from './outline.ts'

export interface Attempt {
  host: Host
  setup: Setup
  input: Piece[]
  options: AnalyzeOptions
  analysis: Analysis
  /** The host's and the compiler's, with every undeclared name still an error. */
  diagnostics: Diagnostic[]
}

export const isError = ({ severity }: Diagnostic): boolean => severity === 'error'

export const asWarning = (diagnostic: Diagnostic): Diagnostic => ({ ...diagnostic, severity: 'warning' })

export const isSamePlace = (a: Diagnostic, b: Diagnostic): boolean =>
  a.file === b.file && a.offset === b.offset

/** `#version` goes first, past blank lines and comments. Unless the host says otherwise, the prefix waits for the last `#extension`. */
function inputOf({ tokens, prefix, suffix, isExact }: Setup, host: Host): Piece[] {
  const first = tokens.findIndex((token) => !isBlank(token))
  const directives = directivesOf(tokens)
  const start = directives[0]?.name === 'version' && directives[0].from === first ? first : 0
  let [cut, done, depth, pending] = [start, 0, 0, false]
  for (const directive of prefix ? directives : []) {
    if (!tokens.slice(done, directive.from).every(isBlank)) break
    done = directive.to
    depth += nestingOf(directive)
    pending ||= directive.name === 'version' || (directive.name === 'extension' && !isExact)
    if (pending && depth === 0) [cut, pending] = [done + 1, false]
  }
  const generated = (text?: string): Piece[] =>
    text ? [{ file: { name: `<${host.name}>`, text, generated: true } }] : []
  const [head, body] = [tokens.slice(start, cut), tokens.slice(cut)]
  return [...toPieces(head), ...generated(prefix), ...toPieces(body), ...generated(suffix)]
}

/** The compiler runs these with a warning, and WebGL refuses them. */
const REFUSED = ['not-webgl', 'missing-precision']
/** WebGL 1 lets a late `#extension` pass. Of the libraries, only those that add nothing may ask for it. */
const REFUSED_BY_WEBGL_2 = [...REFUSED, 'late-extension']

export function attempt(host: Host, setup: Setup, base: AnalyzeOptions, more?: Defines): Attempt {
  const input = inputOf(setup, host)
  const defines = { ...setup.defines, ...base.defines, ...more }
  const options = { ...base, defines, defaultVersion: setup.version }
  const analysis = analyze(input, options)
  const faults = setup.faults ?? []
  const refused = !setup.isExact || analysis.chunk ? [] : host.name === 'none' ? REFUSED : REFUSED_BY_WEBGL_2
  const diagnostics = analysis.diagnostics
    .filter((one) => !faults.some((fault) => fault.code === one.code && isSamePlace(fault, one)))
    .map((one): Diagnostic => (refused.includes(one.code) ? { ...one, severity: 'error' } : one))
  return { host, setup, input, options, analysis, diagnostics: [...faults, ...diagnostics] }
}

/** Whether `candidate` has only some of the errors that `best` has. */
function improves(candidate: Attempt, best: Attempt): boolean {
  const [errors, before] = [candidate, best].map(({ diagnostics }) => diagnostics.filter(isError))
  return (
    errors.length < before.length && errors.every((error) => before.some((old) => isSamePlace(old, error)))
  )
}

/** Takes the host's setups one by one, and keeps the best attempt. */
export function bestAttempt(
  host: Host,
  outline: Outline,
  context: Context,
  options: AnalyzeOptions,
  more?: Defines,
): Attempt {
  const lacked = new Set<string>()
  let best: Attempt | undefined
  for (const setup of host.setups(outline, context)) {
    if (setup.adds && ![...lacked].some(setup.adds)) continue
    let result = attempt(host, setup, options, more)
    // A chunk of bare statements goes inside a function, where the prefix's declarations cannot.
    if (!result.analysis.program && result.analysis.chunk && setup.prefix) {
      const bare = attempt(host, { ...setup, prefix: undefined }, options, more)
      if (bare.analysis.program) result = bare
    }
    const { undeclared } = result.analysis.reporter
    for (const { name } of undeclared) lacked.add(name)
    // What a setup adds is needed, even if that brings other faults to light.
    const supplies = setup.adds && undeclared.length < best!.analysis.reporter.undeclared.length
    if (!best || supplies || improves(result, best)) best = result
    // No other setup would help with a limit, and each would take as long.
    if (result.diagnostics.some(({ code }) => code === 'limit')) break
    if (!best.diagnostics.some((one) => isError(one) && (host.dependsOnSetup?.(one, outline) ?? true))) break
  }
  return best!
}
