// A shader of several passes, as the build hands it to the player. It is plain JSON, like any module.
import type { Shader } from './module.ts'

type Filter = 'nearest' | 'linear'

export interface ChannelSampling {
  minFilter: Filter | `${Filter}-mipmap-${Filter}`
  magFilter: Filter
  wrap: 'clamp-to-edge' | 'repeat' | 'mirrored-repeat'
}

/** What is plugged into one sampler of one pass: either a `pass` or an `input`, by name. */
export interface Channel {
  /** `iChannel0` and so on, or `iKeyboard`. */
  uniform: string
  pass?: string
  input?: string
  /** Default `2d`. */
  kind?: '2d' | 'cube' | '3d'
  sampling: ChannelSampling
  /** An image's top row is at t = 1, which makes it upright. Otherwise it is at t = 0. */
  flip?: boolean
  /** Only an image's red is read. */
  isRed?: boolean
}

export interface Pass {
  name: string
  shader: Shader
  channels: Channel[]
  /** It draws the six faces of a cube. */
  isCube?: boolean
}

/** Bytes as a file has them, top row first, one face or slice after another. */
export interface EmbeddedTexels {
  width: number
  height: number
  depth: number
  format: 'r8' | 'rg8' | 'rgb8' | 'rgba8' | 'r32f' | 'rg32f' | 'rgb32f' | 'rgba32f'
  base64: string
}

/** Something that comes from outside the shader. */
export interface Input {
  name: string
  kind: 'image' | 'cube' | 'volume' | 'video' | 'sound' | 'keyboard'
  /** The path or the address, as the shader gives it. */
  origin: string
  /** Missing if the build did not find the file. */
  texels?: EmbeddedTexels
}

/** It is `unrunnable` as it stands, so that `render` refuses it. Its reflection has the uniforms of all passes. */
export interface ShaderWithPasses<Uniforms = Record<string, unknown>> extends Shader<Uniforms> {
  /** In the order in which they run. The last draws the picture, and none reads it. */
  passes: Pass[]
  inputs: Input[]
}

export const hasPasses = <Uniforms>(shader: Shader<Uniforms>): shader is ShaderWithPasses<Uniforms> =>
  'passes' in shader

/** A cube pass has this `mat3`, which takes `vec3(gl_FragCoord.xy, 1)` to a direction. */
export const FACE_UNIFORM = 'shadertoyFace'

/** The names by which a shader can sample a channel: Shadertoy also gives `iChannel0` as the struct `iCh0`. */
export const samplerNames = (uniform: string): string[] => [
  uniform,
  `${uniform.replace('Channel', 'Ch')}.sampler`,
]

export function isSampled({ reflection }: Shader<unknown>, uniform: string): boolean {
  return reflection.uniforms.some(({ name, used }) => used && samplerNames(uniform).includes(name))
}

/** Says what to supply for an input that the build did not find. */
export function describeMissing({ name, kind, origin }: Input): string {
  const given = `give it as \`inputs[${JSON.stringify(name)}]\``
  if (kind === 'video') return `the video ${origin} is not played; frame by frame, ${given}`
  const address = origin.replace(/^\/(?=media\/|presets\/)/, 'https://www.shadertoy.com/')
  const faces = kind === 'cube' && !origin.includes('{}') ? ', with the five that end in _1 to _5,' : ''
  return /^https?:/.test(address)
    ? `the ${kind} ${name} is missing, and nothing is fetched; save ${address}${faces} beside the shader, or ${given}`
    : `the ${kind} ${origin} is missing; put it there, or ${given}`
}

/** The names by which the app can fill a channel, the most exact first. Only that one replaces a pass's buffer. */
export function namesOfChannel(
  pass: Pass,
  { uniform, pass: source, input }: Omit<Channel, 'sampling'>,
): string[] {
  return [`${pass.name}.${uniform}`, ...(source === undefined ? [uniform] : []), ...(input ? [input] : [])]
}
