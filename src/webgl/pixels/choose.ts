// Finds the format that an image is to have, from what a call is given.
import { GL } from '../constants.ts'
import { invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import type { State } from '../state.ts'
import { CHANNELS, sizedFormat, unsizedFormats, type PixelFormat } from './formats.ts'
import { PIXEL_TYPES } from './types.ts'

/** One that a texture can be given by name. */
export const sizedTextureFormat = (gl: State, internalFormat: number): PixelFormat | undefined =>
  gl.isWebGL2 && internalFormat !== GL.STENCIL_INDEX8 ? sizedFormat(internalFormat) : undefined

const isUnsized = (gl: State, format: number): boolean =>
  unsizedFormats(gl).some(({ base }) => base === format)

export function checkFormatAndType(gl: State, format: number, type: number): void {
  const isFormat = gl.isWebGL2
    ? CHANNELS.has(format) && format !== GL.SRGB && format !== GL.SRGB_ALPHA
    : isUnsized(gl, format)
  const isType = gl.isWebGL2
    ? PIXEL_TYPES.has(type) && type !== GL.HALF_FLOAT_OES
    : unsizedFormats(gl).some((row) => row.type === type)
  if (!isFormat) invalidEnum('format', format)
  if (!isType) invalidEnum('type', type)
}

/** For an image that is given data of that format and type. */
export function formatForData(gl: State, internalFormat: number, format: number, type: number): PixelFormat {
  const sized = sizedTextureFormat(gl, internalFormat)
  if (!sized && !isUnsized(gl, internalFormat))
    invalidValue(`0x${internalFormat.toString(16)} is no internal format`)
  checkFormatAndType(gl, format, type)
  const chosen = sized
    ? sized.base === format && sized.types.includes(type) && sized
    : internalFormat === format &&
      unsizedFormats(gl).find((row) => row.base === format && row.type === type)?.format
  return chosen || invalidOperation('the format and the type do not go with the internal format')
}

const kindOf = ({ storage }: PixelFormat): string => storage.kind

export function checkCopy(source: PixelFormat, format: PixelFormat): void {
  const hasChannels =
    !format.depthBits && format.colorBits.every((bits, channel) => !bits || source.colorBits[channel])
  if (
    !hasChannels ||
    kindOf(source) !== kindOf(format) ||
    source.isSrgb !== format.isSrgb ||
    format.sized === GL.RGB9_E5
  )
    invalidOperation('the read buffer cannot be copied into this format')
}

const hasSameBits = (source: PixelFormat, { colorBits }: PixelFormat): boolean =>
  colorBits.every((bits, channel) => !bits || bits === source.colorBits[channel])

/** For an image that is copied from the read buffer. */
export function formatForCopy(gl: State, internalFormat: number, readFormat: () => PixelFormat): PixelFormat {
  const sized = sizedTextureFormat(gl, internalFormat)
  const candidates = sized
    ? [sized]
    : unsizedFormats(gl).flatMap((row) => (row.base === internalFormat ? row.format : []))
  if (!candidates.length) invalidEnum('internal format', internalFormat)
  const source = readFormat()
  // WebGL 1 copies all but floats into bytes, which are the first candidate.
  const followsSource = gl.isWebGL2 || kindOf(source) === 'float'
  const isLike = (each: PixelFormat): boolean => kindOf(each) === kindOf(source) && hasSameBits(source, each)
  const format = (followsSource && candidates.find(isLike)) || candidates[0]
  checkCopy(source, format)
  if (sized ? !hasSameBits(source, sized) : source.sized === GL.RGB10_A2)
    invalidOperation("the format's channels differ in size from those of the read buffer")
  return format
}
