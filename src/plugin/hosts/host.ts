// Most real shaders are not valid alone: a host puts text around them.
import type { Diagnostic, Reflection, Stage } from '../../compiler/index.ts'
import { didYouMean } from '../../compiler/spelling.ts'
import type { Defines } from '../options.ts'
import { namesWith, rolesOf } from '../text/names.ts'
import { directivesOf, replaceDirectives, lex, textOf, type Directive, type Token } from '../text/tokens.ts'

/** A shader as its author wrote it, with what hosts want to know about it. */
export interface Outline {
  tokens: Token[]
  directives: Directive[]
  /** Its global names and macros. */
  declared: Set<string>
  /** The names that it uses, in code or in directives, and does not declare. */
  needed: Set<string>
  hasVersion: boolean
}

/** One way in which a host may compile a shader. */
export interface Setup {
  tokens: Token[]
  prefix?: string
  suffix?: string
  /** The language, unless the text says otherwise. */
  version?: string
  defines?: Defines
}

export interface Context {
  stage: Stage
  /** The folder of an installed package. */
  findPackage(name: string): string | undefined
  /** The user's macros, and text for `#include <name>` besides the host's own. */
  defines: Defines
  chunks?: Record<string, string>
}

export interface Host {
  name: string
  /** Whether the text shows that it is for this host. */
  recognises(outline: Outline, findPackage: Context['findPackage']): boolean
  /** It is recognised by this undeclared name, which may as well be a slip. */
  guessedFrom?: string
  /** Where this package is installed, a shader that is not valid alone may be for this host. */
  package?: string
  /** So may one with a warning of these codes, as the host's precisions or version do away with them. */
  mends?: string[]
  /** Settings that only the app's script knows make for several. The likeliest comes first. */
  setups(outline: Outline, context: Context): Iterable<Setup> | AsyncIterable<Setup>
  /** Whether another setup could do away with the error. By default any could. */
  dependsOnSetup?(error: Diagnostic, outline: Outline): boolean
  /** The end of the message for a variable that nothing declares. */
  advise?(name: string, stage: Stage): string
  /** Adds the host's conventions to what was compiled. */
  annotate?(reflection: Reflection, outline: Outline): void
}

export function outlineOf(tokens: Token[]): Outline {
  const roles = rolesOf(tokens)
  const directives = directivesOf(tokens)
  const declared = namesWith(roles, 'global')
  const needed = namesWith(roles, 'free')
  for (const { name, words } of directives) {
    if (name === 'define') declared.add(words[0]?.text)
    for (const word of words) if (word.kind === 'name') needed.add(word.text)
  }
  for (const name of declared) needed.delete(name)
  return {
    tokens,
    directives,
    declared,
    needed,
    hasVersion: directives.some(({ name }) => name === 'version'),
  }
}

/** Whether the file is written around a host's entry point in the place of `main`. */
export function entersAt({ declared }: Outline, entry: string): boolean {
  return declared.has(entry) && !declared.has('main')
}

/** The variable that a declaration such as `uniform vec3 a[4]` is of. */
export function variableOf(declaration: string): string {
  return /(\w+)(?:\[\d+\])?$/.exec(declaration)![1]
}

/** Those of the declarations, each of one variable, whose name is wanted. */
export function declare(declarations: string[], wanted: (name: string) => boolean): string {
  return declarations
    .filter((declaration) => wanted(variableOf(declaration)))
    .map((declaration) => `${declaration};\n`)
    .join('')
}

export const HIGH_PRECISION = ['float', 'int']
  .concat(['sampler2DShadow', 'samplerCubeShadow', 'sampler2DArrayShadow'])
  .concat(
    ['', 'i', 'u'].flatMap((kind) =>
      ['2D', '3D', 'Cube', '2DArray'].map((shape) => `${kind}sampler${shape}`),
    ),
  )
  .map((type) => `precision highp ${type};`)
  .join('')
  .concat('\n')

/** Macros that let GLSL ES 1.00's spelling compile as 3.00. */
export function oldSpelling(stage: Stage, { needed }: Outline): Defines {
  const macros = {
    attribute: 'in',
    varying: stage === 'vertex' ? 'out' : 'in',
    gl_FragDepthEXT: 'gl_FragDepth',
    texture2D: 'texture',
    textureCube: 'texture',
    texture2DProj: 'textureProj',
    texture2DLodEXT: 'textureLod',
    textureCubeLodEXT: 'textureLod',
    texture2DProjLodEXT: 'textureProjLod',
    texture2DGradEXT: 'textureGrad',
    textureCubeGradEXT: 'textureGrad',
    texture2DProjGradEXT: 'textureProjGrad',
  }
  return Object.fromEntries(Object.entries(macros).filter(([name]) => needed.has(name)))
}

/** The name in `#include <name>`. */
export function chunkName({ name, words }: Directive): string | undefined {
  return name === 'include' ? /^<([^>]+)>/.exec(textOf(words))?.[1] : undefined
}

/** Puts the host's text in the place of `#include <name>`. An app can add chunks as it runs, so an unknown one only warns. */
export function expandChunks(tokens: Token[], chunks: Record<string, string>, chain: string[] = []): Token[] {
  return replaceDirectives(tokens, (directive) => {
    const name = chunkName(directive)
    if (name === undefined) return undefined
    const at = tokens[directive.from]
    if (!Object.hasOwn(chunks, name) || chain.includes(name)) {
      const message = `the chunk <${name}> is not known at build time, so undeclared names are not reported${didYouMean(name, Object.keys(chunks))}`
      const length = textOf(tokens.slice(directive.from, directive.to)).trimEnd().length
      return [
        { ...at, kind: 'other', fault: { code: 'unknown-chunk', message, severity: 'warning', length } },
      ]
    }
    const includedFrom = { file: at.file, offset: at.start }
    const file = { name: `<${name}>`, text: chunks[name], includedFrom, generated: true }
    return expandChunks(lex(file), chunks, [...chain, name])
  })
}

export function markAutomatic(
  reflection: Reflection,
  name: string,
  automatic: 'resolution' | 'aspect',
): void {
  const uniform = reflection.uniforms.find((one) => one.name === name)
  if (uniform) uniform.automatic = automatic
}
