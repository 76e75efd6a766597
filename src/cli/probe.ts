import { createPlayer, type PassOptions } from 'unplugin-softshade/passes'
import { formatPicture, formatProbe, probe, probePicture } from 'unplugin-softshade/probe'
import { createContext } from 'unplugin-softshade/runtime'
import { toJsonNumber } from '../ir/module.ts'
import { hasPasses } from '../ir/passes.ts'
import { withProbe } from '../plugin/probe.ts'
import { engineOf } from './engine.ts'
import { compileOrReport, passOf } from './project.ts'
import type { GivenFlags, RenderFlags } from './render.ts'
import { Scene } from './scene.ts'
import { closeInput } from './textures.ts'

interface ProbeFlags extends GivenFlags<RenderFlags> {
  pass?: string
  pixel?: [number, number]
  rounds?: number
  depth?: number
  json?: true
}

/** JSON would make `null` of the very numbers that are looked for. */
const toJson = (report: object): string =>
  JSON.stringify(report, (_, value) => (typeof value === 'number' ? toJsonNumber(value) : value), 2)

export async function probeFile(file: string, flags: ProbeFlags): Promise<void> {
  const { size, start, pixel, rounds, depth, loopBudget, json } = flags
  const [width, height] = size
  if (pixel && (pixel[0] >= width || pixel[1] >= height))
    throw new Error(`--pixel ${pixel} is outside the picture, whose last is ${width - 1},${height - 1}`)
  const context = createContext({ engine: engineOf(flags) })
  const build = await compileOrReport(file, flags)
  if (!build) return
  const pass = passOf(build, flags.pass)
  const shader = withProbe(pass)
  let options: PassOptions
  try {
    const scene = await Scene.open(build, context, { ...flags, frames: flags.frames ?? 1 })
    options = hasPasses(scene.shader)
      ? createPlayer(scene.shader, { ...scene.playerOptions, context }).stopAt(
          pass.name,
          scene.frameOptions(start),
        ).options
      : { width, height, uniforms: scene.uniformsAt(start), loopBudget, context }
  } finally {
    closeInput(flags)
  }
  if (pixel) {
    const probed = probe(shader, { ...options, pixel, rounds })
    console.log(json ? toJson(probed) : formatProbe(probed, { depth }))
  } else {
    const probed = probePicture(shader, options)
    console.log(json ? toJson(probed) : formatPicture(probed))
  }
}
