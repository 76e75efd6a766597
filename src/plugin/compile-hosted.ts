// Compiles an assembled text the way its host would.
import { generate } from '../compiler/compile.ts'
import type { CompileOptions, CompileResult, Diagnostic, Piece } from '../compiler/index.ts'
import { loosen } from '../compiler/reflect/linkage.ts'
import { isError, isSamePlace } from './hosts/attempt.ts'
import type { Host, Setup } from './hosts/host.ts'
import { none } from './hosts/index.ts'
import { outlineOf } from './hosts/outline.ts'
import { readToyDirectives, type ToyDirectives } from './hosts/shadertoy-directives.ts'
import { reachVerdict, type Subject, type Verdict } from './hosts/verdict.ts'
import type { Defines } from './options.ts'
import { summarise, type Summary } from './programs/summary.ts'
import { usesOf } from './programs/uses.ts'
import type { Project } from './text/files.ts'
import { pack, type Token } from './text/tokens.ts'

export { isError, type Subject }

/** How a shader was put to the compiler. */
export type CompilerInput = Pick<Hosted, 'host' | 'input' | 'options' | 'chunk' | 'wholePrefix'>

export interface Hosted extends CompileResult {
  host: Host
  /** What the compiler was given. */
  input: Piece[]
  wholePrefix?: string
  options: CompileOptions
  /** What the check of a whole program needs. Missing for a chunk, and after an error. */
  summary?: Summary
  toyDirectives: ToyDirectives
  /** What was compiled and how, for a script that gives it other settings. */
  tokens(): Token[]
  subject: Subject
  defines: Defines
  usedAs: Setup['usedAs']
}

/** No setting of a material would mend these. */
const FINAL = /^(?:limit|include-|glslify-|bad-character|unterminated-comment|missing-semicolon|encoding)/

/**
 * A fault may come of a wrong guess at what the app does. So where scripts hand the file to a library, a fault only
 * stands if one of them meets it too. They are only read for a shader that has such a fault.
 */
async function heedScripts(own: Verdict, subject: Subject, project: Project): Promise<Verdict> {
  const isDoubtful = (one: Diagnostic): boolean => !FINAL.test(one.code)
  if (!own.attempt.options.runtimeDefines || !own.diagnostics.some(isDoubtful)) return own
  const uses = await usesOf(subject.path, project)
  const verdicts = uses.map((use) => reachVerdict(own.outline, subject, project, use))
  if (!verdicts.length) return own
  const met = verdicts.flatMap(({ diagnostics }) => diagnostics)
  const diagnostics = own.diagnostics.flatMap((one) => {
    const same = met.filter((other) => isSamePlace(one, other))
    // To make an error of a warning is for the check of the script.
    return isError(one) ? (same.find(isError) ?? same.slice(0, 1)) : same.length ? one : []
  })
  if (!own.diagnostics.some(isError) || diagnostics.some(isError)) return { ...own, diagnostics }

  // The first guess was wrong, so the script's view is the only one there is.
  const [{ attempt, diagnostics: found }] = verdicts
  attempt.analysis.reporter.unrunnable ??= 'it needs what the script that uses it adds'
  return { ...verdicts[0], diagnostics: found.some(isError) ? found : diagnostics }
}

export async function compileHosted(tokens: Token[], subject: Subject, project: Project): Promise<Hosted> {
  const verdict = await heedScripts(reachVerdict(outlineOf(tokens), subject, project), subject, project)
  const { host, input, analysis, setup } = verdict.attempt
  const options = { ...verdict.attempt.options, checkOnly: !!project.editor }
  const { defines } = project.settings
  const facts = {
    wholePrefix: verdict.attempt.setup.wholePrefix,
    host,
    input,
    options,
    chunk: analysis.chunk,
    toyDirectives: readToyDirectives(verdict.outline),
    tokens: pack(tokens),
    subject,
    defines,
    usedAs: setup.usedAs,
  }
  const found = [...verdict.diagnostics, ...verdict.checkSkipped()]
  if (found.some(isError)) return { ...facts, shader: undefined, diagnostics: found }

  const known = new Set(analysis.diagnostics)
  const { shader, diagnostics } = generate(analysis, subject.name, options)
  const reflection = shader?.reflection
  if (reflection) host.annotate?.(reflection, verdict.outline)
  // The other stage may be valid alone, and so have been compiled without this host.
  if (reflection?.linkage && host !== none && !verdict.outline.hasVersion) loosen(reflection.linkage)
  return {
    ...facts,
    shader,
    summary: summarise(verdict),
    diagnostics: [...found, ...diagnostics.filter((one) => !known.has(one))],
  }
}
