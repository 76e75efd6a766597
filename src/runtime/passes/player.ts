// Plays a Shadertoy shader frame by frame, and keeps its buffers in between.
import type { Shader } from '../../ir/module.ts'
import { useContext, type Context } from '../core/context.ts'
import { checkOptions } from '../core/errors.ts'
import type { FloatPicture, Picture } from '../render/picture.ts'
import { render, type AnyRenderOptions, type Rendered, type Result } from '../render/render.ts'
import type { Attachment } from '../raster/target.ts'
import type { Texture } from '../texture/texture.ts'
import type { Pool, WorkOptions } from '../threads/pool.ts'
import { createTurns } from '../threads/turns.ts'
import type { InputValue } from './inputs.ts'
import { Schedule, type Draw, type FrameRequest } from './schedule.ts'

export interface PlayerOptions {
  width: number
  height: number
  /** Default 60. A frame's `iTime` is `time + frame / fps`. */
  fps?: number
  /** Default 0. */
  time?: number
  /** By an input's name, by `iChannel0`, or by `Buffer A.iChannel0`. */
  inputs?: Record<string, InputValue>
  loopBudget?: number
  context?: Context
}

export interface FrameOptions<Uniforms = Record<string, unknown>> {
  /** By default the next. The frames that it depends on are run first, from 0 if it lies behind. */
  frame?: number
  /** For each pass that declares them, such as `iMouse`. A function is also asked for the frames that are run first. */
  uniforms?: Partial<Uniforms> | ((frame: number) => Partial<Uniforms>)
  /** They stay for later frames. */
  inputs?: Record<string, InputValue>
  /** The `keyCode` of each key that is down. They stay down until other `keys` are given. */
  keys?: Iterable<number>
}

interface Playing<Uniforms, More, IsAsync> {
  /** Draws a frame. `type` and `into` are as for the runtime's `render`. */
  render: {
    (
      options?: FrameOptions<Uniforms> & More & { type?: 'bytes'; into?: Uint8Array | Uint8ClampedArray },
    ): Result<Picture, IsAsync>
    (
      options: FrameOptions<Uniforms> &
        More &
        ({ type: 'floats'; into?: Float32Array } | { into: Float32Array }),
    ): Result<FloatPicture, IsAsync>
    (options: FrameOptions<Uniforms> & More & { into: Attachment }): Result<Texture, IsAsync>
  }
  /** The number of the next frame. */
  readonly frame: number
  /** What a pass drew last. The texture is the player's, and holds that until the next frame. */
  buffer: (pass: string) => Texture
  dispose: () => void
}

/** What one pass is drawn with. */
export interface PassOptions extends Pick<PlayerOptions, 'width' | 'height' | 'loopBudget' | 'context'> {
  uniforms: Record<string, unknown>
}

export interface Player<Uniforms = Record<string, unknown>> extends Playing<Uniforms, unknown, false> {
  /** Runs all that comes before a pass in a frame, and gives what to `probe` that pass with. */
  stopAt: (pass: string, options?: FrameOptions<Uniforms>) => { shader: Shader; options: PassOptions }
}

/** Calls that overlap take turns, and read their options when their turn comes. */
export interface PoolPlayer<Uniforms = Record<string, unknown>> extends Playing<
  Uniforms,
  WorkOptions,
  true
> {}

type Request = FrameRequest & WorkOptions & Pick<AnyRenderOptions, 'into'> & { type?: string }
type Renderer<Value> = (shader: Shader, options: AnyRenderOptions & WorkOptions) => Value

const FRAME_OPTIONS = 'frame uniforms inputs keys'

/** Takes a shader of several passes, or a plain one for Shadertoy. */
export function createPlayer<Uniforms>(
  shader: Shader<Uniforms>,
  options: Omit<PlayerOptions, 'context'> & { pool: Pool },
): PoolPlayer<Uniforms>
export function createPlayer<Uniforms>(shader: Shader<Uniforms>, options: PlayerOptions): Player<Uniforms>
export function createPlayer(
  shader: Shader<unknown>,
  options: PlayerOptions & { pool?: Pool },
): Player | PoolPlayer {
  checkOptions(
    'createPlayer',
    options,
    `width height fps time inputs loopBudget ${options?.pool ? 'pool' : 'pool context'}`,
  )
  if (
    typeof shader === 'object' &&
    shader &&
    ('renderpass' in shader || 'Shader' in shader || Array.isArray(shader))
  )
    throw new TypeError(
      'This export is not compiled: import it with `?shadertoy`, or give it to `compilePasses`.',
    )
  const { width, height, fps = 60, time = 0, loopBudget, pool } = options
  if (!(Number.isFinite(fps) && fps > 0 && Number.isFinite(time)))
    throw new RangeError('`fps` must be a number above 0, and `time` a number.')
  const context = useContext(pool?.context ?? options.context)
  let schedule: Schedule | undefined = new Schedule(shader, { width, height, fps, time }, context)
  schedule.channels.supply(options.inputs)
  const inTurn = createTurns()

  function running(): Schedule {
    if (!schedule) throw new Error('The player is disposed.')
    return schedule
  }

  const drawHere = ({ shader: pass, options: own }: Draw, more?: object): Rendered =>
    (render as Renderer<Rendered>)(pass, { ...own, ...more, loopBudget, context })

  /** Makes the draws before the last, and gives that. */
  function runUpTo(request: FrameRequest, stop?: string): Draw {
    const draws = running().drawsFor(request, stop)
    for (let step = draws.next(); ; step = draws.next()) {
      if (step.done) return step.value
      drawHere(step.value)
    }
  }

  function renderHere(request: Request = {}): Rendered {
    checkOptions('render', request, `${FRAME_OPTIONS} type into`)
    return drawHere(runUpTo(request), { type: request.type, into: request.into })
  }

  async function renderOnPool(request: Request = {}): Promise<Rendered> {
    checkOptions('render', request, `${FRAME_OPTIONS} type into signal onProgress`)
    const { type, into, signal, onProgress } = request
    const draw = ({ shader: pass, options: own }: Draw, more?: object): Promise<Rendered> =>
      (pool!.render as Renderer<Promise<Rendered>>)(pass, { ...own, ...more, loopBudget, signal })
    return inTurn(signal, async () => {
      const draws = running().drawsFor(request)
      for (let step = draws.next(); ; step = draws.next()) {
        const { done } = step.value
        if (step.done)
          return draw(step.value, {
            type,
            into,
            onProgress: (part: number) => onProgress?.(done + part * (1 - done)),
          })
        onProgress?.(done)
        await draw(step.value)
        running()
      }
    })
  }

  function stopAt(pass: string, request: FrameRequest = {}): object {
    checkOptions('stopAt', request, FRAME_OPTIONS)
    const draw = runUpTo(request, pass)
    return { shader: draw.shader, options: { ...draw.options, loopBudget, context } }
  }

  return {
    ...(pool ? { render: renderOnPool } : { render: renderHere, stopAt }),
    get frame() {
      return running().next
    },
    buffer: (pass: string) => running().textureOf(pass),
    dispose() {
      schedule?.channels.dispose()
      schedule = undefined
    },
  } as Player | PoolPlayer
}
