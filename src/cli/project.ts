// What the commands share: the project's options, its files, and the way that faults are shown.
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import colors from 'picocolors'
import { glob as expand } from 'tinyglobby'
import { formatFrame, type Diagnostic, type Shader } from '../compiler/index.ts'
import { hasPasses } from '../ir/passes.ts'
import { buildShader, type Build, type CompiledBuild } from '../plugin/build.ts'
import type { CompilerInput } from '../plugin/compile-hosted.ts'
import { loadOptions } from '../plugin/config.ts'
import { knownHosts } from '../plugin/hosts/index.ts'
import { toSettings } from '../plugin/options.ts'
import { isFile, type Project } from '../plugin/text/files.ts'

export const FAULTY_SHADER = 1

export interface BuildFlags {
  config?: string
  host?: string
  define?: [string, string][]
  alias?: [string, string][]
}

export async function openProject({ config, host, define = [], alias = [] }: BuildFlags): Promise<Project> {
  const options = await loadOptions(config)
  const settings = toSettings({
    ...options,
    host: host ?? options.host,
    defines: { ...options.defines, ...Object.fromEntries(define) },
    alias: { ...options.alias, ...Object.fromEntries(alias) },
  })
  knownHosts(settings)
  return { settings, root: realpathSync('.') }
}

/** Real paths, in order. A file that is named is taken whatever it is called; a folder or a glob gives what is wanted. */
export async function findFiles(patterns: string[], wanted: (path: string) => boolean): Promise<string[]> {
  const paths = new Set<string>()
  for (const pattern of patterns.length ? patterns : ['.']) {
    const ignore = pattern.includes('node_modules') ? [] : ['**/node_modules/**']
    // A folder's name may look like a glob, as a route's `[slug]` does.
    const [glob, cwd] = existsSync(pattern) ? ['**', pattern] : [pattern, '.']
    const found = isFile(pattern)
      ? [pattern]
      : (await expand(glob, { cwd, ignore, absolute: true })).filter(wanted)
    // In CI, a pattern that has gone stale must not pass for success.
    if (!found.length) throw new Error(`no shader matches ${pattern}`)
    for (const path of found) paths.add(realpathSync(path))
  }
  return [...paths].sort()
}

export function show(diagnostic: Diagnostic): string {
  const { file, line, column, severity, message } = diagnostic
  const paint = severity === 'error' ? colors.red : colors.yellow
  const frame = formatFrame(diagnostic).replace(/\^+$/m, (carets) => paint(carets))
  return `${colors.bold(`${file}:${line}:${column}:`)} ${paint(`${severity}:`)} ${message}\n${frame}\n`
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

/** Builds one file and shows its faults, but for those of the code `unshown`. After an error it gives nothing, and the exit status is set. */
export async function buildOrReport(
  file: string,
  project: Project,
  unshown?: string,
): Promise<Build | undefined> {
  if (!isFile(file)) throw new Error(`there is no file ${file}`)
  const build = await buildShader(readFileSync(file, 'utf8'), realpathSync(file), project)
  for (const diagnostic of build.diagnostics) if (diagnostic.code !== unshown) console.error(show(diagnostic))
  if (!build.failed) return build
  process.exitCode = FAULTY_SHADER
  return undefined
}

/** As `buildOrReport`, for a command that has no use for mere text. */
export async function compileOrReport(file: string, flags: BuildFlags): Promise<CompiledBuild | undefined> {
  // A flag may supply a missing input, and if none does the player says so.
  const build = await buildOrReport(file, await openProject(flags), 'missing-input')
  if (build && !build.shader)
    throw new Error(`${file} stays text: it is not GLSL, it needs a GPU, or \`unchecked\` names it`)
  return build as CompiledBuild | undefined
}

/** The pass that `--pass` names, or the shader itself if it has no passes. */
export function passOf(
  { shader, compiled, passes }: CompiledBuild,
  name?: string,
): { name: string; shader: Shader; compiled: CompilerInput } {
  if (!hasPasses(shader)) {
    if (name) throw new Error(`--pass is for a shader of several passes, and ${shader.name} has one`)
    return { name: shader.name, shader, compiled: compiled! }
  }
  const names = [...passes!.compiled.keys()]
  const pass = shader.passes.find((one) => one.name === (name ?? names.at(-1)))
  if (!pass || !passes!.compiled.has(pass.name))
    throw new Error(`there is no pass ${name}; expected one of ${names.join(', ')}`)
  return { ...pass, compiled: passes!.compiled.get(pass.name)! }
}
