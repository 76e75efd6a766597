import colors from 'picocolors'
import { formatPicture, formatProbe, probe, probePicture } from 'unplugin-softshade/probe'
import { createContext } from 'unplugin-softshade/runtime'
import { toJsonNumber } from '../ir/module.ts'
import { withProbe } from '../plugin/probe.ts'
import { engineOf } from './engine.ts'
import { compileOrReport } from './project.ts'
import type { RenderFlags } from './render.ts'
import { frameUniforms } from './uniforms.ts'
import { describeUnset } from './unset.ts'

interface ProbeFlags extends RenderFlags {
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
  const shader = withProbe(build)
  const wrap = build.compiled.host.name === 'shadertoy' ? 'repeat' : undefined
  const uniforms = (await frameUniforms(shader, context, { wrap, ...flags }))(start)
  for (const message of describeUnset(shader.reflection, uniforms))
    console.error(`${colors.yellow('warning:')} ${message}`)

  const options = { width, height, uniforms, loopBudget, context }
  if (pixel) {
    const probed = probe(shader, { ...options, pixel, rounds })
    console.log(json ? toJson(probed) : formatProbe(probed, { depth }))
  } else {
    const probed = probePicture(shader, options)
    console.log(json ? toJson(probed) : formatPicture(probed))
  }
}
