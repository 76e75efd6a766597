// Turns "draw this frame" into a list of `render` calls. It makes none itself, so that a pool can as well as this thread.
import type { Shader } from '../../ir/module.ts'
import { FACE_UNIFORM, hasPasses, type Pass } from '../../ir/passes.ts'
import { layoutOf } from '../../kernels/shader/layout.ts'
import { surveyOf } from '../../kernels/shader/survey.ts'
import { MAX_SIDE } from '../../kernels/texture/levels.ts'
import type { Context } from '../core/context.ts'
import { checkChoice, checkInteger } from '../core/errors.ts'
import type { AnyRenderOptions } from '../render/render.ts'
import type { Texture } from '../texture/texture.ts'
import { Channels } from './channels.ts'
import type { InputValue } from './inputs.ts'
import { rootOf, uniformNamesOf, uniformsOf, type Moment, type Values } from './uniforms.ts'

export interface Timing {
  width: number
  height: number
  fps: number
  /** That of frame 0. */
  time: number
}

export interface FrameRequest {
  frame?: number
  uniforms?: Values | ((frame: number) => Values)
  inputs?: Record<string, InputValue>
  keys?: Iterable<number>
}

export interface Draw {
  shader: Shader
  options: AnyRenderOptions
  /** How much of the request is done before it, from 0 to 1. */
  done: number
}

/** For each face of a cube: the directions in which a texel's column and row grow, and that of the face's middle. */
const FACES = [
  [
    [0, 0, -1],
    [0, -1, 0],
    [1, 0, 0],
  ],
  [
    [0, 0, 1],
    [0, -1, 0],
    [-1, 0, 0],
  ],
  [
    [1, 0, 0],
    [0, 0, 1],
    [0, 1, 0],
  ],
  [
    [1, 0, 0],
    [0, 0, -1],
    [0, -1, 0],
  ],
  [
    [1, 0, 0],
    [0, -1, 0],
    [0, 0, 1],
  ],
  [
    [-1, 0, 0],
    [0, -1, 0],
    [0, 0, -1],
  ],
]

function faceMatrix([across, up, middle]: number[][], side: number): number[] {
  const corner = middle.map((part, axis) => part - across[axis] - up[axis])
  return [...[...across, ...up].map((part) => (2 * part) / side), ...corner]
}

/** Whether a frame depends on those before: through a buffer that is read before it is drawn, or one that keeps texels. */
function hasMemory(passes: Pass[]): boolean {
  return passes.some(
    ({ shader, channels }, at) =>
      channels.some(({ pass }) => passes.findIndex(({ name }) => name === pass) >= at) ||
      (at < passes.length - 1 && surveyOf(layoutOf(shader, 'fragment')).discards),
  )
}

export class Schedule {
  /** The frame after the last that was drawn. */
  next = 0
  readonly channels: Channels
  private readonly timing: Timing
  private readonly hasMemory: boolean
  /** By pass, what it last drew from. */
  private readonly signatures = new Map<Pass, string | undefined>()
  /** A frame was begun and not ended, so the buffers are of no one frame. */
  private isTorn = false

  constructor(shader: Shader<unknown>, timing: Timing, context: Context) {
    const { passes, inputs } =
      typeof shader === 'object' && shader && hasPasses(shader)
        ? shader
        : { passes: [{ name: 'Image', shader: shader as Shader, channels: [] }], inputs: [] }
    for (const pass of passes) layoutOf(pass.shader, 'fragment')
    for (const side of ['width', 'height'] as const) checkInteger(side, timing[side], 1, MAX_SIDE)
    this.channels = new Channels(passes, inputs, timing, context)
    this.timing = timing
    this.hasMemory = hasMemory(passes)
  }

  /**
   * Gives the draws that come before the picture's, each of which must be made before the next is asked for. Returns
   * the picture's. With `stop` it returns that pass's in its place, and leaves the frame unfinished.
   */
  *drawsFor(request: FrameRequest, stop?: string): Generator<Draw, Draw> {
    const { channels } = this
    const { passes } = channels
    const frame = checkInteger('frame', request.frame ?? this.next, 0, 2 ** 31 - 1)
    const last = stop === undefined ? passes.length - 1 : this.indexOf(stop)
    const moment = this.momentAt(frame, request)
    channels.supply(request.inputs)
    channels.checkSupplied()

    if (this.isTorn || (this.hasMemory && frame < this.next)) this.rewind()
    const first = this.hasMemory ? this.next : frame
    const doneAt = (at: number): number => (at - first) / (frame + 1 - first)
    this.isTorn = true
    this.next = frame
    for (let earlier = first; earlier < frame; earlier++) {
      channels.press(undefined)
      const then = this.momentAt(earlier, request)
      for (const pass of passes.slice(0, -1)) yield* this.drawsOf(pass, then, doneAt(earlier))
    }
    channels.press(request.keys)
    for (const pass of passes.slice(0, last)) yield* this.drawsOf(pass, moment, doneAt(frame))
    const { uniforms } = uniformsOf(passes[last], moment, channels)
    if (last === passes.length - 1) [this.isTorn, this.next] = [false, frame + 1]
    const { shader, name, isCube } = passes[last]
    const { width, height } = isCube ? this.textureOf(name) : this.timing
    if (isCube) uniforms[FACE_UNIFORM] = faceMatrix(FACES[0], width)
    return { shader, options: { width, height, uniforms }, done: doneAt(frame) }
  }

  textureOf(name: string): Texture {
    const buffers = this.channels.passes.slice(0, -1)
    checkChoice(
      'buffer',
      name,
      buffers.map((pass) => pass.name),
    )
    return this.channels.bufferOf(name, buffers[this.indexOf(name)].isCube).texture
  }

  private indexOf(name: string): number {
    const names = this.channels.passes.map((pass) => pass.name)
    return names.indexOf(checkChoice('pass', name, names))
  }

  private rewind(): void {
    this.channels.rewind()
    this.signatures.clear()
    this.next = 0
  }

  private momentAt(frame: number, request: FrameRequest): Moment {
    const { fps, time } = this.timing
    const uniforms =
      (typeof request.uniforms === 'function' ? request.uniforms(frame) : request.uniforms) ?? {}
    const known = [...new Set(this.channels.passes.flatMap(uniformNamesOf))]
    for (const name of Object.keys(uniforms)) checkChoice('uniform', rootOf(name), known)
    return { frame, time: time + frame / fps, fps, uniforms }
  }

  /** Gives none if the pass would draw what its buffer holds already, as one that makes a table of noise would. */
  private *drawsOf(pass: Pass, moment: Moment, done: number): Generator<Draw> {
    const { shader, name, isCube } = pass
    const { uniforms, textures, signature } = uniformsOf(pass, moment, this.channels)
    if (signature && signature === this.signatures.get(pass)) return
    this.signatures.set(pass, signature)
    const texture = this.channels.bufferOf(name, isCube).advance(textures)
    if (!isCube) return yield { shader, options: { into: texture, uniforms }, done }
    for (const [layer, face] of FACES.entries()) {
      const facing = { ...uniforms, [FACE_UNIFORM]: faceMatrix(face, texture.width) }
      yield { shader, options: { into: { texture, layer }, uniforms: facing }, done }
    }
  }
}
