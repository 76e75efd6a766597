// The uniforms of each frame: the flags, over what the usual names are taken to mean.
import type { Shader } from '../compiler/index.ts'
import type { Texture } from 'unplugin-softshade/runtime'
import { hasPasses } from '../ir/passes.ts'

export interface UniformFlags {
  size: [number, number]
  time?: number
  timeUniform?: string
  frames: number
  start: number
  total?: number
  fps: number
  uniform?: [string, string][]
}

export type Uniforms = Record<string, unknown>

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
  shader: Shader,
  textures: Map<string, Texture>,
  flags: UniformFlags,
): (frame: number) => Uniforms {
  const { name: file, reflection } = shader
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
  if (needsProgress && (start || frames === Infinity) && !flags.total) {
    const cause = start ? '--start' : 'frames from standard input'
    throw new Error(`\`progress\` runs over the whole sequence, so with ${cause} give its length as --total`)
  }

  const channels = reflection.uniforms.find(({ name, array }) => name === 'iChannelResolution' && array)
  const channelSizes = Array.from({ length: channels?.size ?? 0 }, (_, channel) => {
    const texture = textures.get(`iChannel${channel}`)
    return texture ? [texture.width, texture.height, 1] : [0, 0, 0]
  })
  const given = [
    // Each pass has channels of its own, which the player knows.
    ...(channels && !hasPasses(shader) ? [['iChannelResolution', channelSizes]] : []),
    ...textures,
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
