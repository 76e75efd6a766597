// Which stage a file is for.
import { basename } from 'node:path'
import type { Stage } from '../compiler/index.ts'
import { inferStage } from '../compiler/infer.ts'
import { chunkName, type Outline } from './hosts/host.ts'
import { codeOf } from './text/tokens.ts'

const STAGES = new Map<string, Stage>([
  ['vert', 'vertex'],
  ['vs', 'vertex'],
  ['frag', 'fragment'],
  ['fs', 'fragment'],
  ['geom', 'geometry'],
  ['comp', 'compute'],
])

/** A vertex shader that has misspelt `gl_Position`, or leaves it to its host, would pass for a fragment shader. */
function hidesVertexStage(name: string, { needed, declared }: Outline): boolean {
  const needs = (pattern: RegExp): boolean => [...needed].some((one) => pattern.test(one))
  if (!declared.has('main') || needs(/^gl_(?:Position$|Frag)/)) return false
  return /^vert(?:ex)?[-_]?(?:shader)?\.glsl$/i.test(name) || needs(/^(?:gl|csm)_position/i)
}

/** From `x.frag` or `x.frag.glsl`. Without an answer the compiler decides, from the branches that it takes. */
export function knownStage(path: string, outline: Outline): Stage | undefined {
  const name = basename(path)
  const named = STAGES.get(/\.(\w+?)(?:\.glsl)?$/.exec(name)?.[1] ?? '')
  return named ?? (hidesVertexStage(name, outline) ? 'vertex' : undefined)
}

/** A host's prefix depends on the stage, so this cannot wait for the compiler. */
export function likelyStage({ tokens, needed, directives }: Outline): Stage {
  const stage = inferStage(codeOf(tokens))
  const positions = needed.has('gl_Position') || directives.some((one) => chunkName(one)?.endsWith('_vertex'))
  return stage === 'fragment' && positions ? 'vertex' : stage
}
