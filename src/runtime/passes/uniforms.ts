// The uniforms of one pass in one frame: what Shadertoy sets, under what the app does.
import type { Uniform } from '../../ir/module.ts'
import { samplerNames, type Pass } from '../../ir/passes.ts'
import type { Texture } from '../texture/texture.ts'
import type { Channels } from './channels.ts'

export type Values = Record<string, unknown>

export interface Moment {
  frame: number
  time: number
  fps: number
  /** The app's, for all passes. */
  uniforms: Values
}

export interface PassUniforms {
  uniforms: Values
  textures: Texture[]
  /** The same in two frames only if the pass would draw the same. Missing if that cannot be told. */
  signature: string | undefined
}

/** `lamps` for `lamps[1].tint`. */
export const rootOf = (name: string): string => name.split(/[.[]/)[0]

export function uniformNamesOf({ shader: { reflection } }: Pass): string[] {
  const inBlocks = reflection.blocks.flatMap(({ name, instance, members }) => [
    name,
    ...(instance ? [instance] : members.map((one) => one.name)),
  ])
  return [...reflection.uniforms.map(({ name }) => name), ...inBlocks].map(rootOf)
}

/** By type and name. The date is fixed, so that a frame is the same on any day. */
function clockOf({ frame, time, fps }: Moment): Values {
  return {
    'float iTime': time,
    'float iTimeDelta': 1 / fps,
    'float iFrameRate': fps,
    'int iFrame': frame,
    'float iFrame': frame,
    'vec4 iDate': [2000, 0, 1, time],
    'float iSampleRate': 44_100,
  }
}

const isPlain = (value: unknown): boolean =>
  Array.isArray(value) ? value.every(isPlain) : typeof value === 'boolean' || Number.isFinite(value)

export function uniformsOf(pass: Pass, moment: Moment, channels: Channels): PassUniforms {
  const used = pass.shader.reflection.uniforms.filter((uniform) => uniform.used)
  const find = (name: string): Uniform | undefined => used.find((uniform) => uniform.name === name)
  const values = clockOf(moment)
  const [sizes, times] = [find('iChannelResolution'), find('iChannelTime')].map((list) => list?.size ?? 0)
  const allSizes = (values['vec3 iChannelResolution'] = Array.from({ length: sizes }, () => [0, 0, 0]))
  const allTimes = (values['float iChannelTime'] = Array<number>(times).fill(0))

  const samplers: Values = {}
  const textures: Texture[] = []
  const versions: number[] = []
  for (const channel of pass.channels) {
    const index = Number(channel.uniform.at(-1))
    const names = samplerNames(channel.uniform).filter(find)
    const feed = (names.length > 0 || sizes > 0 || find(`iCh${index}.size`)) && channels.feedOf(pass, channel)
    if (!feed) continue
    const texture = feed.textureFor(channel, textures)
    const size = [texture.width, texture.height, texture.depth]
    const time = /video|sound/.test(channels.inputOf(channel)?.kind ?? '') ? moment.time : 0
    if (index < sizes) allSizes[index] = size
    if (index < times) allTimes[index] = time
    Object.assign(values, {
      [`vec3 iCh${index}.size`]: size,
      [`float iCh${index}.time`]: time,
      [`int iCh${index}.loaded`]: 1,
    })
    if (!names.length) continue
    for (const name of names) samplers[name] = texture
    textures.push(texture)
    versions.push(feed.version)
  }

  const known = uniformNamesOf(pass)
  const isIdle = (name: string): boolean =>
    pass.shader.reflection.uniforms.some((uniform) => uniform.name === name && !uniform.used)
  const plain = [
    ...used.map(({ type, name }) => [name, values[`${type} ${name}`]]),
    ...Object.entries(moment.uniforms).filter(([name]) => known.includes(rootOf(name)) && !isIdle(name)),
  ].filter(([, value]) => value !== undefined)
  const isComparable = isPlain([versions, plain.map(([, value]) => value)])
  return {
    uniforms: { ...samplers, ...Object.fromEntries(plain) },
    textures,
    signature: isComparable ? JSON.stringify([versions, plain]) : undefined,
  }
}
