// Compiles an assembled text the way its host would.
import { dirname, join } from 'node:path'
import {
  compile,
  type CompileOptions,
  type CompileResult,
  type Diagnostic,
  type Piece,
} from '../compiler/index.ts'
import { loosen } from '../compiler/reflect/linkage.ts'
import { withAdvice } from './hosts/advice.ts'
import { outlineOf, type Context, type Host, type Setup } from './hosts/host.ts'
import { detectHosts, knownHosts, none } from './hosts/index.ts'
import { knownStage, likelyStage } from './stage.ts'
import { inPackages, isFile, type Project } from './text/files.ts'
import { directivesOf, isBlank, nestingOf, toPieces, type Token } from './text/tokens.ts'

export interface Subject {
  /** The file's absolute path, and the name that the shader gets. */
  path: string
  name: string
  /** The host that an option or a pragma names. */
  host: string | undefined
}

export interface Hosted extends CompileResult {
  host: Host
  /** What the compiler was given. */
  input: Piece[]
  options: CompileOptions
}

/** `#version` goes first, past blank lines and comments. Declarations must wait for the last `#extension`. */
function inputOf({ tokens, prefix, suffix }: Setup, host: Host): Piece[] {
  const first = tokens.findIndex((token) => !isBlank(token))
  const directives = directivesOf(tokens)
  const start = directives[0]?.name === 'version' && directives[0].from === first ? first : 0
  let [cut, done, depth, pending] = [start, 0, 0, false]
  for (const directive of prefix ? directives : []) {
    if (!tokens.slice(done, directive.from).every(isBlank)) break
    done = directive.to
    depth += nestingOf(directive)
    pending ||= directive.name === 'version' || directive.name === 'extension'
    if (pending && depth === 0) [cut, pending] = [done + 1, false]
  }
  const generated = (text?: string): Piece[] =>
    text ? [{ file: { name: `<${host.name}>`, text, generated: true } }] : []
  const [head, body] = [tokens.slice(start, cut), tokens.slice(cut)]
  return [...toPieces(head), ...generated(prefix), ...toPieces(body), ...generated(suffix)]
}

export const isError = ({ severity }: Diagnostic): boolean => severity === 'error'
/** No other setup would help, and each would take as long. */
const isPastLimit = ({ diagnostics }: Hosted): boolean => diagnostics.some(({ code }) => code === 'limit')

/** Whether the host may do away with one of the warnings. */
function mayMend({ mends = [] }: Host, { diagnostics }: Hosted): boolean {
  return diagnostics.some(({ code }) => mends.includes(code))
}

/** Whether `candidate` has only some of the errors that `best` has. */
function improves(candidate: Hosted, best: Hosted): boolean {
  const [errors, before] = [candidate, best].map(({ diagnostics }) => diagnostics.filter(isError))
  const isOld = (error: Diagnostic): boolean =>
    before.some(({ file, offset }) => file === error.file && offset === error.offset)
  return errors.length < before.length && errors.every(isOld)
}

export async function compileHosted(tokens: Token[], subject: Subject, project: Project): Promise<Hosted> {
  const { settings } = project
  const outline = outlineOf(tokens)
  const stage = knownStage(subject.path, outline)
  const context: Context = {
    stage: stage ?? likelyStage(outline),
    defines: settings.defines,
    findPackage: (name) =>
      [...inPackages(name, dirname(subject.path)), ...inPackages(name, project.root)].find((folder) =>
        isFile(join(folder, 'package.json')),
      ),
  }

  function attempt(host: Host, setup: Setup): Hosted {
    const input = inputOf(setup, host)
    const options: CompileOptions = {
      stage,
      filename: subject.name,
      defines: { ...setup.defines, ...settings.defines },
      defaultVersion: setup.version,
      missingPrecision: 'warning',
      chunk: 'auto',
      checkOnly: !!project.editor,
      // Nothing can be put in front of `#version`, unless the app takes the text apart.
      runtimeDefines:
        subject.host !== none.name &&
        (host !== none || !outline.hasVersion || settings.defaultExport === 'source'),
    }
    return { ...compile(input, options), host, input, options }
  }

  async function bestOf(host: Host): Promise<Hosted> {
    let best: Hosted | undefined
    for await (const setup of host.setups(outline, context)) {
      let result = attempt(host, setup)
      // A chunk of bare statements goes inside a function, where the prefix's declarations cannot.
      if (!result.shader && result.chunk && setup.prefix) {
        const bare = attempt(host, { ...setup, prefix: undefined })
        if (bare.shader) result = bare
      }
      if (!best || improves(result, best)) best = result
      if (best.shader || isPastLimit(result)) break
      if (!best.diagnostics.some((one) => isError(one) && (host.dependsOnSetup?.(one, outline) ?? true)))
        break
    }
    return best!
  }

  const known = knownHosts(settings)
  const named = known.find(({ name }) => name === subject.host)
  let best: Hosted | undefined
  for (const host of named ? [named] : detectHosts(outline, known, context.findPackage)) {
    if (best?.shader && !mayMend(host, best)) continue
    const result = await bestOf(host)
    const errorsIn = ({ diagnostics }: Hosted): number => diagnostics.filter(isError).length
    if (!best || errorsIn(result) <= errorsIn(best)) best = result
    if (isPastLimit(result) || (best.shader && !best.diagnostics.length)) break
  }
  const reflection = best!.shader?.reflection
  if (reflection) best!.host.annotate?.(reflection, outline)
  // The other stage may be valid alone, and so have been compiled without this host.
  if (reflection?.linkage && best!.options.defaultVersion && !outline.hasVersion) loosen(reflection.linkage)
  return { ...best!, diagnostics: withAdvice(best!, outline, context.stage, !named) }
}
