// three.js: ShaderMaterial and RawShaderMaterial.
import { nearest } from '../../../compiler/spelling.ts'
import { replaceDirectives } from '../../text/tokens.ts'
import { chunkName, isSetByScript } from '../chunks.ts'
import type { Context, Host, Knowledge, Setup } from '../host.ts'
import { findName, outlineOf, statesPrecision, type Outline } from '../outline.ts'
import { namesIn, prune } from '../prefix.ts'
import { threeOf, type Three } from './library.ts'
import { constantNames, materialSetups, stageOf, versionFaults } from './material.ts'
import { expand, scenesFor, type Expanded } from './text.ts'
import { unrollLoops } from './unroll.ts'

const TELLTALE_NAMES = /^(?:(?:model|modelView|projection|view|normal)Matrix|cameraPosition|pc_fragColor)$/

function* rawSetups({ tokens, outline, faults }: Expanded, three: Three, context: Context): Generator<Setup> {
  const { use } = context
  const prefix = prune(three.prefix(stageOf(context), { isRaw: true }), outline)
  const versions = use?.isModern === undefined ? ['100', '300 es'] : [use.isModern ? '300 es' : '100']
  for (const defines of scenesFor(three, (name) => outline.needed.has(name))) {
    const unrolled = unrollLoops(tokens, { ...defines, ...context.defines })
    // A text with its own `#version` is not yet what WebGL gets.
    if (outline.hasVersion) yield { tokens: unrolled, defines, faults }
    else
      for (const version of versions)
        yield { tokens: unrolled, prefix, defines, version, isExact: true, faults }
  }
}

/** Whether the text can do without ShaderMaterial's prefix, and whether it says again what that prefix declares. */
function compareWithPrefix(three: Three, context: Context): { standsAlone: boolean; repeats: boolean } {
  const { live, stage } = context
  const variables = constantNames(three, stageOf(context)).filter((name) =>
    /Matrix$|^(?:position|normal|uv|cameraPosition)$/.test(name),
  )
  const hasPrecision = stage !== 'fragment' || statesPrecision(live)
  return {
    standsAlone: hasPrecision && !variables.some((name) => live.needed.has(name)),
    repeats: variables.some((name) => live.declared.has(name)),
  }
}

function* setups(written: Outline, context: Context): Generator<Setup> {
  const three = threeOf(context)
  const { use } = context
  const isRaw = use?.material === 'RawShaderMaterial'
  const hasOwnLines = !isRaw || use.isModern || !!three.prefix('vertex', { isRaw }).trim()
  const refusals = use && use.shows !== 'part' && hasOwnLines && three.revision ? versionFaults(written) : []
  const tokens = refusals.length
    ? replaceDirectives(written.tokens, ({ name }) => (name === 'version' ? [] : undefined))
    : written.tokens
  const expanded = expand(refusals.length ? outlineOf(tokens) : written, three, context)
  expanded.faults.push(...refusals)
  // Past that one fault, the text is checked as it will be once the advice is taken.
  if (refusals.length) context = { ...context, use: { ...use!, isModern: true } }

  const [raw, wrapped] = [rawSetups, materialSetups].map((make) => make(expanded, three, context))
  if (isRaw || expanded.outline.hasVersion) return yield* raw
  const { standsAlone, repeats } = compareWithPrefix(three, context)
  if (use?.material || !standsAlone) return yield* wrapped
  // Such a text suits either class, and nothing says which the app takes.
  for (const some of repeats ? [raw, wrapped] : [wrapped, raw]) yield* some
}

/** Chunks of helpers, which any shader may include. */
const HELPERS = ['common', 'packing']

/** Chunks whose declarations three turns on for some scenes and meshes, with the material's setting that this needs. */
const SWITCHED_CHUNKS: [chunk: RegExp, setting?: RegExp][] = [
  [/^fog_pars_/, /\bfog\b/],
  [/^shadowmap_pars_/, /\blights\b/],
  [/^(?:skinning|morphtarget|batching)_pars_/],
]

function isSwitchedOn(chunk: string, { use, scripts }: Context): boolean {
  return SWITCHED_CHUNKS.some(
    ([pattern, setting]) => pattern.test(chunk) && (!setting || !use || scripts.contain(setting)),
  )
}

function explain(name: string, context: Context): Knowledge {
  const three = threeOf(context)
  const stage = stageOf(context)
  const { use, live } = context
  if (use?.material === 'RawShaderMaterial' && constantNames(three, stage).includes(name)) {
    return { remedy: 'a RawShaderMaterial gets none of the declarations that a ShaderMaterial gets' }
  }
  if (name === 'color' && stage === 'vertex' && use?.vertexColors === false) {
    return { remedy: 'give the material `vertexColors: true`' }
  }
  if (three.features.has(name) && /^[A-Z]/.test(name)) return { isSupplied: true }
  const included = live.directives.flatMap((one) => chunkName(one) ?? [])
  const declares = (chunk: string): boolean => namesIn(three.chunks[chunk] ?? '').includes(name)
  if (included.some((chunk) => declares(chunk) && isSwitchedOn(chunk, context))) return { isSupplied: true }
  if (included.some((chunk) => isSetByScript(chunk, context.scripts))) return { mayBeAdded: true }
  const helper = HELPERS.find(declares)
  if (helper && !included.includes(helper)) return { remedy: `add \`#include <${helper}>\`` }
  const forVertices = new RegExp(`(uniform|attribute) \\w+ ${name};`).exec(three.prefix('vertex', {}))
  if (stage === 'fragment' && forVertices) {
    const fix = forVertices[1] === 'uniform' ? `add \`${forVertices[0]}\`` : 'pass it on in a varying'
    return { remedy: `three declares it only in vertex shaders, so ${fix}` }
  }
  return { suggestion: nearest(name, namesIn(three.prefix(stage, {}))) }
}

/** Only three's own text has chunks and unrolled loops. Any other sign may be chance. */
function recognises({ live }: Context): boolean | string {
  if (live.directives.some((one) => chunkName(one) || one.words[0]?.text === 'unroll_loop_start')) return true
  const telltale = !live.hasVersion && live.declared.has('main') && findName(live.needed, TELLTALE_NAMES)
  return telltale ? `it uses \`${telltale}\`` : false
}

export const three: Host = {
  name: 'three',
  package: 'three',
  mends: ['missing-precision', 'not-webgl'],
  takesFunctionMacros: true,
  recognises,
  setups,
  explain,
  advise: ({ code }, { prefix }) =>
    code === 'missing-layout' && prefix?.includes('pc_fragColor')
      ? 'three declares an output of its own, unless the material has `glslVersion: THREE.GLSL3`'
      : undefined,
}
