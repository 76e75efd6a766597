// The project's own scripts, as text. They are only read when a verdict hangs on what the app may do.
import { readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import jsTokens from 'js-tokens'
import { globSync } from 'tinyglobby'
import { isFile } from '../ids.ts'
import { slashed } from '../options.ts'
import type { Project } from '../text/files.ts'

export interface ScriptText {
  path: string
  text: string
}

export interface Scripts {
  all(): ScriptText[]
  contain(pattern: RegExp): boolean
  /** Whether one has the word where it could give a shader that name: as a key, in a string, or in a declaration of GLSL. */
  name(word: string): boolean
}

const PATTERN = '**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx,vue,svelte,astro,html}'
const OUTPUT_FOLDERS = ['dist', 'build', 'out', 'coverage']
const IGNORED = ['**/node_modules/**', '**/*.d.ts', ...OUTPUT_FOLDERS.map((folder) => `${folder}/**`)]
/** Past this size, or with such a line, a script is a bundle or a copy of a library. */
const MAX_LENGTH = 500_000
const MAX_LINE = 20_000
const MAX_DEPTH = 16
/** A listing serves for this many times as long as it took, which bounds the share of a build that goes to listing. */
const REUSE = 20

/** Whether a person wrote it for this project. */
export function isOwnScript(path: string, text: string, root: string): boolean {
  if (slashed(path).includes('/node_modules/') || text.length > MAX_LENGTH) return false
  if (OUTPUT_FOLDERS.some((folder) => slashed(path).startsWith(`${slashed(join(root, folder))}/`)))
    return false
  return text.split('\n').every((line) => line.length <= MAX_LINE)
}

/** Changes when the file does. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false })
  return stats ? `${stats.mtimeMs}:${stats.ctimeMs}:${stats.size}` : ''
}

class Listing {
  private readonly folder: string
  private files = new Map<string, ScriptText & { stamp: string }>()
  private staleAt = 0

  constructor(folder: string) {
    this.folder = folder
  }

  scripts(): ScriptText[] {
    const start = performance.now()
    if (start >= this.staleAt) {
      const paths = globSync(PATTERN, {
        cwd: this.folder,
        ignore: IGNORED,
        absolute: true,
        deep: MAX_DEPTH,
        followSymbolicLinks: false,
      })
      this.files = new Map(paths.sort().map((path) => [join(path), this.read(join(path))]))
      this.staleAt = performance.now() + REUSE * (performance.now() - start)
    }
    return [...this.files.values()]
  }

  /** For a script that a bundler has just seen, which may be newer than the listing. */
  refresh(path: string): void {
    if (this.staleAt && path.startsWith(this.folder)) this.files.set(path, this.read(path))
  }

  private read(path: string): ScriptText & { stamp: string } {
    const stamp = stampOf(path)
    const known = this.files.get(path)
    if (known?.stamp === stamp) return known
    const text = readText(path) ?? ''
    return { path, stamp, text: isOwnScript(path, text, this.folder) ? text : '' }
  }
}

/** A file that cannot be read is the bundler's to report, if the app needs it. */
export function readText(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return undefined
  }
}

const listings = new Map<string, Listing>()

export function refreshScript(path: string): void {
  for (const listing of listings.values()) listing.refresh(path)
}

function packageAround(folder: string): string | undefined {
  if (isFile(join(folder, 'package.json'))) return folder
  return dirname(folder) === folder ? undefined : packageAround(dirname(folder))
}

function names(text: string, word: string): boolean {
  const inString = new RegExp(`(?<!#include <)\\b${word}\\b`)
  const inGlsl = new RegExp(
    `define\\s+${word}\\b|\\b(?:float|int|bool|[ib]?vec\\d|mat\\d|void)\\s+${word}\\b`,
  )
  const before: string[] = []
  for (const { type, value } of jsTokens(text)) {
    if (/Space|Terminator|Comment/.test(type)) continue
    // `Math.PI` gives a shader nothing.
    const isForeign = before.at(-1) === '.' && !/defines|chunk/i.test(before.at(-2) ?? '')
    if (value === word && !isForeign) return true
    if (type === 'StringLiteral' && (/[;\\]/.test(value) ? inGlsl : inString).test(value)) return true
    if (type.includes('Template') && inGlsl.test(value)) return true
    before.push(value)
  }
  return false
}

/** Whether a script gives the macro to a material that has been made, or to the object that will be its `defines`. */
export function setsDefine(name: string, scripts: Scripts): boolean {
  const ways = [
    `defines(?:\\.${name}|\\[\\s*['"]${name}['"]\\s*\\])\\s*=[^=]`,
    `defines(?:-|\\.set\\(\\s*['"])${name}\\b`,
    `\\.defines\\s*=\\s*{[^}]*\\b${name}\\b`,
  ]
  return /^\w+$/.test(name) && scripts.contain(new RegExp(ways.join('|')))
}

/** The scripts of the project's package, and of the shader's if that is another. A folder that is no package has none. */
export function scriptsAround(path: string, project: Project): Scripts {
  let found: ScriptText[] | undefined
  function list(): ScriptText[] {
    const starts = slashed(path).includes('/node_modules/') ? [project.root] : [project.root, dirname(path)]
    const folders = new Set(starts.map(packageAround).filter((folder) => folder !== undefined))
    const scripts = [...folders].flatMap((folder) => {
      if (!listings.has(folder)) listings.set(folder, new Listing(folder))
      return listings.get(folder)!.scripts()
    })
    return [...new Map(scripts.map((one) => [one.path, one])).values()]
  }
  const all = (): ScriptText[] => (found ??= list())
  return {
    all,
    contain: (pattern) => all().some(({ text }) => pattern.test(text)),
    name: (word) => /^\w+$/.test(word) && all().some(({ text }) => text.includes(word) && names(text, word)),
  }
}
