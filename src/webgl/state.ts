// All that a context holds, from its creation until it is lost. A restored context gets a new one.
import type { ContextState } from '../runtime/core/context.ts'
import type { Drawable } from './canvas/drawable.ts'
import { GL } from './constants.ts'
import { FixedFunction } from './draw/fixed-function.ts'
import { invalidOperation, invalidValue } from './errors.ts'
import { LIMITS } from './limits.ts'
import type { Buffer, BufferRange } from './objects/buffer.ts'
import { DrawingBuffer } from './objects/drawing-buffer.ts'
import type { Framebuffer } from './objects/framebuffer.ts'
import type { GLObject } from './objects/object.ts'
import type { Program } from './objects/program.ts'
import type { Query } from './objects/query.ts'
import type { Renderbuffer } from './objects/renderbuffer.ts'
import type { Sampler } from './objects/sampler.ts'
import type { Texture } from './objects/texture.ts'
import { TransformFeedback } from './objects/transform-feedback.ts'
import { VertexArray } from './objects/vertex-array.ts'
import { Packing } from './pixels/packing.ts'

export interface TextureUnit {
  /** By target. */
  textures: Map<number, Texture>
  sampler: Sampler | null
}

/** What an attribute is while its array is disabled. */
export type CurrentValue = Float32Array | Int32Array | Uint32Array

/** Like a browser, it stops explaining errors after this many. */
const MAX_WARNINGS = 32

export class State {
  readonly drawable: Drawable
  readonly isWebGL2: boolean
  readonly runtime: ContextState
  isLost = false
  readonly errors = new Set<number>()
  #warnings = 0
  /** Those that are enabled, by name. */
  readonly extensions = new Map<string, object>()
  /** Changes whenever a texture or a framebuffer may have become complete or incomplete, or an image has moved. */
  revision = 0

  readonly fixed = new FixedFunction()
  viewport: number[]
  scissor: number[]
  depthRange: [number, number] = [0, 1]
  clearColor = [0, 0, 0, 0]
  clearDepth = 1
  clearStencil = 0
  lineWidth = 1
  readonly hints = new Map(
    [GL.GENERATE_MIPMAP_HINT, GL.FRAGMENT_SHADER_DERIVATIVE_HINT].map((hint) => [hint, GL.DONT_CARE]),
  )

  readonly pack = new Packing()
  readonly unpack = new Packing()
  flipsY = false
  premultiplies = false
  colorConversion = GL.BROWSER_DEFAULT_WEBGL

  /** By target, but for the indices, which belong to the vertex array. */
  readonly buffers = new Map<number, Buffer>()
  readonly uniformBuffers: (BufferRange | undefined)[] = []
  readonly defaultVertexArray: VertexArray
  vertexArray: VertexArray
  readonly currentValues: CurrentValue[] = Array.from({ length: LIMITS.attributes }, () =>
    Float32Array.of(0, 0, 0, 1),
  )
  readonly defaultFeedback: TransformFeedback
  feedback: TransformFeedback
  /** The active ones, by target. */
  readonly queries = new Map<number, Query>()
  program: Program | null = null
  readonly units: TextureUnit[] = Array.from({ length: LIMITS.textureUnits }, () => ({
    textures: new Map(),
    sampler: null,
  }))
  activeUnit = 0
  readonly drawingBuffer: DrawingBuffer
  drawFramebuffer: Framebuffer | null = null
  readFramebuffer: Framebuffer | null = null
  renderbuffer: Renderbuffer | null = null

  constructor(drawable: Drawable, runtime: ContextState) {
    this.drawable = drawable
    this.isWebGL2 = drawable.version === 2
    this.runtime = runtime
    this.vertexArray = this.defaultVertexArray = new VertexArray(this)
    this.feedback = this.defaultFeedback = new TransformFeedback(this)
    this.drawingBuffer = new DrawingBuffer(this)
    this.viewport = [0, 0, ...this.drawingBuffer.size()]
    this.scissor = [...this.viewport]
  }

  hasExtension(name: string): boolean {
    return this.extensions.has(name)
  }

  /** For what is an extension of WebGL 1, and a part of WebGL 2. */
  hasPromoted(name: string): boolean {
    return this.isWebGL2 || this.extensions.has(name)
  }

  /** Refuses an object of another context, or of this one before it was lost. */
  checkOwn(object: GLObject): void {
    if (object.gl !== this) invalidOperation('the object does not belong to this context')
  }

  /** Also refuses one that is deleted. */
  checkUsable(object: GLObject | null): void {
    if (!object) return
    this.checkOwn(object)
    if (object.isDeleted) invalidOperation('the object is deleted')
  }

  /** For a program or a shader, which can be asked about for as long as it is in use. */
  checkPresent(object: GLObject): void {
    this.checkOwn(object)
    if (object.isGone) invalidValue('the object is deleted')
  }

  /** The pixels that the scissor test lets through, as left, bottom, right and top. */
  scissorBounds(width: number, height: number): number[] {
    if (!this.fixed.isEnabled(GL.SCISSOR_TEST)) return [0, 0, width, height]
    const [x, y, across, up] = this.scissor
    return [Math.max(x, 0), Math.max(y, 0), Math.min(x + across, width), Math.min(y + up, height)]
  }

  /** Runs the draws that are recorded. */
  flush(): void {
    this.runtime.pass?.end()
  }

  report(code: number, message: string): void {
    this.errors.add(code)
    if (++this.#warnings > MAX_WARNINGS) return
    const name = Object.entries(GL).find(([, value]) => value === code)![0]
    const last = this.#warnings === MAX_WARNINGS ? ' (no more errors of this context will be shown)' : ''
    console.warn(`WebGL: ${name}: ${message}${last}`)
  }
}
