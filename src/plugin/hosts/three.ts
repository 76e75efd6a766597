// three.js: ShaderMaterial and RawShaderMaterial, with the chunks of the installed version.
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Stage } from '../../compiler/index.ts'
import { didYouMean } from '../../compiler/spelling.ts'
import type { Defines } from '../options.ts'
import { isFile } from '../text/files.ts'
import { append, directivesOf, inserted, isBlank, textOf, type Token } from '../text/tokens.ts'
import {
  chunkName,
  declare,
  expandChunks,
  HIGH_PRECISION,
  oldSpelling,
  outlineOf,
  variableOf,
  type Context,
  type Host,
  type Outline,
  type Setup,
} from './host.ts'

const CAMERA = ['uniform mat4 viewMatrix', 'uniform vec3 cameraPosition', 'uniform bool isOrthographic']
const OBJECT = [
  'uniform mat4 modelMatrix',
  'uniform mat4 modelViewMatrix',
  'uniform mat4 projectionMatrix',
  'uniform mat3 normalMatrix',
]
const ATTRIBUTES = ['in vec3 position', 'in vec3 normal', 'in vec2 uv']
/** Declared when the mesh or the material has the feature. */
const OPTIONAL = [
  'in mat4 instanceMatrix',
  'in vec3 instanceColor',
  'uniform sampler2D morphTexture',
  'in vec2 uv1',
  'in vec2 uv2',
  'in vec2 uv3',
  'in vec4 tangent',
  'in vec4 skinIndex',
  'in vec4 skinWeight',
]
/** What three-custom-shader-material lets a shader set, in one of three's own materials. */
const CUSTOM_MATERIAL = Object.entries({
  float:
    'PointSize UnlitFac Roughness Metalness Iridescence Clearcoat ClearcoatRoughness Transmission Thickness AO DepthAlpha',
  vec3: 'Position Normal Emissive ClearcoatNormal Bump FragNormal',
  vec4: 'PositionRaw DiffuseColor FragColor',
}).flatMap(([type, names]) => names.split(' ').map((name) => `${type} csm_${name}`))
const TELLTALE_NAMES =
  /^(?:(?:model|modelView|projection|view|normal)Matrix|cameraPosition|pc_fragColor|csm_\w+)$/

/** three writes the scene's counts into the text. One light of each common kind has their uniforms declared. */
const COUNTS: Defines = Object.fromEntries([
  ...['SUN', 'DIR', 'SPOT', 'POINT', 'HEMI'].map((kind) => [`NUM_${kind}_LIGHTS`, 1]),
  ...['SUN', 'DIR', 'SPOT', 'POINT'].map((kind) => [`NUM_${kind}_LIGHT_SHADOWS`, 0]),
  ...['MAPS', 'COORDS', 'SHADOWS_WITH_MAPS'].map((what) => [`NUM_SPOT_LIGHT_${what}`, 0]),
  ...['NUM_RECT_AREA_LIGHTS', 'NUM_LIGHT_PROBE_GRIDS'].map((name) => [name, 0]),
  ...['NUM_CLIPPING_PLANES', 'UNION_CLIPPING_PLANES'].map((name) => [name, 0]),
])
/** For a shader that takes for granted what the first counts leave out. */
const FULL_COUNTS: Defines = Object.fromEntries(Object.keys(COUNTS).map((name) => [name, 1]))
const MAX_UNROLLED = 1024

async function installedChunks(context: Context): Promise<Record<string, string>> {
  const folder = context.findPackage('three')
  const path = folder && join(folder, 'src/renderers/shaders/ShaderChunk.js')
  return path && isFile(path) ? (await import(pathToFileURL(path).href)).ShaderChunk : {}
}

/** Copies the body of each loop between three's pragmas, without braces, as three does. */
function unrollLoops(tokens: Token[], defines: Defines): Token[] {
  const result: Token[] = []
  const pragmas = directivesOf(tokens).filter(({ words }) => words[0]?.text.startsWith('unroll_loop_'))
  let done = 0
  pragmas.forEach((start, index) => {
    const end = pragmas[index + 1]
    if (start.words[0].text !== 'unroll_loop_start' || end?.words[0].text !== 'unroll_loop_end') return
    const loop = tokens.slice(start.to, end.from)
    const open = loop.findIndex(({ text }) => text === '{')
    const head = textOf(loop.slice(0, open).filter((token) => !isBlank(token)))
    const [, first, bound] = /^for\(inti=(\d+);i<(\w+);i\+\+\)$/.exec(head) ?? []
    const last = Number(bound in COUNTS ? defines[bound] : bound)
    if (!(last - Number(first) <= MAX_UNROLLED)) return

    const close = loop.findLastIndex(({ text }) => text === '}')
    const body = loop.slice(open + 1, close)
    const words = body.filter((token) => !isBlank(token))
    const isIndex = (word: Token, at: number): boolean =>
      word.text === 'UNROLLED_LOOP_INDEX' ||
      (word.text === 'i' && words[at - 1]?.text === '[' && words[at + 1]?.text === ']')
    const indices = new Set(words.filter(isIndex))
    append(result, tokens.slice(done, start.from))
    for (let i = Number(first); i < last; i++) {
      for (const token of body) result.push(indices.has(token) ? inserted(String(i), token)[0] : token)
    }
    done = end.to
  })
  return result.concat(tokens.slice(done))
}

/** The functions of three's fragment prefix, as far as the shader mentions them. */
function fragmentFunctions({ needed, declared }: Outline, chunks: Record<string, string>): string {
  const needs = (pattern: RegExp): boolean => [...needed].some((name) => pattern.test(name))
  let text = ''
  if (needs(/Transfer[EO]+TF$|^linearToOutputTexel$/) && !declared.has('sRGBTransferOETF')) {
    const encode = chunks.colorspace_pars_fragment?.includes('sRGBTransferOETF') ? 'sRGBTransferOETF' : ''
    text += `${chunks.colorspace_pars_fragment ?? ''}\nvec4 linearToOutputTexel(vec4 c) { return ${encode}(c); }\n`
  }
  // Every fragment shader gets `luminance`, so one that defines its own fails in three. Older versions have it in <common>.
  const inPrefix = chunks.common ? !chunks.common.includes('float luminance') : needed.has('luminance')
  if (inPrefix && (needed.has('luminance') || declared.has('luminance'))) {
    text += 'float luminance(const in vec3 rgb) { return dot(vec3(0.2126, 0.7152, 0.0722), rgb); }\n'
  }
  return text
}

/** The prefix's part that every material gets, then with the parts that depend on the app. */
function* prefixes(outline: Outline, { stage }: Context, chunks: Record<string, string>): Generator<string> {
  const needed = (name: string): boolean => outline.needed.has(name)
  // Declaring one of these again fails in three. Where it is not installed, the host may only be a look-alike.
  const mentioned = (name: string): boolean => needed(name) || (!!chunks.common && outline.declared.has(name))
  const custom = declare(CUSTOM_MATERIAL, needed)
  const start = HIGH_PRECISION + (custom && `${chunks.common ?? ''}\n${custom}`)
  if (stage === 'vertex') {
    const always = start + declare([...CAMERA, ...OBJECT, ...ATTRIBUTES], mentioned)
    yield always
    for (const type of ['vec3', 'vec4']) yield always + declare([...OPTIONAL, `in ${type} color`], needed)
    return
  }
  const output =
    needed('gl_FragColor') || needed('pc_fragColor') ? 'layout(location = 0) out vec4 pc_fragColor;\n' : ''
  const always = start + output + declare(CAMERA, mentioned) + fragmentFunctions(outline, chunks)
  yield always
  yield `${always}${chunks.tonemapping_pars_fragment ?? ''}\nvec3 toneMapping(vec3 c) { return c; }\n`
}

async function* setups(written: Outline, context: Context): AsyncGenerator<Setup> {
  const chunks = { ...(await installedChunks(context)), ...context.chunks }
  const expanded = expandChunks(written.tokens, chunks)
  const outline = expanded === written.tokens ? written : outlineOf(expanded)
  const identity = { SHADER_TYPE: 'ShaderMaterial', SHADER_NAME: 'shader' }
  const hasCounts = Object.keys(COUNTS).some((name) => outline.needed.has(name))

  for (const counts of hasCounts ? [COUNTS, FULL_COUNTS] : [{}]) {
    const tokens = unrollLoops(expanded, { ...counts, ...context.defines })
    const defines = { ...identity, ...counts }
    const spelling = {
      ...oldSpelling(context.stage, outline),
      gl_FragColor: context.stage === 'fragment' && 'pc_fragColor',
      HIGH_PRECISION: '',
    }
    for (const prefix of written.hasVersion ? [] : new Set(prefixes(outline, context, chunks))) {
      yield { tokens, prefix, version: '300 es', defines: { ...defines, ...spelling } }
    }
    // RawShaderMaterial, with and without `glslVersion`.
    yield { tokens, defines }
    if (!written.hasVersion) yield { tokens, defines, version: '300 es' }
  }
}

function advise(name: string, stage: Stage): string {
  const shared = [...CAMERA, ...CUSTOM_MATERIAL]
  const forVertices = [...OBJECT, ...ATTRIBUTES]
  if (stage === 'vertex') return didYouMean(name, [...shared, ...forVertices, ...OPTIONAL].map(variableOf))
  const declaration = forVertices.find((one) => variableOf(one) === name)
  if (!declaration) return didYouMean(name, shared.map(variableOf))
  const fix = OBJECT.includes(declaration) ? `add \`${declaration};\`` : 'pass it on in a varying'
  return `; three declares it only in vertex shaders, so ${fix}`
}

export const three: Host = {
  name: 'three',
  package: 'three',
  mends: ['missing-precision', 'not-webgl'],
  recognises: ({ directives, needed, declared, hasVersion }) =>
    directives.some((one) => chunkName(one) || one.words[0]?.text === 'unroll_loop_start') ||
    (!hasVersion && declared.has('main') && [...needed].some((name) => TELLTALE_NAMES.test(name))),
  setups,
  advise,
}
