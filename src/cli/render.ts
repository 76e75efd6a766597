import { once } from 'node:events'
import { realpathSync } from 'node:fs'
import { basename } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { SingleBar } from 'cli-progress'
import colors from 'picocolors'
import { createPool, type Pool } from 'unplugin-softshade/threads'
import type { Shader } from '../compiler/index.ts'
import { writeWhole } from '../plugin/output/write.ts'
import { isFile } from '../plugin/text/files.ts'
import { encodePng, type Picture } from './images.ts'
import { compileOrReport, counted, type BuildFlags } from './project.ts'
import { frameUniforms, type UniformFlags } from './uniforms.ts'

interface RenderFlags extends BuildFlags, UniformFlags {
  output?: string
  raw?: true
  threads?: number
  loopBudget?: number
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

function numbered(target: string, frame: number): string {
  return target.replace(FRAME_NUMBER, (_, digits) => String(frame).padStart(Number(digits), '0'))
}

/** `blur.frag --texture image=blur.png` must not lose the photo to the default name. */
function protectTextures(path: string, { output, texture = [] }: RenderFlags): void {
  const isSame = (other: string): boolean =>
    isFile(other) && realpathSync.native(other) === realpathSync.native(path)
  if (!output && isFile(path) && texture.some(([, other]) => isSame(other))) {
    throw new Error(`the picture would replace the texture ${path}; name another file with --output`)
  }
}

function warnOfEmptySamplers({ reflection }: Shader, { texture = [] }: RenderFlags): void {
  for (const { name, type, used, array } of reflection.uniforms) {
    if (type !== 'sampler2D' || !used || array || texture.some(([given]) => given === name)) continue
    console.error(`${colors.yellow('warning:')} \`${name}\` reads as black; give it --texture ${name}=FILE`)
  }
}

async function drawFrames(shader: Shader, pool: Pool, target: string, flags: RenderFlags): Promise<void> {
  const { size, frames, start, loopBudget } = flags
  const uniformsAt = frameUniforms(shader, pool.context, flags)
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

  async function deliver(picture: Picture, frame: number): Promise<void> {
    const bytes = flags.raw ? picture.data : await encodePng(picture)
    await (target === '-' ? pipe(bytes) : save(numbered(target, frame), bytes))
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
  const target = targetOf(file, flags)
  protectTextures(numbered(target, flags.start), flags)
  const build = await compileOrReport(file, flags)
  if (!build) return
  warnOfEmptySamplers(build.shader, flags)
  const wrap = build.compiled.host.name === 'shadertoy' ? 'repeat' : undefined
  const pool = await createPool({ threads: flags.threads })
  try {
    await drawFrames(build.shader, pool, target, { wrap, ...flags })
  } catch (cause) {
    throw new Error((cause as Error).message.replace('`loopBudget`', '--loop-budget'), { cause })
  } finally {
    pool.dispose()
  }
  if (target === '-') return
  const { frames, start } = flags
  console.error(`Wrote ${frames > 1 ? `${counted(frames, 'frame')} as ${target}` : numbered(target, start)}`)
}
