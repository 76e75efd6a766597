// One pass of a Shadertoy shader, as the site or VS Code's Shader Toy extension compiles it.
import { FACE_UNIFORM } from '../../ir/passes.ts'
import { codeOf, replaceDirectives } from '../text/tokens.ts'
import { applyDefaults } from './defaults.ts'
import {
  declare,
  highPrecision,
  markAutomatic,
  oldSpelling,
  type Context,
  type Host,
  type Setup,
} from './host.ts'
import { entersAt, parametersOf, type Outline } from './outline.ts'
import { isToyDirective, keyboardPrefix, readToyDirectives } from './shadertoy-directives.ts'

export type Shape = '2D' | 'Cube' | '3D'

/** What is known about a pass from outside its text. */
export interface Wiring {
  entry?: 'mainImage' | 'mainCubemap'
  /** By channel. */
  shapes: Map<number, Shape>
}

/** The site has the first four. */
const CHANNELS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]

const uniformsFor = (channels: number): string[] =>
  [
    'vec3 iResolution',
    'float iTime',
    'float iTimeDelta',
    'float iFrameRate',
    'int iFrame',
    'vec4 iMouse',
    'vec4 iDate',
    'float iSampleRate',
    `float iChannelTime[${channels}]`,
    `vec3 iChannelResolution[${channels}]`,
  ].map((declaration) => `uniform ${declaration}`)

/** Only the extension has these. */
const RARE_UNIFORMS = ['uniform vec4 iMouseButton', 'uniform mat4 iViewMatrix']
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]

const OUTPUT = 'out vec4 shadertoyColor;\n'

function mainFor(entry: NonNullable<Wiring['entry']>, outline: Outline): string {
  const isCube = entry === 'mainCubemap'
  const ray = isCube ? `, vec3(0), normalize(${FACE_UNIFORM} * vec3(gl_FragCoord.xy, 1))` : ''
  // The site's `main` stands above the text, so a macro that renames a later function of this name does not reach it.
  return `${parametersOf(outline, entry) ? `#undef ${entry}\n` : ''}${isCube ? `uniform mat3 ${FACE_UNIFORM};\n` : ''}${OUTPUT}void main() {
  vec4 shadertoyResult = vec4(0., 0., 0., 1.);
  ${entry}(shadertoyResult, gl_FragCoord.xy${ray});
  shadertoyColor = shadertoyResult;
}`
}

/** The site also gives each channel as a struct. */
function channelStruct(shape: Shape, index: number): string {
  return `uniform struct ShadertoyChannel${index} { highp sampler${shape} sampler; vec3 size; float time; int loaded; } iCh${index};\n`
}

/** Every way to declare the channels, all flat first: what is plugged into one need not be in the source. */
function channelDeclarations(
  [channel, ...others]: number[],
  needed: Set<string>,
  known: Wiring['shapes'],
): string[] {
  if (channel === undefined) return ['']
  const declaration = (shape: Shape): string =>
    (needed.has(`iChannel${channel}`) ? `uniform highp sampler${shape} iChannel${channel};\n` : '') +
    (needed.has(`iCh${channel}`) ? channelStruct(shape, channel) : '')
  const shapes: Shape[] =
    known.has(channel) || channel > 3 ? [known.get(channel) ?? '2D'] : ['2D', 'Cube', '3D']
  return channelDeclarations(others, needed, known).flatMap((rest) =>
    shapes.map((shape) => declaration(shape) + rest),
  )
}

const definitionsIn = ({ directives }: Outline): string[][] =>
  directives.filter(({ name }) => name === 'define').map(({ words }) => words.map(({ text }) => text))

/** Many shaders spell the entry point's heading with a macro: `#define Main void mainImage(out vec4 Q, vec2 U)`. */
function entersThroughMacro(outline: Outline): boolean {
  if (outline.declared.has('main') || !outline.words.has('mainImage')) return false
  const macros = definitionsIn(outline).filter((words) => words.join(' ').includes('void mainImage ('))
  return codeOf(outline.tokens).some(({ text }) => macros.some(([name]) => name === text))
}

/** The `postprocessing` library has a `mainImage` too, with more parameters. */
function entersAtImage(outline: Outline): boolean {
  return entersAt(outline, 'mainImage') && (parametersOf(outline, 'mainImage')?.length ?? 2) <= 2
}

function* setups(outline: Outline, { live }: Context, wiring?: Wiring): Generator<Setup> {
  const own = readToyDirectives(outline)
  const tokens = replaceDirectives(outline.tokens, (directive) =>
    isToyDirective(directive) ? [] : undefined,
  )
  // A macro such as `#define iTime (2. * iTime)` still needs the uniform.
  const wrapped = new Set(
    definitionsIn(live).flatMap(([name, ...body]) => (body.includes(name) ? [name] : [])),
  )
  const macros = new Set(definitionsIn(live).map(([name]) => name))
  const isLacking = (name: string): boolean =>
    (!live.declared.has(name) || macros.has(name)) && !own.uniforms.has(name)
  const isNeeded = (name: string): boolean =>
    wrapped.has(name) || (!live.declared.has(name) && (live.needed.has(name) || outline.needed.has(name)))
  const needed = new Set([...outline.words].filter(isNeeded))

  const hasImageEntry = own.isStrict || entersAt(live, 'mainImage') || entersThroughMacro(live)
  const entry = wiring?.entry ?? (hasImageEntry ? 'mainImage' : undefined)
  const writesFragColor = !entry && needed.has('gl_FragColor')
  const defines = {
    ...Object.fromEntries(Object.entries(oldSpelling('fragment')).filter(([name]) => needed.has(name))),
    iGlobalTime: needed.has('iGlobalTime') && 'iTime',
    iGlobalFrame: needed.has('iGlobalFrame') && 'iFrame',
    HW_PERFORMANCE: !outline.declared.has('HW_PERFORMANCE'),
    SHADER_TOY: tokens !== outline.tokens && !outline.declared.has('SHADER_TOY'),
  }
  const channels = CHANNELS.filter((index) => needed.has(`iChannel${index}`) || needed.has(`iCh${index}`))
  const declarations = [
    highPrecision(outline),
    declare(
      uniformsFor([...channels, ...own.channels.keys()].some((index) => index > 3) ? 10 : 4),
      isLacking,
    ),
    declare(RARE_UNIFORMS, (name) => needed.has(name)),
    ...own.uniforms.values(),
    own.hasKeyboard ? keyboardPrefix() : '',
    writesFragColor ? `${OUTPUT}#define gl_FragColor shadertoyColor\n` : '',
  ].join('')
  const shapes =
    wiring?.shapes ?? new Map([...own.channels].map(([index, { isCube }]) => [index, isCube ? 'Cube' : '2D']))
  const suffix = entry && mainFor(entry, live)
  for (const samplers of channelDeclarations(channels, needed, shapes))
    yield { tokens, prefix: declarations + samplers, suffix, version: '300 es', defines, faults: own.faults }
}

export const shadertoy: Host = {
  name: 'shadertoy',
  recognises: ({ live }) =>
    entersAtImage(live) || entersThroughMacro(live) || live.directives.some(isToyDirective),
  declaresOnUse: [0, 1, 2, 3].map((index) => `iChannel${index}`),
  setups,
  // Four channels make 81 setups, which a typo should not have to wait for.
  dependsOnSetup: ({ message }, { needed }) => message.includes('sampler') || needed.has('textureSize'),
  annotate(reflection, outline) {
    markAutomatic(reflection, 'iResolution', 'resolution')
    applyDefaults(reflection, readToyDirectives(outline).defaults)
    const view = reflection.uniforms.find(({ name, type }) => name === 'iViewMatrix' && type === 'mat4')
    if (view) view.default = IDENTITY
    // The site's Image pass is opaque, and its buffers keep their alpha.
    if (reflection.outputs.some(({ name }) => name === 'shadertoyColor')) reflection.opaque = true
  },
}

/** The host of one pass of an export, which says what the text need not show. */
export function wiredShadertoy(wiring: Wiring): Host {
  return { ...shadertoy, setups: (outline, context) => setups(outline, context, wiring) }
}
