import { isAbsolute, posix, resolve } from 'node:path'
import picomatch from 'picomatch'
import type { CompileOptions } from '../compiler/index.ts'
import { idFilter } from './ids.ts'
import { checkSamplers, type SamplerOptions } from './precompile/options.ts'

export type Defines = NonNullable<CompileOptions['defines']>
export type Pattern = string | RegExp | readonly (string | RegExp)[]

/** What a library or an app puts around a shader before it reaches the GPU. */
export interface HostDescription {
  /** A built-in host to add to. */
  extends?: string
  /** GLSL that goes before the file's, for every stage or for one. */
  prefix?: string | Partial<Record<'vertex' | 'fragment' | 'geometry' | 'compute', string>>
  /** GLSL that goes after the file's. With `entry`, only after files that define it. */
  suffix?: string
  /** A file that defines this function, and no `main`, is recognised as this host's. */
  entry?: string
  /** The language of a file without `#version`, as in that directive: '300 es'. */
  version?: string
  defines?: Defines
  /** The text for `#include <name>`. */
  chunks?: Record<string, string>
}

export interface Options {
  /** The files that are shaders. By default, those with a known extension. */
  include?: Pattern
  exclude?: Pattern
  /** Files that stay text, such as templates that the app fills in. Their includes are resolved, and nothing is compiled. Also scripts not to check. */
  unchecked?: Pattern
  /** What `import x from './x.frag'` gives. Default 'shader'. */
  defaultExport?: 'shader' | 'source'
  /** Macros for the build. */
  defines?: Defines
  /** A built-in host such as 'three', 'pixi' or 'none', or a key of `hosts`; or one for each glob. Default: detected. */
  host?: string | Record<string, string>
  hosts?: Record<string, HostDescription>
  /** Writes a declaration for each shader: beside it, or under the given folder. */
  dts?: boolean | string
  /** Takes needless white space out of `source`. */
  minify?: boolean
  /** Folders for the first part of an include's path, besides the bundler's own aliases. */
  alias?: Record<string, string>
  /** Where includes that start with `/` are looked for, under the working directory. */
  root?: string
  /** Added to an include that has no extension. Default 'glsl'. */
  defaultExtension?: string
  /** Default `['#include']`. */
  importKeywords?: readonly string[]
  /** Warns when a file without a guard is included twice. Default true. */
  warnDuplicatedImports?: boolean
  /** Includes every file once only, as if it had `#pragma once`. */
  removeDuplicatedImports?: boolean
  /** Has the last word on the text. It runs after `minify`; `undefined` keeps the text. */
  onComplete?: (
    source: string,
    path: string,
  ) => string | undefined | void | Promise<string | undefined | void>
  /** Rebuilds a shader when a file that it includes changes. Default true. */
  watch?: boolean
  /** In Vite's dev server, swaps an edited shader into the three.js materials that have it, in place of a reload. */
  hot?: boolean
  /** The fragment shaders that also export a `render` of their own, which needs no runtime: all, or by globs. */
  precompile?: boolean | Pattern
  /** Where a precompiled shader's wasm goes: into its module, or into a `.wasm` file that it imports. Default 'inline'. */
  wasm?: 'inline' | 'file'
  /** How precompiled shaders read images, by a uniform's name or `*`. `glob#name` holds only for some files. */
  samplers?: Record<string, SamplerOptions>
}

export const EXTENSIONS = ['glsl', 'vert', 'frag', 'vs', 'fs', 'geom', 'comp', 'wgsl']
/** Matches the id of every default shader file, and of few others. */
export const SHADER_ID = new RegExp(`\\.(?:${EXTENSIONS.join('|')})(?:\\?|$)`)

const DEFAULTS = {
  include: new RegExp(`\\.(?:${EXTENSIONS.join('|')})$`),
  exclude: [],
  unchecked: [],
  defaultExport: 'shader',
  defines: {},
  host: {},
  hosts: {},
  dts: false,
  minify: false,
  alias: {},
  root: '/',
  defaultExtension: 'glsl',
  importKeywords: ['#include'],
  warnDuplicatedImports: true,
  removeDuplicatedImports: false,
  onComplete: () => undefined,
  watch: true,
  hot: false,
  precompile: false,
  wasm: 'inline',
  samplers: {},
} satisfies Required<Options>

export type Settings = Required<Options>

const PATTERN = ['string', 'regexp', 'array']
/** The options that take more kinds of value than their default's. */
const KINDS: Record<string, string[] | undefined> = {
  include: PATTERN,
  exclude: PATTERN,
  unchecked: PATTERN,
  host: ['string', 'object'],
  dts: ['boolean', 'string'],
  precompile: ['boolean', ...PATTERN],
}

function kindOf(value: unknown): string {
  return Array.isArray(value) ? 'array' : value instanceof RegExp ? 'regexp' : typeof value
}

export function checkChoice(what: string, value: unknown, choices: readonly unknown[]): void {
  if (!choices.includes(value)) {
    throw new TypeError(`softshade: unknown ${what} \`${value}\`; expected one of ${choices.join(', ')}`)
  }
}

/** Fills in the defaults, and refuses what would otherwise be ignored. */
export function toSettings(options: Options = {}): Settings {
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null)
  for (const [name, value] of given) {
    checkChoice('option', name, Object.keys(DEFAULTS))
    const kinds = KINDS[name] ?? [kindOf(DEFAULTS[name as keyof Options])]
    if (!kinds.includes(kindOf(value))) {
      throw new TypeError(
        `softshade: \`${name}\` must be of type ${kinds.join(' or ')}, not ${kindOf(value)}`,
      )
    }
  }
  const settings: Settings = { ...DEFAULTS, ...Object.fromEntries(given) }
  checkChoice('`defaultExport`', settings.defaultExport, ['shader', 'source'])
  checkChoice('`wasm`', settings.wasm, ['inline', 'file'])
  checkSamplers(settings)
  for (const [name, value] of Object.entries(settings.defines)) {
    if (!/^[A-Za-z_]\w*$/.test(name) || typeof value === 'object' || /[\r\n]/.test(String(value))) {
      throw new TypeError(
        `softshade: in \`defines\`, \`${name}\` must be a macro's name with a value of one line`,
      )
    }
  }
  return settings
}

export function slashed(path: string): string {
  return path.replaceAll('\\', '/')
}

/** Tests absolute paths. As in Vite, a glob that does not start with `**` is relative to `base`. */
export function matcher(pattern: Pattern, base: string): (path: string) => boolean {
  const tests = [pattern].flat().map((one): ((path: string) => boolean) => {
    if (typeof one !== 'string') return (path) => path.search(one) >= 0
    const folder = slashed(resolve(base)).replace(/[()[\]{}*?!+@|]/g, '[$&]')
    const glob = one.startsWith('**') || isAbsolute(one) ? slashed(one) : posix.join(folder, one)
    return picomatch(glob, { dot: true })
  })
  return (path) => tests.some((test) => test(slashed(path)))
}

/** Tells which files are shaders. */
export function shaderPathFilter(
  { include, exclude }: Pick<Settings, 'include' | 'exclude'>,
  base = process.cwd(),
): (path: string) => boolean {
  const [included, excluded] = [include, exclude].map((pattern) => matcher(pattern, base))
  return (path) => included(path) && !excluded(path)
}

/** Tells which module ids are shaders. */
export function shaderFilter(settings: Settings): (id: string) => boolean {
  return idFilter(shaderPathFilter(settings))
}
