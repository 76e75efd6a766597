// three-custom-shader-material puts a shader's declarations and its `main` into one of three's own materials.
import { nearest } from '../../../compiler/spelling.ts'
import { memoized, variableOf, type Context, type Host } from '../host.ts'
import { findName } from '../outline.ts'
import { namesIn } from '../prefix.ts'
import { three } from './index.ts'
import { threeOf, type Three } from './library.ts'
import { materialSetups, stageOf } from './material.ts'
import { expand, withChunks } from './text.ts'

/** What a shader can set, by stage and type. */
const OUTPUTS = {
  vertex: { float: 'PointSize', vec3: 'Position Normal', vec4: 'PositionRaw' },
  fragment: {
    float:
      'UnlitFac Roughness Metalness Iridescence Clearcoat ClearcoatRoughness Transmission Thickness AO DepthAlpha',
    vec3: 'Emissive ClearcoatNormal Bump FragNormal',
    vec4: 'DiffuseColor FragColor',
  },
}

function outputsOf(context: Context): string[] {
  return Object.entries(OUTPUTS[stageOf(context)]).flatMap(([type, names]) =>
    names.split(' ').map((name) => `${type} csm_${name}`),
  )
}

/** The start of each material's name among three's chunks. */
const BASES: Record<string, string> = {
  MeshPhysicalMaterial: 'meshphysical',
  MeshStandardMaterial: 'meshphysical',
  MeshBasicMaterial: 'meshbasic',
  PointsMaterial: 'points',
  MeshDepthMaterial: 'depth',
  MeshPhongMaterial: 'meshphong',
  MeshLambertMaterial: 'meshlambert',
  MeshToonMaterial: 'meshtoon',
  MeshMatcapMaterial: 'meshmatcap',
  MeshNormalMaterial: 'meshnormal',
}

/** The base that the script names, or else each that the text allows. */
function basesFor({ use, live }: Context): string[] {
  if (use?.material && use.material in BASES) return [BASES[use.material]]
  if (
    findName(
      live.needed,
      /^csm_(?:Roughness|Metalness|Emissive|Iridescence|Clearcoat\w*|Transmission|Thickness)$/,
    )
  ) {
    return ['meshphysical']
  }
  return live.needed.has('csm_PointSize') ? ['points'] : [...new Set(Object.values(BASES))]
}

const heads = new WeakMap<Three, (chunk: string) => string>()

/** All that a material has above its `main`. */
function headOf(library: Three, base: string, context: Context): string {
  if (!heads.has(library)) {
    const read = (chunk: string): string =>
      withChunks(library.chunks[chunk]?.split('void main()')[0] ?? '', library)
    heads.set(library, memoized(read))
  }
  return heads.get(library)!(`${base}_${stageOf(context).slice(0, 4)}`)
}

function recognises({ live, stage, findPackage }: Context): boolean | string {
  if (live.hasVersion || !live.declared.has('main')) return false
  if (findName(live.words, /^csm_/)) return true
  const hasResult = findName(
    live.words,
    stage === 'vertex' ? /^gl_Position$|^include$/ : /Frag(?:Color|Data)$|^out$|^include$/,
  )
  return (
    !hasResult && !!findPackage('three-custom-shader-material') && 'it leaves its result to a base material'
  )
}

export const customMaterial: Host = {
  name: 'three-csm',
  takesFunctionMacros: true,
  suppliesMain: true,
  recognises,
  *setups(outline, context) {
    const library = threeOf(context)
    const expanded = expand(outline, library, context)
    const outputs = outputsOf(context)
      .map((declaration) => `${declaration};\n`)
      .join('')
    const marks = `#define IS_${stageOf(context).toUpperCase()}\n`
    for (const base of basesFor(context)) {
      yield* materialSetups(expanded, library, context, {
        head: marks + headOf(library, base, context) + outputs,
      })
    }
  },
  // Only the names that a base has, or lacks, set it apart from the next.
  dependsOnSetup: ({ code }) => /^unknown-|redeclared|redefined|wrong-kind|swizzle/.test(code),
  explain(name, context) {
    const library = threeOf(context)
    const names = basesFor(context).flatMap((base) => namesIn(headOf(library, base, context)))
    const known = three.explain!(name, context)
    // Few materials have a vertex shader's matrices in the fragment shader too.
    if (names.includes(name))
      return { isSupplied: true, remedy: name.endsWith('Matrix') ? known.remedy : undefined }
    const suggestion = nearest(name, outputsOf(context).map(variableOf))
    return suggestion ? { suggestion } : known
  },
}
