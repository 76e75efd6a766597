// The default framebuffer. It follows the size of its canvas, and takes memory only once it is used.
import { clear } from '../../runtime/raster/clear.ts'
import { blit } from '../../runtime/texture/blit.ts'
import { ALL_BUFFER_BITS, GL } from '../constants.ts'
import { LIMITS } from '../limits.ts'
import { sizedFormat } from '../pixels/formats.ts'
import type { State } from '../state.ts'
import { allocate } from './image.ts'
import { withTarget, type Plane, type Planes } from './planes.ts'

interface Storage {
  planes: Planes
  /** The colours with one sample to a pixel: the same plane, unless it is antialiased. */
  resolved: Plane
}

export class DrawingBuffer {
  drawBuffer = GL.BACK
  readBuffer = GL.BACK
  readonly #gl: State
  #storage: Storage | undefined
  #isResolved = false
  /** The bits of the buffers that are to be cleared before their next use. */
  #stale = 0

  constructor(gl: State) {
    this.#gl = gl
  }

  size(): number[] {
    const { width, height } = this.#gl.drawable.canvas
    return [sideOf(width), sideOf(height)]
  }

  /** Whatever it holds is cleared before it is next used. */
  discard(): void {
    this.#stale = ALL_BUFFER_BITS
  }

  /** For a caller that is about to clear all of these buffers itself. */
  forgoClear(mask: number): void {
    this.#stale &= ~mask
  }

  planes(): Planes {
    return this.#use().planes
  }

  /** For a call that changes them. */
  planesToDraw(): Planes {
    const { planes } = this.#use()
    this.#isResolved = false
    this.#gl.drawable.changed()
    return this.drawBuffer === GL.NONE ? withTarget({ ...planes, colors: [] }) : planes
  }

  /** Its colours are resolved, and so it counts as having no samples. */
  planesToRead(): Planes {
    const read = this.readBuffer === GL.NONE ? undefined : this.colors()
    return { ...this.#use().planes, samples: 0, read }
  }

  colors(): Plane {
    const { planes, resolved } = this.#use()
    const whole = [0, 0, planes.width, planes.height]
    if (planes.samples && !this.#isResolved)
      blit(planes.read!, resolved, { source: whole, destination: whole })
    this.#isResolved = true
    return resolved
  }

  release(): void {
    const { planes, resolved } = this.#storage ?? {}
    for (const plane of [planes?.read, planes?.depth, planes?.stencil, resolved]) plane?.store.dispose()
    this.#storage = undefined
  }

  #use(): Storage {
    const [width, height] = this.size()
    if (this.#storage?.planes.width !== width || this.#storage.planes.height !== height) {
      this.release()
      this.#storage = this.#allocate(width, height)
    } else if (this.#stale) {
      clear(this.#storage.planes.target!, {
        color: this.#stale & GL.COLOR_BUFFER_BIT ? [0, 0, 0, 0] : undefined,
        depth: this.#stale & GL.DEPTH_BUFFER_BIT ? 1 : undefined,
        stencil: this.#stale & GL.STENCIL_BUFFER_BIT ? 0 : undefined,
      })
      this.#isResolved = false
    }
    this.#stale = 0
    return this.#storage
  }

  #allocate(width: number, height: number): Storage {
    const { alpha, antialias, depth, stencil } = this.#gl.drawable.attributes
    const samples = antialias ? LIMITS.samples : 0
    const planeOf = (internalFormat: number, count: number): Plane => {
      const format = sizedFormat(internalFormat)!
      const store = allocate(
        this.#gl,
        '2d',
        { format, internalFormat, size: [width, height, 1] },
        1,
        count || 1,
      )
      return { store, level: 0, layer: 0, format }
    }
    const color = planeOf(alpha ? GL.RGBA8 : GL.RGB8, samples)
    const tests =
      depth || stencil ? planeOf(stencil ? GL.DEPTH24_STENCIL8 : GL.DEPTH_COMPONENT24, samples) : undefined
    const planes = withTarget({
      width,
      height,
      samples,
      colors: [color],
      read: color,
      depth: depth ? tests : undefined,
      stencil: stencil ? tests : undefined,
    })
    return { planes, resolved: samples ? planeOf(color.format.sized, 0) : color }
  }
}

const sideOf = (side: number): number => Math.min(Math.max(side, 1), LIMITS.side)
