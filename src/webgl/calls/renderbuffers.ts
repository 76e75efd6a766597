import { GL } from '../constants.ts'
import { checkEnum, checkIndex, checkNotNegative, invalidEnum, invalidOperation } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import { deleteObject } from '../objects/object.ts'
import { Renderbuffer } from '../objects/renderbuffer.ts'
import { sizedFormat, type PixelFormat } from '../pixels/formats.ts'
import type { State } from '../state.ts'

const checkTarget = (target: number): number => checkEnum('target', target, [GL.RENDERBUFFER])

function boundRenderbuffer(gl: State, target: number): Renderbuffer {
  checkTarget(target)
  return gl.renderbuffer ?? invalidOperation('no renderbuffer is bound')
}

export const createRenderbuffer = (gl: State): Renderbuffer => new Renderbuffer(gl)

export function deleteRenderbuffer(gl: State, given: Renderbuffer | null): void {
  deleteObject(gl, given, (renderbuffer) => {
    if (gl.renderbuffer === renderbuffer) gl.renderbuffer = null
    gl.drawFramebuffer?.detach(renderbuffer)
    gl.readFramebuffer?.detach(renderbuffer)
  })
}

export function bindRenderbuffer(gl: State, target: number, renderbuffer: Renderbuffer | null): void {
  gl.checkUsable(renderbuffer)
  checkTarget(target)
  gl.renderbuffer = renderbuffer
  if (renderbuffer) renderbuffer.wasBound = true
}

const WEBGL1_FORMATS = [
  GL.RGBA4,
  GL.RGB565,
  GL.RGB5_A1,
  GL.DEPTH_COMPONENT16,
  GL.STENCIL_INDEX8,
  GL.DEPTH_STENCIL,
]
const WEBGL1_EXTENSIONS = new Map([
  [GL.SRGB8_ALPHA8, 'EXT_sRGB'],
  [GL.RGBA32F, 'WEBGL_color_buffer_float'],
  [GL.RGBA16F, 'EXT_color_buffer_half_float'],
  [GL.RGB16F, 'EXT_color_buffer_half_float'],
])

function formatFor(gl: State, internalFormat: number): PixelFormat {
  const format = sizedFormat(internalFormat === GL.DEPTH_STENCIL ? GL.DEPTH24_STENCIL8 : internalFormat)
  const isOffered = gl.isWebGL2
    ? format?.depthBits || format?.stencilBits || format?.rendersColor(gl)
    : WEBGL1_FORMATS.includes(internalFormat) || gl.hasExtension(WEBGL1_EXTENSIONS.get(internalFormat) ?? '')
  return isOffered ? format! : invalidEnum('internal format', internalFormat)
}

const maxSamplesOf = ({ scalar }: PixelFormat): number => (scalar === 'f' ? LIMITS.samples : 0)

export function renderbufferStorageMultisample(
  gl: State,
  target: number,
  samples: number,
  internalFormat: number,
  width: number,
  height: number,
): void {
  const renderbuffer = boundRenderbuffer(gl, target)
  const format = formatFor(gl, internalFormat)
  checkNotNegative('the samples', samples)
  checkIndex('width', width, LIMITS.side + 1)
  checkIndex('height', height, LIMITS.side + 1)
  if (samples > (internalFormat === GL.DEPTH_STENCIL ? 0 : maxSamplesOf(format)))
    invalidOperation('the format cannot have so many samples')
  const shape = {
    format,
    internalFormat: gl.isWebGL2 ? format.sized : internalFormat,
    size: [width, height, 1],
  }
  renderbuffer.define(shape, samples && LIMITS.samples)
}

export const renderbufferStorage = (
  gl: State,
  target: number,
  internalFormat: number,
  width: number,
  height: number,
): void => renderbufferStorageMultisample(gl, target, 0, internalFormat, width, height)

/** The bits of red, green, blue, alpha, depth and stencil, which is the order of the parameters that ask for them. */
export const bitsOf = (format: PixelFormat | undefined): number[] =>
  format ? [...format.colorBits, format.depthBits, format.stencilBits] : [0, 0, 0, 0, 0, 0]

export function getRenderbufferParameter(gl: State, target: number, name: number): number {
  const { image, samples } = boundRenderbuffer(gl, target)
  if (name === GL.RENDERBUFFER_WIDTH) return image?.size[0] ?? 0
  if (name === GL.RENDERBUFFER_HEIGHT) return image?.size[1] ?? 0
  if (name === GL.RENDERBUFFER_INTERNAL_FORMAT) return image?.internalFormat ?? GL.RGBA4
  if (name === GL.RENDERBUFFER_SAMPLES && gl.isWebGL2) return samples
  return bitsOf(image?.format)[name - GL.RENDERBUFFER_RED_SIZE] ?? invalidEnum('parameter', name)
}

export function getInternalformatParameter(
  gl: State,
  target: number,
  internalFormat: number,
  name: number,
): Int32Array {
  checkTarget(target)
  checkEnum('parameter', name, [GL.SAMPLES])
  const isUnsized = internalFormat === GL.RGB || internalFormat === GL.RGBA
  const samples = isUnsized ? 0 : maxSamplesOf(formatFor(gl, internalFormat))
  return Int32Array.from(samples ? [samples] : [])
}
