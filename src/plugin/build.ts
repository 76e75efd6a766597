// From a file's text to everything that its module exports. Every bundler and the command line come through here.
import { compileFunctions, type Diagnostic, type Shader, type ShaderFunction } from '../compiler/index.ts'
import { LIMITS } from '../compiler/limits.ts'
import { compileHosted, isError, type Hosted, type Subject } from './compile-hosted.ts'
import { beyondCompiler } from './hosts/advice.ts'
import { hostInOptions, hostInPragma, isOwnPragma, knownHosts } from './hosts/index.ts'
import { outlineOf } from './hosts/outline.ts'
import { isExportPath } from './ids.ts'
import { matcher } from './options.ts'
import { buildExport, linkPasses, type PassesBuild } from './passes/build.ts'
import { nameOf, shippedName, type Dependencies, type Project } from './text/files.ts'
import { isGlslify, linkModules } from './text/glslify.ts'
import { admitFile, expandIncludes, type Assembly } from './text/includes.ts'
import { print, printMinified, withDefines } from './text/print.ts'
import { diagnosticAt, directivesOf, lex, replaceDirectives, type File, type Token } from './text/tokens.ts'

export interface Build {
  /** The text for a GPU. */
  source: string
  /** Missing after an error, and for a file that stays text. */
  shader?: Shader
  compiled?: Hosted
  /** A chunk's own functions. */
  functions?: ShaderFunction[]
  /** Only for a shader of several passes. */
  passes?: PassesBuild
  diagnostics: Diagnostic[]
  failed: boolean
  dependencies: Dependencies
}

export type CompiledBuild = Build & { shader: Shader }

/** A shader that is only a part of its file. */
export interface Stretch {
  start: number
  end: number
}

/** Takes `#pragma softshade` lines out, and gives the host that they name. */
function takePragmas(tokens: Token[], { project, diagnostics }: Assembly): [Token[], string | undefined] {
  let host: string | undefined
  const rest = replaceDirectives(tokens, (directive) => {
    if (!isOwnPragma(directive)) return undefined
    const names = knownHosts(project.settings).map(({ name }) => name)
    const name = hostInPragma(directive)
    if (name && names.includes(name)) host ??= name
    else {
      const message = `expected \`#pragma softshade host(NAME)\` with one of ${names.join(', ')}`
      diagnostics.push(diagnosticAt(directive.words[0], 'error', { code: 'unknown-host', message }))
    }
    return []
  })
  return [rest, host]
}

/** The faults that the compiler has not reported, because it did not run or an `#if` skipped them. */
function remainingFaults(
  tokens: Token[],
  reported: Diagnostic[],
  severity: Diagnostic['severity'],
): Diagnostic[] {
  const faults = new Map<string, Token>()
  for (const token of tokens) if (token.fault) faults.set(`${token.file.name}:${token.start}`, token)
  for (const { file, offset } of reported) faults.delete(`${file}:${offset}`)
  return [...faults.values()]
    .filter(({ fault }) => severity === 'error' || fault!.code !== 'include-cycle')
    .slice(0, LIMITS.diagnostics)
    .map((token) => diagnosticAt(token, severity, token.fault!))
}

const rewrittenName = ({ name }: Subject): string => `${name} (after onComplete)`

/** What `onComplete` made is what the GPU gets, so it is what runs here too. Only the original can say where an error is. */
async function recompile(
  source: string,
  original: Hosted,
  subject: Subject,
  project: Project,
): Promise<Hosted> {
  const file = { name: rewrittenName(subject), text: source }
  const compiled = await compileHosted(lex(file), subject, project)
  return compiled.shader || original.shader ? compiled : original
}

export async function buildShader(
  text: string,
  path: string,
  project: Project,
  stretch?: Stretch,
): Promise<Build> {
  if (isExportPath(path)) return buildExport(text, path, shippedName(nameOf(path, project.root)), project)
  // A file that a channel names need show no sign of Shadertoy.
  const forPasses = { ...project, settings: { ...project.settings, host: 'shadertoy' } }
  const build = await buildFile(text, path, project, stretch)
  return linkPasses(build, path, project, (passText, passPath) => buildFile(passText, passPath, forPasses))
}

async function buildFile(text: string, path: string, project: Project, stretch?: Stretch): Promise<Build> {
  const { settings, root } = project
  const file: File = { path, name: nameOf(path, root), text }
  const dependencies: Dependencies = { read: new Set(), missing: new Set() }
  const diagnostics: Diagnostic[] = []
  const assembly: Assembly = {
    project,
    dependencies,
    diagnostics,
    totals: { files: 0, characters: 0, tokens: 0 },
  }
  const failure = (): Build => ({ source: '', diagnostics, failed: true, dependencies })
  const { start = 0, end = text.length } = stretch ?? {}
  if (!admitFile(assembly, file, { file, start }, text.slice(start, end))) return failure()

  const included = await expandIncludes(lex(file, start, end), assembly)
  const usesGlslify = directivesOf(included).some(isGlslify)
  const [tokens, host] = takePragmas(usesGlslify ? await linkModules(included, assembly) : included, assembly)
  const isGlsl = !/\.(?:wgsl|slang)$/.test(path)
  const isTextOnly = !stretch && (!isGlsl || matcher(settings.unchecked, root)(path))
  if (isTextOnly) diagnostics.push(...remainingFaults(tokens, [], 'error'))
  if (diagnostics.some(isError)) return failure()

  const defines = { GLSLIFY: usesGlslify, ...settings.defines }
  const printed = (settings.minify ? printMinified : print)(isGlsl ? withDefines(tokens, defines) : tokens)
  const source = (await settings.onComplete(printed, path)) ?? printed
  if (isTextOnly) return { source, diagnostics, failed: false, dependencies }

  const subject: Subject = {
    path,
    name: shippedName(file.name),
    host: host ?? hostInOptions(settings, path, root),
  }
  const compiling = { ...project, settings: { ...settings, defines } }
  let compiled = await compileHosted(tokens, subject, compiling)
  project.editor?.onCompiled(compiled, file, start, end)
  if (source !== printed) {
    compiled = await recompile(source, compiled, subject, compiling)
    // The comments that a host reads are only in the original.
    if (compiled.shader) compiled.host.annotate?.(compiled.shader.reflection, outlineOf(tokens))
  }

  // Whatever else is wrong may follow from a file that could not be brought in.
  const causes = compiled.diagnostics.filter((one) => isError(one) && /^(?:include|glslify)-/.test(one.code))
  const givesText = !stretch || settings.defaultExport === 'source'
  const gpuOnly = !compiled.shader && !causes.length && givesText && beyondCompiler(compiled)
  if (gpuOnly) return { source, diagnostics: [...diagnostics, gpuOnly], failed: false, dependencies }
  diagnostics.push(...(causes.length ? causes : compiled.diagnostics))
  if (!compiled.shader) return failure()
  diagnostics.push(...remainingFaults(tokens, compiled.diagnostics, 'warning'))
  const only = (_: string, definedIn: string): boolean =>
    definedIn === file.name || definedIn === rewrittenName(subject)
  const functions =
    compiled.chunk && !stretch && !project.editor
      ? compileFunctions(compiled.input, { ...compiled.options, only }).functions
      : []
  return { source, shader: compiled.shader, compiled, functions, diagnostics, failed: false, dependencies }
}
