// The uniforms of each frame: the flags, over what the usual names are taken to mean.
import type { Shader } from '../compiler/index.ts'
import { createTexture, type Context, type TextureOptions } from 'unplugin-softshade/runtime'
import { readPicture } from './images.ts'

export interface UniformFlags {
  size: [number, number]
  time?: number
  timeUniform?: string
  frames: number
  start: number
  fps: number
  uniform?: [string, string][]
  texture?: [string, string][]
  wrap?: TextureOptions['wrap']
}

type Uniforms = Record<string, unknown>

/** `time`, `iTime`, `uTime` and `u_time` all give 'time'. */
function meaningOf(name: string): string {
  return name.replace(/^(?:u_|[iu](?=[A-Z]))/, '').toLowerCase()
}

function parseValue(name: string, text: string): unknown {
  const words = text.split(',').map((word) => word.trim())
  if (words.every((word) => word && Number.isFinite(Number(word)))) {
    return words.length > 1 ? words.map(Number) : Number(text)
  }
  try {
    return JSON.parse(words.length > 1 && !/^\s*[[{]/.test(text) ? `[${text}]` : text)
  } catch {
    throw new Error(`--uniform ${name}: expected numbers with commas, true, false or JSON, but got ${text}`)
  }
}

export function frameUniforms(
  { name: file, reflection }: Shader,
  context: Context,
  flags: UniformFlags,
): (frame: number) => Uniforms {
  const { size, time = 0, fps, frames, start, timeUniform } = flags
  const named = (meaning: string, type: RegExp): string[] =>
    reflection.uniforms
      .filter((one) => meaningOf(one.name) === meaning && type.test(one.type) && !one.array)
      .map(({ name }) => name)
  const clocks = timeUniform ? [timeUniform] : named('time', /^float$/)
  if (flags.time !== undefined && !clocks.length) {
    throw new Error(`${file} has no uniform for --time; name one with --time-uniform`)
  }

  const pictures = new Map(flags.texture?.map(([name, path]) => [name, readPicture(path)]))
  const channelSizes = [0, 1, 2, 3].flatMap((channel) => {
    const picture = pictures.get(`iChannel${channel}`)
    return picture ? [picture.width, picture.height, 1] : [0, 0, 0]
  })
  const hasChannels = reflection.uniforms.some(
    ({ name, size }) => name === 'iChannelResolution' && size === 4,
  )
  const given = [
    ...(hasChannels ? [['iChannelResolution', channelSizes]] : []),
    ...[...pictures].map(([name, picture]) => [
      name,
      createTexture({ ...picture, wrap: flags.wrap, context }),
    ]),
    ...(flags.uniform ?? []).map(([name, text]) => [name, parseValue(name, text)]),
  ]

  return (frame) => {
    const usual: [string[], unknown][] = [
      [clocks, time + frame / fps],
      [named('resolution', /^[iu]?vec2$/), size],
      [named('resolution', /^vec3$/), [...size, 1]],
      [named('frame', /^(?:u?int|float)$/), frame],
      [named('timedelta', /^float$/), 1 / fps],
      [named('framerate', /^float$/), fps],
      [frames > 1 ? named('progress', /^float$/) : [], (frame - start) / (frames - 1)],
    ]
    return Object.fromEntries([
      ...usual.flatMap(([names, value]) => names.map((name) => [name, value])),
      ...given,
    ])
  }
}
