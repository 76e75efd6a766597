// Finding and reading the files that a shader asks for.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname, extname, join, relative, resolve } from 'node:path'
import { getSystemErrorMap } from 'node:util'
import type { Hosted } from '../compile-hosted.ts'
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
    onCompiled(compiled: Hosted, file: File, start: number, end: number): void
  }
}

/** The files that a build depends on. */
export interface Dependencies {
  read: Set<string>
  /** Looked for in vain: one of these appearing would mend a fault. */
  missing: Set<string>
}

export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false
  } catch {
    // A file in the place of a folder, or a name that no file can have.
    return false
  }
}

/** Why something failed. For a call of the system, that is without the code and the path that Node adds. */
export function explainFailure(error: unknown): string {
  const { errno = 0, syscall, message } = error as NodeJS.ErrnoException
  return (syscall && getSystemErrorMap().get(errno)?.[1]) || message
}

export function nameOf(path: string, root: string): string {
  return slashed(relative(root, path))
}

/** Where Node would look for a package's file, nearest first, but ignoring `exports`: shaders are seldom listed there. */
export function inPackages(request: string, folder: string): string[] {
  const here = join(folder, 'node_modules', request)
  return dirname(folder) === folder ? [here] : [here, ...inPackages(request, dirname(folder))]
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

/** The places that a request may mean, best first. The bundler is only asked once the plain ones have failed. */
async function* placesOf(request: string, importer: string, project: Project): AsyncGenerator<string> {
  const { settings, root } = project
  const folder = dirname(importer)
  if (request.startsWith('/')) yield* [join(process.cwd(), settings.root, request), join(root, request)]
  yield resolve(folder, request)
  if (/^\.\.?\//.test(request)) return

  for (const [prefix, target] of Object.entries(settings.alias)) {
    if (`${request}/`.startsWith(prefix.replace(/\/?$/, '/'))) {
      yield join(resolve(root, target), request.slice(prefix.length))
    }
  }
  const resolved = await project.resolve?.(asInclude(request, settings)[0], importer).catch(() => undefined)
  const aliased = resolved && !/\.(?:[cm]?[jt]sx?|json)$/.test(resolved) ? [resolve(resolved)] : []
  // Inside node_modules the bundler has followed `exports`, which may lead to another language's build.
  yield* aliased.filter((path) => !path.includes('node_modules'))
  if (!request.startsWith('/')) yield* [...inPackages(request, folder), ...inPackages(request, root)]
  yield* aliased
}

/** Opens the file that the directive at `at` asks for, or else says where it looked. */
export async function open(
  request: string,
  at: Token,
  spelling: Spelling,
  project: Project,
  dependencies: Dependencies,
): Promise<(Required<Pick<File, 'path'>> & File) | string> {
  const tried = new Set<string>()
  for await (const place of placesOf(slashed(request), at.file.path!, project)) {
    const paths = spelling(place, project.settings)
    const found = paths.find((path) => isFile(path) || project.editor?.textOf(path) !== undefined)
    if (found) {
      // A package's own dependencies lie beside its real place, and one file must have one name.
      const path = isFile(found) ? realpathSync(found) : found
      dependencies.read.add(path)
      const includedFrom = { file: at.file, offset: at.start }
      const text = project.editor?.textOf(path) ?? readFileSync(path, 'utf8')
      return { path, name: nameOf(path, project.root), text, includedFrom }
    }
    for (const path of paths) tried.add(path)
  }
  for (const path of tried) dependencies.missing.add(path)
  const wanted = asInclude(slashed(request), project.settings)[0].split('/').at(-1)!
  const isWorthShowing = (path: string): boolean =>
    path.endsWith(wanted) && existsSync(/^.*node_modules/.exec(path)?.[0] ?? project.root)
  const shown = [...tried].filter(isWorthShowing).map((path) => nameOf(path, project.root))
  return `cannot find "${request}"; tried ${shown.join(', ')}`
}
