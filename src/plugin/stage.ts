// Which stage a file is for.
import { basename, dirname } from 'node:path'
import type { Stage } from '../compiler/index.ts'
import { inferStage, stageInPragma } from '../compiler/infer.ts'
import { chunkName } from './hosts/chunks.ts'
import { findName, statesPrecision, type Outline } from './hosts/outline.ts'
import { codeOf } from './text/tokens.ts'

const EXTENSIONS = new Map<string, Stage>([
  ['vert', 'vertex'],
  ['vs', 'vertex'],
  ['frag', 'fragment'],
  ['fs', 'fragment'],
  ['geom', 'geometry'],
  ['comp', 'compute'],
])

/** The words that stand for the two stages in a path, as they pair up. */
export const STAGE_WORDS = [
  { vertex: 'vertex', fragment: 'fragment' },
  { vertex: 'vert', fragment: 'frag' },
  { vertex: 'vs', fragment: 'fs' },
  { vertex: 'vsh', fragment: 'fsh' },
]

/** Splits `waveVertex.glsl`, `wave-vertex.glsl` and `vertexshader.glsl` around their words, and keeps every character. */
export function wordsOfName(name: string): string[] {
  return name.split(/([^A-Za-z]+)|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?=shader)/).filter(Boolean)
}

export function stageOfWord(word: string): 'vertex' | 'fragment' | undefined {
  const stages = ['vertex', 'fragment'] as const
  return stages.find((stage) => STAGE_WORDS.some((pair) => pair[stage] === word.toLowerCase()))
}

/** The last such word of the file's name, or else its folder's whole name. */
function stageInPath(path: string): Stage | undefined {
  return [basename(dirname(path)), ...wordsOfName(basename(path))].map(stageOfWord).findLast(Boolean)
}

const FRAGMENT_ONLY =
  /^(?:gl_Frag|pc_fragColor$|gl_PointCoord$|gl_FrontFacing$|discard$|dFd[xy]$|fwidth$|mainImage$|mainUv$|csm_(?!Position|Normal$|PointSize)[A-Z])/
/** In any case, as a vertex shader that has misspelt `gl_Position` would pass for a fragment shader. */
const VERTEX_ONLY = /^(?:(?:gl|csm)_position|csm_Normal$|csm_PointSize$|mainSupport$)/i

/** Whether the code assigns to a `varying`, or has outputs that cannot well be colours. */
function writesVaryings(live: Outline, code: string): boolean {
  const isWritten = (name: string): boolean =>
    new RegExp(`[;{})] ${name} (?:\\. \\w+ |\\[ [^\\]]* \\] )*[-+*/]?= `).test(code)
  const varyings = [...code.matchAll(/\bvarying (?:\w+ )+?(\w+) [;,[]/g)].map((match) => match[1])
  if (varyings.some(isWritten)) return true
  const outputs = [...code.matchAll(/(?:^|[;}] )(?:flat )?out (\w+) (\w+) ;/g)]
  const readsAttributes = ['position', 'normal', 'uv'].some((name) => live.needed.has(name))
  return (
    outputs.length > 0 &&
    !statesPrecision(live) &&
    outputs.every(([, type, name]) => /^v[A-Z_]/.test(name) || (type !== 'vec4' && readsAttributes))
  )
}

export interface StageChoice {
  stage: Stage
  /** Why it is taken to be this one, unless the file says so or could be no other. */
  reason?: string
}

/** `live` has the branches that the build takes. A host's prefix depends on the stage, so this cannot wait for the compiler. */
export function chooseStage(path: string, live: Outline): StageChoice {
  const pragma = live.directives
    .map(({ name, words }) => name === 'pragma' && stageInPragma(words))
    .find(Boolean)
  const stated = pragma || EXTENSIONS.get(/\.(\w+?)(?:\.glsl)?$/.exec(basename(path))?.[1] ?? '')
  if (stated) return { stage: stated }

  const code = codeOf(live.tokens)
  const inferred = inferStage(code)
  if (inferred !== 'fragment') return { stage: inferred }
  const names = code.filter(({ kind }) => kind === 'name').map(({ text }) => text)
  if (findName(names, FRAGMENT_ONLY)) return { stage: 'fragment' }
  const hasVertexChunk = live.directives.some((one) => chunkName(one)?.endsWith('_vertex'))
  if (hasVertexChunk || findName(names, VERTEX_ONLY)) return { stage: 'vertex' }

  const named = stageInPath(path)
  if (named) return { stage: named, reason: 'of its name' }
  if (writesVaryings(live, code.map(({ text }) => text).join(' '))) {
    return { stage: 'vertex', reason: 'it writes varyings' }
  }
  const viaMacro = live.needed.has('gl_Position') && !findName(live.needed, FRAGMENT_ONLY)
  return viaMacro ? { stage: 'vertex' } : { stage: 'fragment', reason: 'nothing shows another stage' }
}
