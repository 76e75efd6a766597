// Finding and reading the files that a shader asks for.
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import Module from 'node:module'
import { basename, dirname, extname, join, relative, resolve } from 'node:path'
import util from 'node:util'
import type { CompilerInput } from '../compile-hosted.ts'
import { isFile } from '../ids.ts'
import { slashed, type Settings } from '../options.ts'
import type { File, Token } from './tokens.ts'

/** What the bundler, or whoever else builds a shader, knows about the project. */
export interface Project {
  settings: Settings
  /** Files are named relative to this folder. */
  root: string
  /** The bundler's resolver, for its aliases. The path need not exist. */
  resolve?: (request: string, importer: string) => Promise<string | undefined>
  /** Set by the language server. Shaders are then checked, and no code is made. */
  editor?: {
    /** The text of a file that is open, saved or not. */
    textOf(path: string): string | undefined
    /** Gets what the compiler was given for each shader, faulty or not, and where that lies in its file. */
    onCompiled(compiled: CompilerInput, file: File, start: number, end: number): void
  }
  /** Only the project's scripts get what is built, so they show whether a compiled shader is ever run. */
  isForScripts?: boolean
  guard?: Guard
  /** What follows the path in the module's id, such as `?probe`. */
  query?: string
  /** Modules are served to a running page, which takes edits of them one by one. */
  isServer?: boolean
}

/** Says why a file may not be included, if it may not. `packageFolder` is given where the request named a package. */
export type Guard = (file: { path: string; realPath: string; packageFolder?: string }) => string | undefined

/** The files that a build depends on. */
export interface Dependencies {
  read: Set<string>
  /** Looked for in vain: one of these appearing would mend a fault, or take another's place. */
  missing: Set<string>
}

export { isFile }

/** Why something failed. For a call of the system, that is without the code and the path that Node adds. */
export function explainFailure(error: unknown): string {
  const { errno = 0, syscall, message } = error as NodeJS.ErrnoException
  // Deno has no such table.
  return (syscall && util.getSystemErrorMap?.().get(errno)?.[1]) || message
}

export function nameOf(path: string, root: string): string {
  return slashed(relative(root, path))
}

/** `@scope/name` or `name`, and what follows it. */
function splitPackage(request: string): [name: string, rest: string] {
  const name = /^(?:@[^/]*\/)?[^/]*/.exec(request)![0]
  return [name, request.slice(name.length)]
}

/** Yarn's Plug'n'Play, which has no node_modules, adds this to `node:module`. */
interface PlugAndPlay {
  findPnpApi?(path: string): { resolveToUnqualified(request: string, issuer: string): string | null } | null
}

function inPlugAndPlay(request: string, folder: string): string[] {
  const issuer = join(folder, '/')
  const [name, rest] = splitPackage(request)
  try {
    const found = (Module as PlugAndPlay).findPnpApi?.(issuer)?.resolveToUnqualified(`${name}/`, issuer)
    return found ? [join(resolve(found), rest)] : []
  } catch {
    // The package is no dependency.
    return []
  }
}

function inNodeModules(request: string, folder: string): string[] {
  const here = join(folder, 'node_modules', request)
  return dirname(folder) === folder ? [here] : [here, ...inNodeModules(request, dirname(folder))]
}

/** Where Node would look for a package's file, nearest first, but ignoring `exports`: shaders are seldom listed there. */
export function inPackages(request: string, folder: string): string[] {
  return [...inPlugAndPlay(request, folder), ...inNodeModules(request, folder)]
}

/** The files that a path may mean, for `#include` and for glslify. */
export type Spelling = (path: string, settings: Settings) => string[]

export const asInclude: Spelling = (path, { defaultExtension }) => {
  const extended = `${path}.${defaultExtension}`
  return extname(path) ? [path, extended] : [extended, path]
}

export const asModule: Spelling = (path) => {
  const manifest = join(path, 'package.json')
  const { glslify, main } = isFile(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')) : ({} as never)
  const entries = [glslify, main].filter((entry) => typeof entry === 'string' && !/\.[cm]?js$/.test(entry))
  return [path, `${path}.glsl`, ...[...entries, 'index.glsl'].map((entry) => join(path, entry))]
}

interface Place {
  path: string
  /** The package that the request named. */
  packageFolder?: string
}

/** The places that a request may mean, best first. The bundler is only asked once the plain ones have failed. */
async function* placesOf(request: string, importer: string, project: Project): AsyncGenerator<Place> {
  const { settings, root } = project
  const folder = dirname(importer)
  const isRooted = request.startsWith('/')
  if (isRooted) yield* [{ path: join(process.cwd(), settings.root, request) }, { path: join(root, request) }]
  yield { path: resolve(folder, request) }
  if (/^\.\.?\//.test(request)) return

  for (const [prefix, target] of Object.entries(settings.alias)) {
    if (`${request}/`.startsWith(prefix.replace(/\/?$/, '/'))) {
      yield { path: join(resolve(root, target), request.slice(prefix.length)) }
    }
  }
  const resolved = await project.resolve?.(asInclude(request, settings)[0], importer).catch(() => undefined)
  const aliased = resolved && !/\.(?:[cm]?[jt]sx?|json)$/.test(resolved) ? [{ path: resolve(resolved) }] : []
  // Inside node_modules the bundler has followed `exports`, which may lead to another language's build.
  yield* aliased.filter(({ path }) => !path.includes('node_modules'))
  const [name, rest] = splitPackage(request)
  for (const packageFolder of isRooted ? [] : [...inPackages(name, folder), ...inPackages(name, root)])
    yield { path: join(packageFolder, rest), packageFolder }
  yield* aliased
}

const realPathOf = (path: string): string => (existsSync(path) ? realpathSync(path) : path)

/** Why a file could not be brought in. */
export interface Refusal {
  code: string
  message: string
}

/** Names the curly quotes in a request, which web pages and word processors put in the place of plain ones. */
export function refuseCurlyQuotes(request: string): Refusal | undefined {
  const quotes = [...new Set(request.match(/[\u2018-\u201f]/g))].join('')
  const message = `the path is in curly quotes (${quotes}); type plain ones (")`
  return quotes ? { code: 'include-syntax', message } : undefined
}

/** Opens the file that the directive at `at` asks for, or else says why not. */
export async function open(
  request: string,
  at: Token,
  spelling: Spelling,
  project: Project,
  dependencies: Dependencies,
): Promise<(Required<Pick<File, 'path'>> & File) | Refusal> {
  const tried = new Set<string>()
  for await (const place of placesOf(slashed(request), at.file.path!, project)) {
    for (const candidate of spelling(place.path, project.settings)) {
      if (!isFile(candidate) && project.editor?.textOf(candidate) === undefined) {
        tried.add(candidate)
        dependencies.missing.add(candidate)
        continue
      }
      // A package's own dependencies lie beside its real place, and one file must have one name.
      const path = realPathOf(candidate)
      const packageFolder = place.packageFolder && realPathOf(place.packageFolder)
      const reason = project.guard?.({ path: candidate, realPath: path, packageFolder })
      if (reason) return { code: 'include-denied', message: `"${request}" may not be served: ${reason}` }
      dependencies.read.add(path)
      const includedFrom = { file: at.file, offset: at.start }
      const text = project.editor?.textOf(path) ?? readFileSync(path, 'utf8')
      return { path, name: nameOf(path, project.root), text, includedFrom }
    }
  }
  const wanted = asInclude(slashed(request), project.settings)[0].split('/').at(-1)!
  const isWorthShowing = (path: string): boolean =>
    path.endsWith(wanted) && existsSync(/^.*node_modules/.exec(path)?.[0] ?? project.root)
  const shown = [...tried].filter(isWorthShowing).map((path) => nameOf(path, project.root))
  const message = `cannot find "${request}"; tried ${shown.join(', ')}`
  return refuseCurlyQuotes(request) ?? { code: 'include-not-found', message }
}

/** A file's name, for a module. A way out of the project would tell where on the machine it was built. */
export const shippedName = (name: string): string => (/^\.\.\/|^\w:/.test(name) ? basename(name) : name)
