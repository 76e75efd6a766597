// The uniforms of each frame: the flags, over what the usual names are taken to mean.
import type { Shader } from '../compiler/index.ts'
import { createTexture, type Context, type SamplingOptions } from 'unplugin-softshade/runtime'
import { readPicture, type Picture } from './images.ts'

const FILTERS = {
  mipmap: { minFilter: 'linear-mipmap-linear', magFilter: 'linear' },
  linear: { minFilter: 'linear', magFilter: 'linear' },
  nearest: { minFilter: 'nearest', magFilter: 'nearest' },
} satisfies Record<string, SamplingOptions>

export interface UniformFlags {
  size: [number, number]
  time?: number
  timeUniform?: string
  frames: number
  start: number
  total?: number
  fps: number
  uniform?: [string, string][]
  texture?: [string, string][]
  wrap?: SamplingOptions['wrap']
  filter: keyof typeof FILTERS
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

export async function frameUniforms(
  { name: file, reflection }: Shader,
  context: Context,
  flags: UniformFlags,
): Promise<(frame: number) => Uniforms> {
  const { size, time = 0, fps, frames, start, total = frames, timeUniform } = flags
  const named = (meaning: string, type: RegExp): string[] =>
    reflection.uniforms
      .filter((one) => meaningOf(one.name) === meaning && type.test(one.type) && !one.array)
      .map(({ name }) => name)
  const clocks = timeUniform ? [timeUniform] : named('time', /^float$/)
  if (flags.time !== undefined && !clocks.length) {
    throw new Error(`${file} has no uniform for --time; name one with --time-uniform`)
  }

  const progresses = total > 1 ? named('progress', /^float$/) : []
  const needsProgress = reflection.uniforms.some(
    ({ name, used }) => used && progresses.includes(name) && !flags.uniform?.some(([set]) => set === name),
  )
  if (needsProgress && start && !flags.total) {
    throw new Error('`progress` runs over the whole sequence, so with --start give its length as --total')
  }

  const pictures = new Map<string, Picture>()
  for (const [name, path] of flags.texture ?? []) pictures.set(name, await readPicture(path))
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
      createTexture({ ...picture, ...FILTERS[flags.filter], wrap: flags.wrap, context }),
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
      [progresses, frame / (total - 1)],
    ]
    return Object.fromEntries([
      ...usual.flatMap(([names, value]) => names.map((name) => [name, value])),
      ...given,
    ])
  }
}
