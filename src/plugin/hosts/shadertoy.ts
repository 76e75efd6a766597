import { declare, highPrecision, markAutomatic, oldSpelling, type Host } from './host.ts'
import { entersAt, parametersOf, type Outline } from './outline.ts'

const UNIFORMS = [
  'vec3 iResolution',
  'float iTime',
  'float iTimeDelta',
  'float iFrameRate',
  'int iFrame',
  'vec4 iMouse',
  'vec4 iDate',
  'float iSampleRate',
  'float iChannelTime[4]',
  'vec3 iChannelResolution[4]',
].map((declaration) => `uniform ${declaration}`)

const MAIN = `out vec4 shadertoyColor;
void main() {
  vec4 color = vec4(0., 0., 0., 1.);
  mainImage(color, gl_FragCoord.xy);
  shadertoyColor = color;
}`

/** The site also gives each channel as a struct. */
function channelStruct(shape: string, index: number): string {
  return `uniform struct ShadertoyChannel${index} { highp sampler${shape} sampler; vec3 size; float time; int loaded; } iCh${index};\n`
}

/** Every way to declare the channels, all flat first: what is plugged into one is not in the source. */
function channelDeclarations([channel, ...others]: number[], needed: Set<string>): string[] {
  if (channel === undefined) return ['']
  const declaration = (shape: string): string =>
    (needed.has(`iChannel${channel}`) ? `uniform highp sampler${shape} iChannel${channel};\n` : '') +
    (needed.has(`iCh${channel}`) ? channelStruct(shape, channel) : '')
  return channelDeclarations(others, needed).flatMap((rest) =>
    ['2D', 'Cube', '3D'].map((shape) => declaration(shape) + rest),
  )
}

/** The `postprocessing` library has a `mainImage` too, with more parameters. */
function entersAtImage(outline: Outline): boolean {
  return entersAt(outline, 'mainImage') && (parametersOf(outline, 'mainImage')?.length ?? 2) <= 2
}

export const shadertoy: Host = {
  name: 'shadertoy',
  recognises: ({ live }) => entersAtImage(live),
  declaresOnUse: [0, 1, 2, 3].map((index) => `iChannel${index}`),
  *setups(outline, { live }) {
    const isNeeded = (name: string): boolean =>
      !live.declared.has(name) && (live.needed.has(name) || outline.needed.has(name))
    const needed = new Set([...outline.words].filter(isNeeded))
    const uniforms = declare(UNIFORMS, (name) => !live.declared.has(name))
    const suffix = entersAt(live, 'mainImage') ? MAIN : undefined
    const defines = {
      ...Object.fromEntries(Object.entries(oldSpelling('fragment')).filter(([name]) => needed.has(name))),
      iGlobalTime: needed.has('iGlobalTime') && 'iTime',
      HW_PERFORMANCE: !outline.declared.has('HW_PERFORMANCE'),
    }
    const channels = [0, 1, 2, 3].filter(
      (index) => needed.has(`iChannel${index}`) || needed.has(`iCh${index}`),
    )
    for (const samplers of channelDeclarations(channels, needed)) {
      const prefix = highPrecision(outline) + uniforms + samplers
      yield { tokens: outline.tokens, prefix, suffix, version: '300 es', defines }
    }
  },
  // Four channels make 81 setups, which a typo should not have to wait for.
  dependsOnSetup: ({ message }, { needed }) => message.includes('sampler') || needed.has('textureSize'),
  annotate(reflection) {
    markAutomatic(reflection, 'iResolution', 'resolution')
    // The site's Image pass is opaque, and its buffers keep their alpha.
    if (reflection.outputs.some(({ name }) => name === 'shadertoyColor')) reflection.opaque = true
  },
}
