// A canvas that needs no DOM, and headless-gl's way to get a context.
import { checkInteger } from '../../runtime/core/errors.ts'
import { LIMITS } from '../limits.ts'
import { dataUrlOf } from './data-url.ts'
import { drawableOf, type Picture } from './drawable.ts'
import { getContext, versionOf } from './get-context.ts'
import { checkWebGLOptions, type WebGLOptions } from './runtime.ts'

/** It has as much of a canvas element as WebGL libraries use. */
class HeadlessCanvas extends EventTarget {
  readonly style = {}
  readonly #size: number[]
  readonly #options: WebGLOptions
  readonly #attributes = new Map<string, string>()

  constructor(width: number, height: number, options: WebGLOptions) {
    super()
    this.#size = [width, height]
    this.#options = options
  }

  get width(): number {
    return this.#size[0]
  }

  set width(side: number) {
    this.#resize(0, side)
  }

  get height(): number {
    return this.#size[1]
  }

  set height(side: number) {
    this.#resize(1, side)
  }

  get clientWidth(): number {
    return this.width
  }

  get clientHeight(): number {
    return this.height
  }

  getBoundingClientRect(): Omit<DOMRect, 'toJSON'> {
    const { width, height } = this
    return { x: 0, y: 0, left: 0, top: 0, right: width, bottom: height, width, height }
  }

  getAttribute(name: string): string | null {
    return this.#attributes.get(name) ?? null
  }

  setAttribute(name: string, value: unknown): void {
    this.#attributes.set(name, String(value))
    if (name === 'width' || name === 'height') this[name] = Number(value)
  }

  getContext(name: string, attributes?: unknown): object | null {
    const version = versionOf(name)
    return version ? getContext(this, version, attributes, this.#options) : null
  }

  toDataURL(): string {
    const { width, height } = this
    if (!width || !height) return 'data:,'
    return dataUrlOf(
      drawableOf(this)?.readPicture() ?? { width, height, data: new Uint8ClampedArray(width * height * 4) },
    )
  }

  #resize(axis: number, side: number): void {
    const old = this.#size[axis]
    this.#size[axis] = Math.max(side | 0, 0)
    if (this.#size[axis] !== old) drawableOf(this)?.gl.drawingBuffer.discard()
  }
}

/** It is typed as an element, so that libraries take it. */
export function createCanvas(width = 300, height = 150, options: WebGLOptions = {}): HTMLCanvasElement {
  checkWebGLOptions('createCanvas', options)
  checkInteger('width', width, 0, LIMITS.side)
  checkInteger('height', height, 0, LIMITS.side)
  return new HeadlessCanvas(width, height, options) as unknown as HTMLCanvasElement
}

/** What has been drawn on a canvas, or with a context: RGBA bytes, top row first, with straight alpha. */
export function readPicture(
  source: HTMLCanvasElement | OffscreenCanvas | WebGLRenderingContext | WebGL2RenderingContext,
): Picture {
  const drawable = drawableOf(source) ?? drawableOf((source as WebGLRenderingContext | undefined)?.canvas)
  if (!drawable) throw new TypeError('Expected a WebGL context of this package, or a canvas that has one.')
  const picture = drawable.readPicture()
  if (drawable.gl.isLost) throw new Error(`The WebGL context is lost: ${drawable.lossReason}`)
  return picture
}

export interface GLOptions extends WebGLContextAttributes, WebGLOptions {
  createWebGL2Context?: boolean
}

/** What headless-gl adds to `getExtension`. */
export interface StackGLExtensions {
  getExtension(name: 'STACKGL_resize_drawingbuffer'): { resize: (width: number, height: number) => void }
  getExtension(name: 'STACKGL_destroy_context'): { destroy: () => void }
}

/** As in headless-gl, there is no antialiasing unless it is asked for, and no context of a size below 1. */
export function createGL(
  width: number,
  height: number,
  options: GLOptions & { createWebGL2Context: true },
): StackGLExtensions & WebGL2RenderingContext
export function createGL(
  width: number,
  height: number,
  options?: GLOptions,
): StackGLExtensions & WebGLRenderingContext
export function createGL(width: number, height: number, options?: GLOptions): object | null {
  if (!((width | 0) > 0 && (height | 0) > 0)) return null
  const { engine, threads, createWebGL2Context, ...attributes } = options ?? {}
  const canvas = createCanvas(width | 0, height | 0, { engine, threads })
  const context = canvas.getContext(createWebGL2Context ? 'webgl2' : 'webgl', {
    antialias: false,
    ...attributes,
  })
  const drawable = drawableOf(canvas)!
  const resize = (across: number, up: number): void =>
    void Object.assign(canvas, { width: across, height: up })
  const destroy = (): void => drawable.lose('It was destroyed.')
  drawable.extensions = {
    STACKGL_resize_drawingbuffer: { versions: [1, 2], create: () => ({ resize }) },
    STACKGL_destroy_context: { versions: [1, 2], create: () => ({ destroy }) },
  }
  return context
}
