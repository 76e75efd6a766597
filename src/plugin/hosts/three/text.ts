// What three does to the text of every material: chunks, the scene's counts and unrolled loops.
import type { Diagnostic } from '../../../compiler/index.ts'
import { distance, nearest } from '../../../compiler/spelling.ts'
import type { Defines } from '../../options.ts'
import { diagnosticAt, textOf, type Token } from '../../text/tokens.ts'
import { chunkName, expandChunks, type Chunks } from '../chunks.ts'
import type { Context } from '../host.ts'
import { outlineOf, type Outline } from '../outline.ts'
import { RENAMED_CHUNKS, type Three } from './library.ts'

/** Chunks that three has dropped since r125, with what to do now. */
const REMOVED_CHUNKS: [RegExp, string][] = [
  [/^uv2_(?:pars_)?(?:vertex|fragment)$/, 'the `uv_` chunks do its work, so remove the line'],
  [/^lightmap_fragment$/, '<lights_fragment_maps> does its work, so remove the line'],
  [/^cube_uv_reflection_fragment$/, 'environment maps no longer have that layout'],
  [/^lights_lambert_vertex$/, 'light each fragment with <lights_lambert_fragment>'],
  [/^transmissionmap_(?:pars_)?fragment$/, 'the `transmission_` chunks do its work'],
]

function chunksOf(three: Three, { chunks, scripts }: Context): Chunks {
  const texts = chunks ? { ...three.chunks, ...chunks } : three.chunks
  function refusalOf(name: string): ReturnType<NonNullable<Chunks['refuse']>> {
    const lacks = `three ${three.revision} has no chunk <${name}>`
    for (const [old, current] of RENAMED_CHUNKS) {
      if (name === old && texts[current])
        return { message: `${lacks}; it is now <${current}>`, standIn: texts[current] }
      if (name === current && texts[old])
        return { message: `${lacks}; it still calls it <${old}>`, standIn: texts[old] }
    }
    const [, advice] = REMOVED_CHUNKS.find(([pattern]) => pattern.test(name)) ?? []
    if (advice) return { message: `${lacks} any more; ${advice}`, standIn: '' }
    const near = nearest(name, Object.keys(texts))
    if (!near || distance(name, near) > 1) return undefined
    return { message: `${lacks}; did you mean \`${near}\`?`, standIn: texts[near] }
  }
  return {
    texts,
    refuse(name) {
      const refusal = three.revision ? refusalOf(name) : undefined
      // The app may add it to `ShaderChunk`.
      return refusal && !scripts.name(name) ? refusal : undefined
    },
  }
}

/** three finds a chunk by one spelling, and leaves any other to the GPU, which refuses it. */
function misspeltIncludes({ tokens, directives }: Outline, { live, settings }: Context): Diagnostic[] {
  return directives.flatMap((directive) => {
    const name = chunkName(directive)
    if (name === undefined) return []
    const line = tokens.slice(directive.from, directive.to)
    const resolved = settings.minify ? /^#include\s+<\S+>/ : /^#include +<\S+>/
    if (resolved.test(textOf(line)) || !live.tokens.includes(line[0])) return []
    const message = `three only finds a chunk that is written \`#include <${name}>\`, with that one space`
    return [diagnosticAt(line[0], 'error', { code: 'host-refuses', message })]
  })
}

export interface Expanded {
  tokens: Token[]
  outline: Outline
  faults: Diagnostic[]
}

export function expand(written: Outline, three: Three, context: Context): Expanded {
  if (!written.directives.some(chunkName)) return { tokens: written.tokens, outline: written, faults: [] }
  const faults = misspeltIncludes(written, context)
  const tokens = expandChunks(written.tokens, chunksOf(three, context), faults)
  return { tokens, outline: outlineOf(tokens), faults }
}

/** As `expand`, for text that comes from a library. */
export function withChunks(text: string, three: Three): string {
  return text.replace(/^[ \t]*#include +<([\w./]+)>/gm, (_, name) =>
    withChunks(three.chunks[name] ?? '', three),
  )
}

/**
 * The scenes to try. The first has one light of each common kind, so that their uniforms are declared, and the second
 * has one of everything.
 */
export function scenesFor(three: Three, isMentioned: (name: string) => boolean): Defines[] {
  const counts = three.counts.filter(isMentioned)
  const isCommon = (name: string): boolean => /^NUM_(?:SUN|DIR|SPOT|POINT|HEMI)_LIGHTS$/.test(name)
  const common = Object.fromEntries(counts.map((name) => [name, Number(isCommon(name))]))
  return counts.every(isCommon) ? [common] : [common, Object.fromEntries(counts.map((name) => [name, 1]))]
}
