import { codeOf, textOf } from '../text/tokens.ts'
import {
  declare,
  entersAt,
  HIGH_PRECISION,
  markAutomatic,
  oldSpelling,
  type Host,
  type Outline,
} from './host.ts'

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

/** Shadertoy shows its picture opaque, whatever alpha the shader leaves. */
const MAIN = `out vec4 shadertoyColor;
void main() {
  vec4 color = vec4(0., 0., 0., 1.);
  mainImage(color, gl_FragCoord.xy);
  shadertoyColor = vec4(color.rgb, 1.);
}`

/** Every way to declare the channels, all flat first: what is plugged into one is not in the source. */
function channelDeclarations([channel, ...others]: string[]): string[] {
  if (!channel) return ['']
  return channelDeclarations(others).flatMap((rest) =>
    ['2D', 'Cube', '3D'].map((shape) => `uniform sampler${shape} ${channel};\n${rest}`),
  )
}

/** The `postprocessing` library has a `mainImage` too, with more parameters. Its effects are chunks. */
function entersAtImage(outline: Outline): boolean {
  if (!entersAt(outline, 'mainImage')) return false
  const heads = [...textOf(codeOf(outline.tokens)).matchAll(/voidmainImage\([^()]*/g)]
  return !heads.length || heads.some(([head]) => head.split(',').length <= 2)
}

export const shadertoy: Host = {
  name: 'shadertoy',
  recognises: entersAtImage,
  *setups(outline) {
    const { tokens, needed, declared } = outline
    const uniforms = declare(UNIFORMS, (name) => !declared.has(name))
    const suffix = entersAt(outline, 'mainImage') ? MAIN : undefined
    const defines = {
      ...oldSpelling('fragment', outline),
      iGlobalTime: needed.has('iGlobalTime') && 'iTime',
      HW_PERFORMANCE: !declared.has('HW_PERFORMANCE'),
    }
    const channels = [0, 1, 2, 3].map((index) => `iChannel${index}`).filter((name) => needed.has(name))
    for (const samplers of channelDeclarations(channels)) {
      yield { tokens, prefix: HIGH_PRECISION + uniforms + samplers, suffix, version: '300 es', defines }
    }
  },
  // Four channels make 81 setups, which a typo should not have to wait for.
  dependsOnSetup: ({ message }, { needed }) => message.includes('sampler') || needed.has('textureSize'),
  annotate: (reflection) => markAutomatic(reflection, 'iResolution', 'resolution'),
}
