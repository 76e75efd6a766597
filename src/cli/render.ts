import { SingleBar } from 'cli-progress'
import { createPlayer } from 'unplugin-softshade/passes'
import { createPool, type Pool } from 'unplugin-softshade/threads'
import { hasPasses } from '../ir/passes.ts'
import type { Picture } from '../plugin/images.ts'
import { engineOf, type EngineFlags } from './engine.ts'
import { createEncoder } from './images.ts'
import { outputOf, protectInputs, writeFrame, type OutputFlags } from './output.ts'
import { compileOrReport, counted, type BuildFlags } from './project.ts'
import { filesOf, Scene, type SceneFlags } from './scene.ts'
import { closeInput, pipedName } from './textures.ts'

export interface RenderFlags extends BuildFlags, EngineFlags, SceneFlags, OutputFlags {
  overwriteInput?: true
  threads?: number
}

/** As the command line gives them, where `--frames` has no one default. */
export type GivenFlags<Flags> = Omit<Flags, 'frames'> & { frames?: number }

type Draw = (frame: number, onProgress: (done: number) => void) => Promise<Picture>
type Deliver = (picture: Picture, frame: number) => Promise<void>

function drawerOf(
  scene: Scene,
  pool: Pool,
  { size: [width, height], loopBudget, floats }: RenderFlags,
): Draw {
  const player = hasPasses(scene.shader) && createPlayer(scene.shader, { ...scene.playerOptions, pool })
  /** One is written out while the other is drawn. Fresh ones would cost more than a light shader does. */
  const arrays: Picture['data'][] = []
  // Floats are only ever written out as they are, so they can pass for bytes here.
  const type = (floats ? 'floats' : 'bytes') as 'bytes'
  return async (frame, onProgress) => {
    const output = { type, into: arrays[frame % 2], onProgress }
    const picture = await (player
      ? player.render({ ...scene.frameOptions(frame), ...output })
      : pool.render(scene.shader, {
          width,
          height,
          uniforms: scene.uniformsAt(frame),
          loopBudget,
          ...output,
        }))
    arrays[frame % 2] = picture.data
    return picture
  }
}

function checkWithinTotal(frame: number, { total }: RenderFlags): void {
  if (total && frame >= total)
    throw new Error(`frame ${frame} is past the end: --total ${total} ends with frame ${total - 1}`)
}

/** Gives how many frames there were. */
async function drawFrames(scene: Scene, draw: Draw, deliver: Deliver, flags: RenderFlags): Promise<number> {
  const { frames, start } = flags
  const format =
    frames < Infinity ? '{bar} {percentage}%  {eta_formatted} left' : '{duration_formatted}  frame {frame}'
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true })

  async function drawIfAny(count: number): Promise<Picture | undefined> {
    if (count >= frames) return undefined
    if (count && !(await scene.advance())) {
      if (frames < Infinity)
        throw new Error(`standard input ends after ${counted(count, 'frame')}, and --frames is ${frames}`)
      return undefined
    }
    checkWithinTotal(start + count, flags)
    return draw(start + count, (done) => bar.update(count + done, { frame: start + count }))
  }

  bar.start(frames, 0, { frame: start })
  try {
    let count = 0
    // Each frame is compressed and written while the next is drawn. If that fails, this one is still finished.
    for (let picture = await drawIfAny(0); picture; count++) {
      const next = drawIfAny(count + 1)
      next.catch(() => {})
      await deliver(picture, start + count)
      picture = await next
    }
    return count
  } finally {
    bar.stop()
  }
}

export async function renderFile(file: string, given: GivenFlags<RenderFlags>): Promise<void> {
  const flags = { ...given, frames: given.frames ?? (pipedName(given) ? Infinity : 1) }
  const { frames, start, overwriteInput } = flags
  const isEndless = frames === Infinity
  checkWithinTotal(start + (isEndless ? 0 : frames - 1), flags)
  const engine = engineOf(flags)
  const output = outputOf(file, flags)
  // The workers start meanwhile. They keep no process alive, so an early end need not dispose them.
  const starting = createPool({ threads: flags.threads, engine })
  starting.catch(() => {})
  const build = await compileOrReport(file, flags)
  if (!build) return
  const inputs = overwriteInput ? [] : [file, ...filesOf(build, flags)]
  if (!isEndless) protectInputs(inputs, output, flags)
  const encode = output.format && (await createEncoder(output.format, flags.size, flags.quality))
  const deliver: Deliver = async (picture, frame) => {
    if (isEndless) protectInputs(inputs, output, { start: frame, frames: 1 })
    await writeFrame(output, frame, encode ? await encode(picture) : picture.data)
  }

  const pool = await starting
  let count: number
  try {
    const scene = await Scene.open(build, pool.context, flags)
    count = await drawFrames(scene, drawerOf(scene, pool, flags), deliver, flags)
  } finally {
    pool.dispose()
    closeInput(flags)
  }
  if (!output.pathOf) return
  const [first, last] = [start, start + count - 1].map(output.pathOf)
  console.error(`Wrote ${count > 1 ? `${counted(count, 'frame')}, ${first} to ${last}` : first}`)
}
