// The uniforms that need no control: time, size and the mouse, by the names that this page, Shadertoy and others use.
import type { Reflection } from 'unplugin-softshade/runtime'
import type { Image, Moment, ShaderFile, Size, Uniforms } from './demo.ts'

type Uniform = Reflection['uniforms'][number]

const NOISE_SIDE = 256
let noise: Image | undefined

/** What a Shadertoy channel was given is not in its code, and most often it was noise. */
function createNoise(): Image {
  let seed = 1
  const data = Uint8Array.from(
    { length: NOISE_SIDE ** 2 * 4 },
    () => (seed = (seed * 48_271) % 0x7fffffff) >> 12,
  )
  return {
    texture: {
      width: NOISE_SIDE,
      height: NOISE_SIDE,
      data,
      minFilter: 'linear-mipmap-linear',
      wrap: 'repeat',
    },
  }
}

function today(): number[] {
  const now = new Date()
  const seconds = (now.getTime() - new Date(now).setHours(0, 0, 0, 0)) / 1000
  return [now.getFullYear(), now.getMonth(), now.getDate(), seconds]
}

const MOUSE = /^vec[24] (?:iMouse|mouse|u_mouse|uMouse)$/

/** By type and name. A vector takes as many of the numbers as it has room for. */
const SUPPLIES: [RegExp, (moment: Moment, size: Size) => Uniforms[string] | undefined][] = [
  [/^float (?:iTime|time|u_time|uTime)$/, ({ time }) => time],
  [
    /^vec[23] (?:iResolution|resolution|u_resolution|uResolution)$/,
    (_, { width, height }) => [width, height, 1],
  ],
  [MOUSE, ({ mouse }) => mouse],
  [/^int iFrame$/, ({ frame }) => frame],
  [/^float iTimeDelta$/, ({ delta }) => delta],
  [/^float iFrameRate$/, ({ delta }) => 1 / delta],
  [/^float iSampleRate$/, () => 44_100],
  [/^vec4 iDate$/, today],
  [/^sampler2D iChannel\d$/, () => (noise ??= createNoise())],
  [/^vec3 iChannelResolution$/, () => Array(4).fill([NOISE_SIDE, NOISE_SIDE, 1]).flat()],
  // A demo sets these itself, and nothing sets the members of Shadertoy's structs.
  [/^vec3 (?:eye|toLamp)$| iCh\d\./, () => undefined],
]

const keyOf = ({ type, name }: Uniform): string => `${type} ${name}`
const supplyOf = (uniform: Uniform) => SUPPLIES.find(([pattern]) => pattern.test(keyOf(uniform)))?.[1]
const uniformsOf = (files: ShaderFile[]): Uniform[] =>
  files.flatMap(({ shader }) => shader.reflection.uniforms)

export const isSupplied = (uniform: Uniform): boolean => !!supplyOf(uniform)

export const followsMouse = (files: ShaderFile[]): boolean =>
  uniformsOf(files).some((uniform) => uniform.used && MOUSE.test(keyOf(uniform)))

export function suppliedValues(files: ShaderFile[], moment: Moment, size: Size): Uniforms {
  const values: Uniforms = {}
  for (const uniform of uniformsOf(files)) {
    const value = supplyOf(uniform)?.(moment, size)
    if (value === undefined) continue
    values[uniform.name] = Array.isArray(value)
      ? value.slice(0, Number(uniform.type.at(-1)) * uniform.size)
      : value
  }
  return values
}
