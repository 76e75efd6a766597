// What ties a context to its canvas, and lasts when the context is lost.
import { LostError } from '../../runtime/core/contents.ts'
import { readPixels } from '../../runtime/texture/read.ts'
import type { Extension } from '../api/extensions.ts'
import { GL } from '../constants.ts'
import { textureOf } from '../objects/planes.ts'
import { State } from '../state.ts'
import { runtimeFor, type WebGLOptions } from './runtime.ts'

/** What a context needs of its canvas. */
export interface CanvasLike {
  width: number
  height: number
  dispatchEvent: (event: Event) => boolean
}

/** RGBA bytes, top row first. */
export interface Picture {
  width: number
  height: number
  data: Uint8ClampedArray<ArrayBuffer>
}

type Attributes = Required<WebGLContextAttributes>

function attributesOf(given: WebGLContextAttributes | null | undefined): Attributes {
  const flag = (name: keyof Attributes, byDefault: boolean): boolean =>
    given?.[name] === undefined ? byDefault : !!given[name]
  return {
    alpha: flag('alpha', true),
    antialias: flag('antialias', true),
    depth: flag('depth', true),
    desynchronized: false,
    failIfMajorPerformanceCaveat: flag('failIfMajorPerformanceCaveat', false),
    powerPreference: given?.powerPreference ?? 'default',
    premultipliedAlpha: flag('premultipliedAlpha', true),
    preserveDrawingBuffer: flag('preserveDrawingBuffer', false),
    stencil: flag('stencil', false),
    xrCompatible: false,
  }
}

/** By canvas. */
const drawables = new WeakMap<object, Drawable>()

export const drawableOf = (canvas: unknown): Drawable | undefined => drawables.get(canvas as object)

export class Drawable {
  readonly canvas: CanvasLike
  readonly version: 1 | 2
  readonly attributes: Attributes
  gl: State
  /** What `getContext` gave. */
  context: object | undefined
  unpackColorSpace: PredefinedColorSpace = 'srgb'
  /** Those that it offers besides the usual ones. */
  extensions: Record<string, Extension> = {}
  /** Is called whenever the drawing buffer changes. */
  changed = (): void => {}
  /** Why the context is lost, if it is. */
  lossReason = ''
  readonly lossExtension = {
    loseContext: (): void => this.#loseOnRequest(),
    restoreContext: (): void => this.#restore(),
  }
  readonly #options: WebGLOptions
  #mayRestore = false
  /** The serial of the last pass that it watched. */
  #watched = 0

  constructor(
    canvas: CanvasLike,
    version: 1 | 2,
    attributes: WebGLContextAttributes | null | undefined,
    options: WebGLOptions,
  ) {
    this.canvas = canvas
    this.version = version
    this.attributes = attributesOf(attributes)
    this.#options = options
    this.gl = new State(this, runtimeFor(options))
    drawables.set(canvas, this)
  }

  size(): number[] {
    return this.gl.isLost ? [0, 0] : this.gl.drawingBuffer.size()
  }

  /** With straight alpha, or else as it is stored. It is blank if the context is lost. */
  readPicture(into?: Picture, isStraight = true): Picture {
    const divides = isStraight && this.attributes.alpha && this.attributes.premultipliedAlpha
    const alpha = divides ? 'unpremultiply' : 'plain'
    const { drawingBuffer } = this.gl
    const [width, height] = drawingBuffer.size()
    const data =
      into?.data.length === width * height * 4 ? into.data : new Uint8ClampedArray(width * height * 4)
    try {
      if (!this.gl.isLost)
        readPixels(textureOf(drawingBuffer.colors()), { rows: 'top-first', alpha, into: data })
    } catch (error) {
      this.fail(error)
    }
    return { width, height, data: this.gl.isLost ? data.fill(0) : data }
  }

  /** Ends each draw. Its tiles run later, so this sees to it that a failure of theirs is noticed. */
  watchPass(): void {
    const { gl } = this
    const work = gl.runtime.pass?.work
    if (!work) return
    if (this.#watched !== work.serial)
      work.onEnd(() => work.failure && this.gl === gl && this.fail(work.failure.cause))
    this.#watched = work.serial
    // With threads too, vertices are shaded before their buffers can change.
    gl.runtime.queue?.clearWayFor(work)
  }

  /** Loses the context, for work that could not be done. */
  fail(cause: unknown): void {
    if (this.gl.isLost) return
    const { message } = (cause instanceof LostError ? cause.cause : cause) as Error
    // WebGL has no way to raise the budget for loops, which the runtime's message advises.
    // The call that came upon the failure may still record work for the drawing buffer, so that must outlast it.
    this.lose(message.replace(/ If it only needs.*/, ''), queueMicrotask)
    console.warn(`WebGL: the context is lost: ${this.lossReason}`)
  }

  /** `when` runs the action that frees the drawing buffer. */
  lose(reason: string, when = (action: () => void): void => action()): void {
    const old = this.gl
    old.isLost = true
    when(() => old.drawingBuffer.release())
    if (old.runtime.pass?.work.isOver) old.runtime.pass = undefined
    // An empty state takes its place, so that its memory can be collected.
    this.gl = new State(this, runtimeFor({ engine: 'interpreter' }))
    this.gl.isLost = true
    this.gl.errors.add(GL.CONTEXT_LOST_WEBGL)
    this.lossReason = reason
    this.#mayRestore = false
    this.changed()
    setTimeout(() => (this.#mayRestore = !this.#dispatch('webglcontextlost', reason)))
  }

  #loseOnRequest(): void {
    if (this.gl.isLost) this.gl.report(GL.INVALID_OPERATION, 'loseContext: the context is lost already')
    else this.lose('`loseContext` was called.')
  }

  #restore(): void {
    if (!this.gl.isLost)
      return this.gl.report(GL.INVALID_OPERATION, 'restoreContext: the context is not lost')
    if (!this.#mayRestore)
      return this.gl.report(
        GL.INVALID_OPERATION,
        'restoreContext: no listener has prevented the default of the loss',
      )
    setTimeout(() => {
      if (!this.gl.isLost) return
      this.gl = new State(this, runtimeFor(this.#options))
      this.lossReason = ''
      this.#watched = 0
      this.#dispatch('webglcontextrestored', '')
    })
  }

  #dispatch(type: string, statusMessage: string): boolean {
    const init = { cancelable: true, statusMessage }
    return this.canvas.dispatchEvent(
      typeof WebGLContextEvent === 'undefined'
        ? Object.assign(new Event(type, init), { statusMessage })
        : new WebGLContextEvent(type, init),
    )
  }
}
