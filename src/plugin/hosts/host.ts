// Most real shaders are not valid alone: a host puts text around them. This file is what a host must tell.
import type { Diagnostic, Reflection, Stage } from '../../compiler/index.ts'
import type { Defines, Settings } from '../options.ts'
import type { Scripts } from '../programs/scripts.ts'
import type { Token } from '../text/tokens.ts'
import type { Outline } from './outline.ts'

/** What a script says about the way that it hands a shader to a library. What it leaves open is `undefined`. */
export interface Use {
  /** The name of a built-in host. */
  host?: string
  stage?: Stage
  /**
   * How much the script shows. 'all': the whole text, and every define. 'text': the whole text, but other defines may
   * be given. 'part': the app adds to the text.
   */
  shows: 'all' | 'text' | 'part'
  defines: Defines
  /** Macros whose values are only known at run time. */
  openDefines: string[]
  /** The names of the uniforms that it gives, if those are all. */
  uniforms?: string[]
  /** Whether the library compiles the text as GLSL ES 3.00 because of a setting, or of the other stage. */
  isModern?: boolean
  /** three's class: 'ShaderMaterial', 'RawShaderMaterial', or the base of a CustomShaderMaterial. */
  material?: string
  vertexColors?: boolean
}

/** One way in which a host may compile a shader. */
export interface Setup {
  tokens: Token[]
  prefix?: string
  /** What `prefix` was cut down from, for an editor to offer the rest. */
  wholePrefix?: string
  suffix?: string
  /** The language, unless the text says otherwise. */
  version?: string
  defines?: Defines
  /** WebGL gets exactly this: the prefix stays above any `#extension`, and what WebGL refuses is an error. */
  isExact?: boolean
  /** The use that would give just this setup, which then need not be compiled again. */
  usedAs?: Pick<Use, 'material' | 'isModern'>
  /** What the host itself refuses, before any compiler sees the text. */
  faults?: Diagnostic[]
  /** The setup only adds declarations to an earlier one, and is only tried for a name that passes this test. */
  adds?(name: string): boolean
}

export interface Context {
  stage: Stage
  /** The outline of the branches that the build takes. */
  live: Outline
  /** The folder of an installed package. */
  findPackage(name: string): string | undefined
  settings: Settings
  /** The macros that the options and the script give. */
  defines: Defines
  /** Text for `#include <name>` besides the host's own. */
  chunks?: Record<string, string>
  use?: Use
  scripts: Scripts
}

/** What a host can say about a name that the shader does not declare. */
export interface Knowledge {
  /** The library declares it for some meshes and materials. */
  isSupplied?: boolean
  /** The app changes a text of the host's that the shader includes, so that may declare any name. */
  mayBeAdded?: boolean
  /** How to have it declared, as the end of a message. */
  remedy?: string
  /** One of the host's own names that it may be a slip for. */
  suggestion?: string
}

export interface Host {
  name: string
  /**
   * Whether the branches that the build takes show that the text is for this host. Where they only suggest it, the
   * answer is the reason, which follows "because".
   */
  recognises(context: Context): boolean | string
  /** It is recognised by this undeclared name, which may as well be a slip. */
  guessedFrom?: string
  /** Where this package is installed, a shader that is not valid alone is taken to be for this host. */
  package?: string
  /** So is one with a warning of these codes, as the host's precisions or version do away with them. */
  mends?: string[]
  /** Names that its prefix declares only once they are used, for an editor to offer. */
  declaresOnUse?: string[]
  /** Apps give it macros with parameters, which look like functions. */
  takesFunctionMacros?: boolean
  /** A text that is handed to it need not have a `main`. */
  suppliesMain?: boolean
  /** Settings that neither the text nor a script shows make for several. The likeliest comes first. */
  setups(outline: Outline, context: Context): Iterable<Setup>
  /** Whether another setup could do away with the error. By default any could. */
  dependsOnSetup?(error: Diagnostic, outline: Outline): boolean
  /** The end of the message for an error that the host's ways make hard to understand. */
  advise?(error: Diagnostic, setup: Setup): string | undefined
  explain?(name: string, context: Context): Knowledge
  /** Adds the host's conventions to what was compiled. */
  annotate?(reflection: Reflection, outline: Outline): void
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

const SAMPLERS = ['sampler2DShadow', 'samplerCubeShadow', 'sampler2DArrayShadow'].concat(
  ['', 'i', 'u'].flatMap((kind) => ['2D', '3D', 'Cube', '2DArray'].map((shape) => `${kind}sampler${shape}`)),
)

/** The highest default precision for numbers, and for the samplers that the shader names. */
export function highPrecision({ words }: Outline): string {
  const types = ['float', 'int', ...SAMPLERS.filter((type) => words.has(type))]
  return types.map((type) => `precision highp ${type};\n`).join('')
}

/** Macros that let GLSL ES 1.00's spelling compile as 3.00. */
export function oldSpelling(stage: Stage): Record<string, string> {
  return {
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
}

export function markAutomatic(
  reflection: Reflection,
  name: string,
  automatic: NonNullable<Reflection['uniforms'][number]['automatic']>,
): void {
  const uniform = reflection.uniforms.find((one) => one.name === name)
  if (uniform) uniform.automatic = automatic
}

/** Keeps the result for each key. For what is read from an installed library, which stays as it is while a build runs. */
export function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>()
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key))
    return results.get(key)!
  }
}
