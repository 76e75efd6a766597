// `readPixels`.
import { bytesOf } from '../../runtime/core/arrays.ts'
import { readPixels as readTexture } from '../../runtime/texture/read.ts'
import { GL } from '../constants.ts'
import { planesToRead } from '../draw/draw.ts'
import { checkEnum, checkNotNegative, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { textureOf, type Plane, type Planes } from '../objects/planes.ts'
import type { PixelFormat } from '../pixels/formats.ts'
import { PIXEL_TYPES } from '../pixels/types.ts'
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

function readingOf({ scalar, storage }: PixelFormat): { format: number; type: number } {
  if (scalar !== 'f') return { format: GL.RGBA_INTEGER, type: scalar === 'i' ? GL.INT : GL.UNSIGNED_INT }
  return { format: GL.RGBA, type: storage.kind === 'float' ? GL.FLOAT : GL.UNSIGNED_BYTE }
}

export function preferredReading(gl: State): { format: number; type: number } {
  const isComplete = (gl.readFramebuffer?.status() ?? GL.FRAMEBUFFER_COMPLETE) === GL.FRAMEBUFFER_COMPLETE
  const read = isComplete && planesToRead(gl).read
  return read ? readingOf(read.format) : invalidOperation('there is no image to read')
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
  const wanted = readingOf(read.format)
  const isPacked = type === GL.UNSIGNED_INT_2_10_10_10_REV && read.format.sized === GL.RGB10_A2
  if (format !== wanted.format || (type !== wanted.type && !isPacked))
    invalidOperation('the read buffer cannot be read in this format and type')
  const pixelBytes = isPacked || type === GL.UNSIGNED_BYTE ? 4 : 16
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
  if (type === GL.UNSIGNED_BYTE && typeof data !== 'number' && rowStep === rowBytes)
    return void readTexture(textureOf(read), {
      ...options,
      into: destination().subarray(first, first + rowBytes * region.height),
    })

  const sort = format === GL.RGBA_INTEGER ? 'integers' : type === GL.UNSIGNED_BYTE ? 'bytes' : 'floats'
  const values = readTexture(textureOf(read), { ...options, type: sort }).data
  const pixels = bytesOf(isPacked ? packTenBits(values) : values)
  const bytes = destination()
  for (let row = 0; row < region.height; row++)
    bytes.set(pixels.subarray(row * rowBytes, (row + 1) * rowBytes), first + row * rowStep)
}

function packTenBits(values: ArrayLike<number>): Uint32Array {
  const words = new Uint32Array(values.length / 4)
  for (let i = 0; i < values.length; i++)
    words[i >> 2] |= Math.round(values[i] * (i % 4 < 3 ? 1023 : 3)) << (10 * (i % 4))
  return words
}
