// `readPixels`.
import { bytesOf } from '../../runtime/core/arrays.ts'
import { readPixels as readTexture } from '../../runtime/texture/read.ts'
import { GL } from '../constants.ts'
import { planesToRead } from '../draw/draw.ts'
import { checkEnum, checkNotNegative, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { textureOf, type Plane, type Planes } from '../objects/planes.ts'
import type { PixelFormat } from '../pixels/formats.ts'
import { packPixels } from '../pixels/pack.ts'
import { encodingOf, PIXEL_TYPES } from '../pixels/types.ts'
import { clientBytes } from '../pixels/unpack.ts'
import type { State } from '../state.ts'

const WEBGL1_FORMATS = [GL.ALPHA, GL.RGB, GL.RGBA]
const WEBGL2_FORMATS = [
  ...WEBGL1_FORMATS,
  GL.RED,
  GL.RG,
  GL.RED_INTEGER,
  GL.RG_INTEGER,
  GL.RGB_INTEGER,
  GL.RGBA_INTEGER,
]
const WEBGL1_TYPES = [
  GL.UNSIGNED_BYTE,
  GL.UNSIGNED_SHORT_5_6_5,
  GL.UNSIGNED_SHORT_4_4_4_4,
  GL.UNSIGNED_SHORT_5_5_5_1,
]
const NOT_IN_WEBGL2 = [GL.HALF_FLOAT_OES, GL.UNSIGNED_INT_24_8, GL.FLOAT_32_UNSIGNED_INT_24_8_REV]

function isKnownType(gl: State, type: number): boolean {
  if (gl.isWebGL2) return PIXEL_TYPES.has(type) && !NOT_IN_WEBGL2.includes(type)
  const hasHalves = gl.hasExtension('OES_texture_half_float')
  if (type === GL.FLOAT) return hasHalves || gl.hasExtension('OES_texture_float')
  return type === GL.HALF_FLOAT_OES ? hasHalves : WEBGL1_TYPES.includes(type)
}

/** The colours that reads and copies take, which must have one sample to a pixel. */
export function planeToRead(gl: State): Planes & { read: Plane } {
  const planes = planesToRead(gl)
  if (planes.samples)
    invalidOperation('a multisampled framebuffer must be resolved with `blitFramebuffer` first')
  return { ...planes, read: planes.read ?? invalidOperation('the read buffer has no image') }
}

interface Reading {
  format: number
  type: number
}

/** The format and type that every image of its sort can be read in, which has all four channels. */
function usualReadingOf({ scalar, storage }: PixelFormat): Reading {
  if (scalar !== 'f') return { format: GL.RGBA_INTEGER, type: scalar === 'i' ? GL.INT : GL.UNSIGNED_INT }
  return { format: GL.RGBA, type: storage.kind === 'float' ? GL.FLOAT : GL.UNSIGNED_BYTE }
}

/** The second way to read an image is, as on a GPU, the one that it is stored in. Rows of three channels are no help. */
function ownReadingOf(gl: State, format: PixelFormat): Reading {
  const [type] = format.types
  if (format.base === GL.RGB && format.sized !== GL.RGB565) return usualReadingOf(format)
  return { format: format.base, type: type === GL.HALF_FLOAT && !gl.isWebGL2 ? GL.HALF_FLOAT_OES : type }
}

export function preferredReading(gl: State): Reading {
  const isComplete = (gl.readFramebuffer?.status() ?? GL.FRAMEBUFFER_COMPLETE) === GL.FRAMEBUFFER_COMPLETE
  const read = isComplete && planesToRead(gl).read
  return read ? ownReadingOf(gl, read.format) : invalidOperation('there is no image to read')
}

export function readPixels(
  gl: State,
  x: number,
  y: number,
  width: number,
  height: number,
  format: number,
  type: number,
  data: ArrayBufferView | number | null,
  offset = 0,
): void {
  if (typeof data !== 'number' && gl.buffers.has(GL.PIXEL_PACK_BUFFER))
    invalidOperation('a buffer is bound to PIXEL_PACK_BUFFER')
  if (data === null) invalidValue('there is no array to read into')
  checkNotNegative('the width and the height', width, height)
  checkEnum('format', format, gl.isWebGL2 ? WEBGL2_FORMATS : WEBGL1_FORMATS)
  if (!isKnownType(gl, type)) invalidEnum('type', type)
  const { read, ...planes } = planeToRead(gl)
  const [isUsual, isOwn] = [usualReadingOf(read.format), ownReadingOf(gl, read.format)].map(
    (way) => way.format === format && way.type === type,
  )
  if (!isUsual && !isOwn) invalidOperation('the read buffer cannot be read in this format and type')
  const encoding = encodingOf({ ...read.format, base: format }, type)
  const pixelBytes = encoding.bytes
  const { start, rowStep, end } = gl.pack.rowsOf([width, height, 1], pixelBytes)
  const destination = (): Uint8Array => clientBytes(gl, GL.PIXEL_PACK_BUFFER, data, offset, type)
  if (end > destination().length)
    invalidOperation(`the pixels take ${end} bytes, and there is no room for them`)

  const [left, bottom] = [Math.max(x, 0), Math.max(y, 0)]
  const region = {
    x: left,
    y: bottom,
    width: Math.min(x + width, planes.width) - left,
    height: Math.min(y + height, planes.height) - bottom,
  }
  if (region.width <= 0 || region.height <= 0) return
  const options = { level: read.level, layer: read.layer, region }
  const first = start + (bottom - y) * rowStep + (left - x) * pixelBytes
  const rowBytes = region.width * pixelBytes
  if (isUsual && type === GL.UNSIGNED_BYTE && typeof data !== 'number' && rowStep === rowBytes)
    return void readTexture(textureOf(read), {
      ...options,
      into: destination().subarray(first, first + rowBytes * region.height),
    })

  const sort = read.format.scalar !== 'f' ? 'integers' : type === GL.UNSIGNED_BYTE ? 'bytes' : 'floats'
  const values = readTexture(textureOf(read), { ...options, type: sort }).data
  const pixels = isUsual ? bytesOf(values) : packPixels(values, encoding)
  const bytes = destination()
  for (let row = 0; row < region.height; row++)
    bytes.set(pixels.subarray(row * rowBytes, (row + 1) * rowBytes), first + row * rowStep)
}
