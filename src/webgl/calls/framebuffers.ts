import { GL } from '../constants.ts'
import {
  checkEnum,
  checkIndex,
  checkNotNegative,
  invalidEnum,
  invalidOperation,
  invalidValue,
} from '../errors.ts'
import { LIMITS } from '../limits.ts'
import { Framebuffer, imageOf, isColorPoint, type Attachment } from '../objects/framebuffer.ts'
import { deleteObject } from '../objects/object.ts'
import type { Renderbuffer } from '../objects/renderbuffer.ts'
import { Texture } from '../objects/texture.ts'
import type { PixelFormat } from '../pixels/formats.ts'
import type { State } from '../state.ts'
import { checkLevel, splitTarget } from './images.ts'
import { bitsOf } from './renderbuffers.ts'

const TEST_POINTS = [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT, GL.DEPTH_STENCIL_ATTACHMENT]

const checkTarget = (gl: State, target: number): number =>
  checkEnum(
    'target',
    target,
    gl.isWebGL2 ? [GL.FRAMEBUFFER, GL.DRAW_FRAMEBUFFER, GL.READ_FRAMEBUFFER] : [GL.FRAMEBUFFER],
  )

const framebufferAt = (gl: State, target: number): Framebuffer | null =>
  checkTarget(gl, target) === GL.READ_FRAMEBUFFER ? gl.readFramebuffer : gl.drawFramebuffer

/** Whether GL has a name for it as a colour attachment, even if there are not so many. */
const namesColor = (point: number): boolean =>
  point >= GL.COLOR_ATTACHMENT0 && point < GL.COLOR_ATTACHMENT0 + 32

function checkPoint(gl: State, point: number): void {
  if (point === GL.COLOR_ATTACHMENT0 || TEST_POINTS.includes(point)) return
  if (!isColorPoint(point) || !gl.hasPromoted('WEBGL_draw_buffers')) invalidEnum('attachment', point)
}

export const createFramebuffer = (gl: State): Framebuffer => new Framebuffer(gl)

export function deleteFramebuffer(gl: State, framebuffer: Framebuffer | null): void {
  deleteObject(gl, framebuffer, () => {
    if (gl.drawFramebuffer === framebuffer) gl.drawFramebuffer = null
    if (gl.readFramebuffer === framebuffer) gl.readFramebuffer = null
  })
}

export function bindFramebuffer(gl: State, target: number, framebuffer: Framebuffer | null): void {
  gl.checkUsable(framebuffer)
  if (checkTarget(gl, target) !== GL.READ_FRAMEBUFFER) gl.drawFramebuffer = framebuffer
  if (target !== GL.DRAW_FRAMEBUFFER) gl.readFramebuffer = framebuffer
  if (framebuffer) framebuffer.wasBound = true
}

export const checkFramebufferStatus = (gl: State, target: number): number =>
  framebufferAt(gl, target)?.status() ?? GL.FRAMEBUFFER_COMPLETE

function attach(
  gl: State,
  target: number,
  point: number,
  object: Texture | Renderbuffer | null,
  place: () => Partial<Attachment>,
): void {
  const framebuffer = framebufferAt(gl, target)
  checkPoint(gl, point)
  gl.checkUsable(object)
  if (!framebuffer) invalidOperation('no framebuffer is bound')
  if (object && !object.wasBound) invalidOperation('the object has never been bound')
  const attachment = object ? { object, level: 0, face: 0, layer: 0, ...place() } : undefined
  const isBoth = gl.isWebGL2 && point === GL.DEPTH_STENCIL_ATTACHMENT
  for (const each of isBoth ? [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT] : [point])
    framebuffer.attach(each, attachment)
}

export function framebufferRenderbuffer(
  gl: State,
  target: number,
  point: number,
  kind: number,
  renderbuffer: Renderbuffer | null,
): void {
  checkEnum('target', kind, [GL.RENDERBUFFER])
  attach(gl, target, point, renderbuffer, () => ({}))
}

export function framebufferTexture2D(
  gl: State,
  target: number,
  point: number,
  imageTarget: number,
  texture: Texture | null,
  level: number,
): void {
  const [textureTarget, face] = splitTarget(imageTarget)
  attach(gl, target, point, texture, () => {
    if (level && !gl.hasPromoted('OES_fbo_render_mipmap')) invalidValue('the level must be 0')
    checkLevel(textureTarget, level)
    if (texture!.target !== textureTarget) invalidOperation('the texture has another target')
    return { level, face }
  })
}

export function framebufferTextureLayer(
  gl: State,
  target: number,
  point: number,
  texture: Texture | null,
  level: number,
  layer: number,
): void {
  attach(gl, target, point, texture, () => {
    const isVolume = texture!.target === GL.TEXTURE_3D
    if (!isVolume && texture!.target !== GL.TEXTURE_2D_ARRAY) invalidOperation('the texture has no layers')
    return {
      level: checkLevel(texture!.target, level),
      layer: checkIndex('layer', layer, isVolume ? LIMITS.side3d : LIMITS.layers),
    }
  })
}

export function drawBuffers(gl: State, list: ArrayLike<number>): void {
  const buffers = Array.from(list)
  const framebuffer = gl.drawFramebuffer
  if (buffers.length > LIMITS.drawBuffers) invalidValue(`there are only ${LIMITS.drawBuffers} draw buffers`)
  buffers.forEach((buffer, i) => {
    if (buffer !== GL.NONE && buffer !== GL.BACK && !namesColor(buffer)) invalidEnum('draw buffer', buffer)
    if (buffer !== GL.NONE && buffer !== (framebuffer ? GL.COLOR_ATTACHMENT0 + i : GL.BACK))
      invalidOperation(`draw buffer ${i} cannot be that one`)
  })
  if (!framebuffer) {
    gl.drawingBuffer.drawBuffer =
      buffers.length === 1 ? buffers[0] : invalidOperation('the drawing buffer takes one draw buffer')
  } else if (`${buffers}` !== `${framebuffer.drawBuffers}`) {
    framebuffer.drawBuffers = buffers
    framebuffer.invalidate()
  }
}

export function readBuffer(gl: State, buffer: number): void {
  const framebuffer = gl.readFramebuffer
  if (buffer !== GL.NONE && buffer !== GL.BACK && !namesColor(buffer)) invalidEnum('read buffer', buffer)
  if (buffer !== GL.NONE && !(framebuffer ? isColorPoint(buffer) : buffer === GL.BACK))
    invalidOperation('the framebuffer has no such buffer')
  ;(framebuffer ?? gl.drawingBuffer).readBuffer = buffer
  framebuffer?.invalidate()
}

/** It is a hint that contents are not needed, and keeping them costs nothing. */
export function invalidateFramebuffer(
  gl: State,
  target: number,
  points: ArrayLike<number>,
  ...rectangle: number[]
): void {
  const framebuffer = framebufferAt(gl, target)
  checkNotNegative('the width and the height', ...rectangle.slice(2))
  for (const point of Array.from(points)) {
    if (!framebuffer) checkEnum('attachment', point, [GL.COLOR, GL.DEPTH, GL.STENCIL])
    else if (namesColor(point) && !isColorPoint(point))
      invalidOperation('there are not so many colour attachments')
    else checkPoint(gl, point)
  }
}

export function getFramebufferAttachmentParameter(
  gl: State,
  target: number,
  point: number,
  name: number,
): unknown {
  const framebuffer = framebufferAt(gl, target)
  if (!framebuffer) return describeDrawingBuffer(gl, point, name)
  checkPoint(gl, point)
  const { attachments } = framebuffer
  const isBoth = gl.isWebGL2 && point === GL.DEPTH_STENCIL_ATTACHMENT
  const attachment = attachments.get(isBoth ? GL.DEPTH_ATTACHMENT : point)
  if (isBoth && attachment?.object !== attachments.get(GL.STENCIL_ATTACHMENT)?.object)
    invalidOperation('depth and stencil have different attachments')
  if (!attachment) return describeNothing(gl, name)

  const { object, level, face, layer } = attachment
  if (name === GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
    return object instanceof Texture ? GL.TEXTURE : GL.RENDERBUFFER
  if (name === GL.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME) return object
  if (object instanceof Texture) {
    if (name === GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL) return level
    if (name === GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER && gl.isWebGL2) return layer
    if (name === GL.FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE)
      return object.target === GL.TEXTURE_CUBE_MAP ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + face : 0
  }
  return describeFormat(gl, imageOf(attachment)?.format, point, name)
}

function describeNothing(gl: State, name: number): number | null {
  if (name === GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) return GL.NONE
  if (!gl.isWebGL2) invalidEnum('parameter', name)
  return name === GL.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME ? null : invalidOperation('nothing is attached')
}

function describeDrawingBuffer(gl: State, point: number, name: number): number | null {
  if (!gl.isWebGL2) invalidOperation('no framebuffer is bound')
  const { read, depth, stencil } = gl.drawingBuffer.planes()
  const points = [GL.BACK, GL.DEPTH, GL.STENCIL]
  const plane = [read, depth, stencil][points.indexOf(checkEnum('attachment', point, points))]
  if (!plane) return describeNothing(gl, name)
  return name === GL.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE
    ? GL.FRAMEBUFFER_DEFAULT
    : describeFormat(gl, plane.format, point, name)
}

const COMPONENT_TYPES = {
  unorm: GL.UNSIGNED_NORMALIZED,
  snorm: GL.SIGNED_NORMALIZED,
  depth: GL.UNSIGNED_NORMALIZED,
  float: GL.FLOAT,
  int: GL.INT,
  uint: GL.UNSIGNED_INT,
}

function describeFormat(gl: State, format: PixelFormat | undefined, point: number, name: number): number {
  if (name === GL.FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING && gl.hasPromoted('EXT_sRGB'))
    return format?.isSrgb ? GL.SRGB : GL.LINEAR
  const hasFloats =
    gl.hasPromoted('WEBGL_color_buffer_float') || gl.hasExtension('EXT_color_buffer_half_float')
  if (name === GL.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE && hasFloats) {
    if (point === GL.DEPTH_STENCIL_ATTACHMENT) invalidOperation('depth and stencil differ in type')
    if (!format) return GL.NONE
    if (point === GL.STENCIL_ATTACHMENT || point === GL.STENCIL) return GL.UNSIGNED_INT
    return format.depthBits === 32 ? GL.FLOAT : COMPONENT_TYPES[format.storage.kind]
  }
  const bits = gl.isWebGL2 ? bitsOf(format)[name - GL.FRAMEBUFFER_ATTACHMENT_RED_SIZE] : undefined
  return bits ?? invalidEnum('parameter', name)
}
