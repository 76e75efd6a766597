import { once } from 'node:events'
import { basename } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { SingleBar } from 'cli-progress'
import { writeWhole } from '../plugin/output/write.ts'
import { render } from '../runtime/index.ts'
import { encodePng, type Picture } from './images.ts'
import { buildOrReport, counted, openProject, type BuildFlags } from './project.ts'
import { frameUniforms, type UniformFlags } from './uniforms.ts'

interface RenderFlags extends BuildFlags, UniformFlags {
  output?: string
  raw?: true
  threads?: number
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
const FRAME_NUMBER = /%(\d*)d/

/** Holds a signal back until the file is in place, so that not even a temporary one is left. */
async function save(path: string, bytes: Picture['data']): Promise<void> {
  let caught: NodeJS.Signals | undefined
  const hold = (signal: NodeJS.Signals): void => void (caught = signal)
  for (const signal of SIGNALS) process.on(signal, hold)
  try {
    writeWhole(path, bytes)
  } finally {
    // Signals are delivered between two turns of the event loop.
    await setImmediate()
    await setImmediate()
    for (const signal of SIGNALS) process.off(signal, hold)
    if (caught) process.kill(process.pid, caught)
  }
}

async function pipe(bytes: Picture['data']): Promise<void> {
  if (!process.stdout.write(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)))
    await once(process.stdout, 'drain')
}

/** '-', or a file's name, which has a place for the number if there are several frames. */
function targetOf(file: string, { output, raw, frames }: RenderFlags): string {
  const target = output ?? (raw ? '-' : basename(file).replace(/(?:\.\w+)?(?:\.glsl)?$/, '.png'))
  if (target === '-') {
    if (process.stdout.isTTY)
      throw new Error('standard output is a terminal; pipe it to a program, such as ffmpeg')
    return target
  }
  if (raw) throw new Error('--raw writes to standard output, so it takes no --output')
  if (!/\.png$/i.test(target))
    throw new Error(`--output must end in .png, or be -; for video, pipe --raw to ffmpeg`)
  return frames > 1 && !FRAME_NUMBER.test(target) ? target.replace(/\.png$/i, '-%04d$&') : target
}

export async function renderFile(file: string, flags: RenderFlags): Promise<void> {
  const target = targetOf(file, flags)
  const build = await buildOrReport(file, await openProject(flags))
  if (!build) return
  const { shader } = build
  if (!shader) throw new Error(`${file} is not GLSL`)
  const uniformsAt = frameUniforms(shader, {
    wrap: build.compiled?.host.name === 'shadertoy' ? 'repeat' : undefined,
    ...flags,
  })
  const {
    size: [width, height],
    frames,
    start,
  } = flags

  const pathOf = (frame: number): string =>
    target.replace(FRAME_NUMBER, (_, digits) => String(frame).padStart(Number(digits), '0'))
  async function deliver(picture: Picture, frame: number): Promise<void> {
    const bytes = flags.raw ? picture.data : await encodePng(picture)
    await (target === '-' ? pipe(bytes) : save(pathOf(frame), bytes))
  }

  const bar = new SingleBar({ format: '{bar} {percentage}%  {eta_formatted} left', clearOnComplete: true })
  bar.start(frames, 0)
  try {
    for (let frame = start; frame < start + frames; frame++) {
      await deliver(render(shader, { width, height, uniforms: uniformsAt(frame) }), frame)
      bar.increment()
    }
  } finally {
    bar.stop()
  }
  if (target !== '-')
    console.error(`Wrote ${frames > 1 ? `${counted(frames, 'frame')} as ${target}` : pathOf(start)}`)
}
