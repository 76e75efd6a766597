import { SingleBar } from 'cli-progress'
import colors from 'picocolors'
import { createPool, type Pool } from 'unplugin-softshade/threads'
import type { Shader } from '../compiler/index.ts'
import { engineOf, type EngineFlags } from './engine.ts'
import { createEncoder, type Picture } from './images.ts'
import { outputOf, protectInputs, writeFrame, type OutputFlags } from './output.ts'
import { compileOrReport, counted, type BuildFlags } from './project.ts'
import { frameUniforms, type UniformFlags } from './uniforms.ts'
import { describeUnset } from './unset.ts'

export interface RenderFlags extends BuildFlags, EngineFlags, UniformFlags, OutputFlags {
  overwriteInput?: true
  threads?: number
  loopBudget?: number
}

type Deliver = (picture: Picture, frame: number) => Promise<void>

async function drawFrames(shader: Shader, pool: Pool, deliver: Deliver, flags: RenderFlags): Promise<void> {
  const { size, frames, start, loopBudget } = flags
  const uniformsAt = await frameUniforms(shader, pool.context, flags)
  for (const message of describeUnset(shader.reflection, uniformsAt(start)))
    console.error(`${colors.yellow('warning:')} ${message}`)
  const bar = new SingleBar({
    format: '{bar} {percentage}%  {eta_formatted} left',
    clearOnComplete: true,
    linewrap: true,
  })

  function draw(frame: number): Promise<Picture> {
    const onProgress = (done: number): void => bar.update(frame - start + done)
    return pool.render(shader, {
      width: size[0],
      height: size[1],
      uniforms: uniformsAt(frame),
      loopBudget,
      onProgress,
    })
  }

  bar.start(frames, 0)
  try {
    let picture: Picture | undefined = await draw(start)
    // Each frame is compressed and written while the next is drawn.
    for (let frame = start; picture; frame++) {
      ;[, picture] = await Promise.all([
        deliver(picture, frame),
        frame + 1 < start + frames ? draw(frame + 1) : undefined,
      ])
    }
  } finally {
    bar.stop()
  }
}

export async function renderFile(file: string, flags: RenderFlags): Promise<void> {
  const { frames, start, total, texture = [] } = flags
  if (total && start + frames > total)
    throw new Error(
      `frame ${start + frames - 1} is past the end: --total ${total} ends with frame ${total - 1}`,
    )
  const engine = engineOf(flags)
  const output = outputOf(file, flags)
  const build = await compileOrReport(file, flags)
  if (!build) return
  if (!flags.overwriteInput)
    protectInputs([file, ...build.dependencies.read, ...texture.map(([, path]) => path)], output, flags)
  const encode = output.format && (await createEncoder(output.format, flags.size, flags.quality))
  const deliver: Deliver = async (picture, frame) =>
    writeFrame(output, frame, encode ? await encode(picture) : picture.data)

  const wrap = build.compiled.host.name === 'shadertoy' ? 'repeat' : undefined
  const pool = await createPool({ threads: flags.threads, engine })
  try {
    await drawFrames(build.shader, pool, deliver, { wrap, ...flags })
  } finally {
    pool.dispose()
  }
  if (!output.pathOf) return
  const [first, last] = [start, start + frames - 1].map(output.pathOf)
  console.error(`Wrote ${frames > 1 ? `${counted(frames, 'frame')}, ${first} to ${last}` : first}`)
}
