import { GL } from '../constants.ts'
import { GLError } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import type { PixelFormat } from '../pixels/formats.ts'
import type { State } from '../state.ts'
import { isEmpty, layerOf, type Image } from './image.ts'
import { exchange, GLObject } from './object.ts'
import { isSameSlice, withTarget, type Plane, type Planes } from './planes.ts'
import type { Renderbuffer } from './renderbuffer.ts'
import { Texture } from './texture.ts'

export interface Attachment {
  object: Texture | Renderbuffer
  level: number
  face: number
  layer: number
}

export const imageOf = ({ object, level, face }: Attachment): Image | undefined =>
  object instanceof Texture ? object.image(level, face) : object.image

const isSameAttachment = (a: Attachment | undefined, b: Attachment | undefined): boolean =>
  a?.object === b?.object && a?.level === b?.level && a?.face === b?.face && a?.layer === b?.layer

const samplesOf = ({ object }: Attachment): number => (object instanceof Texture ? 0 : object.samples)

export const isColorPoint = (point: number): boolean =>
  point >= GL.COLOR_ATTACHMENT0 && point < GL.COLOR_ATTACHMENT0 + LIMITS.drawBuffers

export class Framebuffer extends GLObject {
  /** By attachment point. Only WebGL 1 has one of its own for depth and stencil together. */
  readonly attachments = new Map<number, Attachment>()
  drawBuffers = [GL.COLOR_ATTACHMENT0]
  readBuffer = GL.COLOR_ATTACHMENT0
  #revision = -1
  #status = 0
  #planes: Planes | undefined

  constructor(gl: State) {
    super(gl, 'Framebuffer')
  }

  attach(point: number, attachment: Attachment | undefined): void {
    const old = this.attachments.get(point)
    if (isSameAttachment(old, attachment)) return
    exchange(old?.object, attachment?.object)
    if (attachment) this.attachments.set(point, attachment)
    else this.attachments.delete(point)
    this.invalidate()
  }

  detach(object: GLObject): void {
    for (const [point, attachment] of this.attachments)
      if (attachment.object === object) this.attach(point, undefined)
  }

  invalidate(): void {
    this.#revision = -1
  }

  status(): number {
    if (this.#revision !== this.gl.revision) {
      this.#revision = this.gl.revision
      this.#status = this.#findStatus()
      this.#planes = undefined
    }
    return this.#status
  }

  /** Refuses an incomplete framebuffer. */
  planes(): Planes {
    if (this.status() !== GL.FRAMEBUFFER_COMPLETE)
      throw new GLError(GL.INVALID_FRAMEBUFFER_OPERATION, 'the framebuffer is incomplete')
    if (this.#planes) return this.#planes
    const [first] = this.attachments.values()
    const [width, height] = imageOf(first)!.size
    const both = this.#planeAt(GL.DEPTH_STENCIL_ATTACHMENT)
    return (this.#planes = withTarget({
      width,
      height,
      samples: samplesOf(first),
      colors: this.drawBuffers.map((point) => this.#planeAt(point)),
      read: this.#planeAt(this.readBuffer),
      depth: both ?? this.#planeAt(GL.DEPTH_ATTACHMENT),
      stencil: both ?? this.#planeAt(GL.STENCIL_ATTACHMENT),
    }))
  }

  #planeAt(point: number): Plane | undefined {
    const attachment = this.attachments.get(point)
    const image = attachment && imageOf(attachment)
    return image && { ...layerOf(image, attachment.layer), format: image.format }
  }

  #findStatus(): number {
    const { gl, attachments } = this
    const all = [...attachments.values()]
    if (!all.length) return GL.FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT
    const points = [...attachments.keys()]
    const tests = points.filter((point) => !isColorPoint(point))
    if (!gl.isWebGL2 && tests.length > 1) return GL.FRAMEBUFFER_UNSUPPORTED
    for (const [point, attachment] of attachments)
      if (!isComplete(gl, point, attachment)) return GL.FRAMEBUFFER_INCOMPLETE_ATTACHMENT
    if (new Set(all.map((each) => `${imageOf(each)!.size.slice(0, 2)}`)).size > 1)
      return GL.FRAMEBUFFER_INCOMPLETE_DIMENSIONS
    if (new Set(all.map(samplesOf)).size > 1) return GL.FRAMEBUFFER_INCOMPLETE_MULTISAMPLE

    const colors = points.filter(isColorPoint).map((point) => this.#planeAt(point))
    const others = tests.map((point) => this.#planeAt(point))
    const isSupported =
      (others.length < 2 || isSameSlice(others[0], others[1])) &&
      colors.every((plane, i) => !colors.slice(i + 1).some((other) => isSameSlice(plane, other)))
    return isSupported ? GL.FRAMEBUFFER_COMPLETE : GL.FRAMEBUFFER_UNSUPPORTED
  }

  protected override release(): void {
    for (const point of this.attachments.keys()) this.attach(point, undefined)
  }
}

function isComplete(gl: State, point: number, attachment: Attachment): boolean {
  const image = imageOf(attachment)
  if (!image || isEmpty(image) || attachment.layer >= image.size[2] || !suits(gl, point, image.format))
    return false
  const { object, level } = attachment
  if (!(object instanceof Texture) || object.immutableLevels) return true
  const [base, last] = object.levelRange()
  if (!gl.isWebGL2) return object.faces.length === 1 || object.hasLevels(0, 0)
  return (
    level >= base && level <= Math.max(last, base) && object.hasLevels(base, level === base ? base : last)
  )
}

function suits(gl: State, point: number, format: PixelFormat): boolean {
  if (isColorPoint(point)) return format.rendersColor(gl)
  const [wantsDepth, wantsStencil] = [point !== GL.STENCIL_ATTACHMENT, point !== GL.DEPTH_ATTACHMENT]
  if (gl.isWebGL2) return !!(wantsDepth ? format.depthBits : format.stencilBits)
  return wantsDepth === !!format.depthBits && wantsStencil === !!format.stencilBits
}
