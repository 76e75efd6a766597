// The calls that define and fill the images of textures.
import { blit } from '../../runtime/texture/blit.ts'
import { generateLevels } from '../../runtime/texture/view.ts'
import { GL } from '../constants.ts'
import { isPowerOfTwo } from '../draw/textures.ts'
import {
  checkEnum,
  checkIndex,
  checkNotNegative,
  GLError,
  invalidEnum,
  invalidOperation,
  invalidValue,
} from '../errors.ts'
import { LIMITS } from '../limits.ts'
import { isEmpty, layerOf, type Image } from '../objects/image.ts'
import { isSameSlice, type Plane } from '../objects/planes.ts'
import { countLevels, type Texture } from '../objects/texture.ts'
import {
  checkCopy,
  checkFormatAndType,
  formatForCopy,
  formatForData,
  sizedTextureFormat,
} from '../pixels/choose.ts'
import { sizedFormat, type PixelFormat } from '../pixels/formats.ts'
import { readSource, type SourcePixels } from '../pixels/sources.ts'
import { PIXEL_TYPES } from '../pixels/types.ts'
import { unpack, writeTexels, type PixelData, type Transfer } from '../pixels/unpack.ts'
import type { State } from '../state.ts'
import { planeToRead } from './reading.ts'
import { boundTexture } from './textures.ts'

const VOLUME_TARGETS = [GL.TEXTURE_3D, GL.TEXTURE_2D_ARRAY]

/** Takes a target that names a two-dimensional image, and gives its texture's target and its face. */
export function splitTarget(target: number): [target: number, face: number] {
  const face = target - GL.TEXTURE_CUBE_MAP_POSITIVE_X
  if (face >= 0 && face < 6) return [GL.TEXTURE_CUBE_MAP, face]
  return target === GL.TEXTURE_2D ? [target, 0] : invalidEnum('target', target)
}

const maxSideOf = (target: number): number => (target === GL.TEXTURE_3D ? LIMITS.side3d : LIMITS.side)

export const checkLevel = (target: number, level: number): number =>
  checkIndex('level', level, Math.log2(maxSideOf(target)) + 1)

/** Where an image is in a texture. */
interface Place {
  texture: Texture
  level: number
  face: number
}

function placeOf(gl: State, given: number, level: number, isVolume: boolean): Place {
  const [target, face] = isVolume ? [checkEnum('target', given, VOLUME_TARGETS), 0] : splitTarget(given)
  return { texture: boundTexture(gl, target), level: checkLevel(target, level), face }
}

function checkNewImage({ texture, level }: Place, size: number[], border = 0): void {
  const { gl, target } = texture
  const [width, height, depth] = size
  const side = maxSideOf(target) >> level
  checkNotNegative('the sides', ...size)
  if (width > side || height > side || depth > (target === GL.TEXTURE_3D ? side : LIMITS.layers))
    invalidValue('the image is too large')
  if (target === GL.TEXTURE_CUBE_MAP && width !== height) invalidValue('the faces of a cube must be square')
  if (border) invalidValue('the border must be 0')
  if (level && !gl.isWebGL2 && !size.every(isPowerOfTwo))
    invalidValue('the sides of a mipmap must be powers of two')
  if (texture.immutableLevels) invalidOperation('the texture is immutable')
}

function checkDepth({ texture, level }: Place, format: PixelFormat, hasData: boolean): void {
  if (!format.depthBits) return
  const { gl, target } = texture
  if (gl.isWebGL2 ? target === GL.TEXTURE_3D : target !== GL.TEXTURE_2D || level || hasData)
    invalidOperation('depth cannot be given to this image')
}

/** `checkFormat` is given the image before the box is held against it. */
function imageToChange(
  { texture, level, face }: Place,
  corner: number[],
  size: number[],
  checkFormat: (image: Image) => void,
): Image {
  checkNotNegative('the offsets and the sides', ...corner, ...size)
  const image = texture.image(level, face) ?? invalidOperation('the level is not defined')
  checkFormat(image)
  if (image.size.some((side, axis) => corner[axis] + size[axis] > side))
    invalidValue('the box does not lie within the image')
  return image
}

function defineImage(
  gl: State,
  target: number,
  level: number,
  internalFormat: number,
  border: number,
  transfer: Transfer,
): void {
  const { size, data } = transfer
  const place = placeOf(gl, target, level, transfer.isVolume)
  const format = formatForData(gl, internalFormat, transfer.format, transfer.type)
  checkNewImage(place, size, border)
  checkDepth(place, format, data !== null)
  const texels = unpack(gl, format, transfer)
  const image = place.texture.define(level, place.face, { format, internalFormat, size }, !!texels)
  if (texels) writeTexels(image, [0, 0, 0], size, texels)
}

function changeImage(gl: State, target: number, level: number, corner: number[], transfer: Transfer): void {
  const place = placeOf(gl, target, level, transfer.isVolume)
  checkFormatAndType(gl, transfer.format, transfer.type)
  if (transfer.type === GL.FLOAT_32_UNSIGNED_INT_24_8_REV && ArrayBuffer.isView(transfer.data))
    invalidEnum('type', transfer.type)
  if (transfer.data === null && !gl.buffers.has(GL.PIXEL_UNPACK_BUFFER)) invalidValue('there are no pixels')
  const image = imageToChange(place, corner, transfer.size, ({ internalFormat, format: own }) => {
    const format = formatForData(gl, internalFormat, transfer.format, transfer.type)
    if (!gl.isWebGL2 && format !== own) invalidOperation('the type is not that of the image')
    checkDepth(place, format, true)
  })
  writeTexels(image, corner, transfer.size, unpack(gl, image.format, transfer)!)
}

const isDeep = (type: number): boolean =>
  PIXEL_TYPES.get(type)?.kind === 'float' || type === GL.UNSIGNED_INT_2_10_10_10_REV

/** The last arguments of each call with a size. */
type Data = [format: number, type: number, data: ArrayBufferView | number | object | null, offset?: number]

function transferOf(gl: State, size: number[], [format, type, given, offset = 0]: Data): Transfer {
  const isSource = typeof given === 'object' && given && !ArrayBuffer.isView(given)
  const data = isSource ? readSource(gl, given, isDeep(type)) : (given as PixelData)
  return { size: [size[0], size[1], size[2] ?? 1], isVolume: size.length > 2, format, type, data, offset }
}

/** For the calls that take all of a picture. */
function transferOfSource(gl: State, format: number, type: number, source: object): Transfer {
  const data: SourcePixels = readSource(gl, source, isDeep(type))
  return { size: [data.width, data.height, 1], isVolume: false, format, type, data, offset: 0 }
}

export function texImage2D(
  gl: State,
  target: number,
  level: number,
  internalFormat: number,
  ...rest: [number, number, object] | [number, number, number, ...Data]
): void {
  if (rest.length === 3)
    return defineImage(gl, target, level, internalFormat, 0, transferOfSource(gl, ...rest))
  const [width, height, border, ...data] = rest
  defineImage(gl, target, level, internalFormat, border, transferOf(gl, [width, height], data))
}

export function texImage3D(
  gl: State,
  target: number,
  level: number,
  internalFormat: number,
  width: number,
  height: number,
  depth: number,
  border: number,
  ...data: Data
): void {
  defineImage(gl, target, level, internalFormat, border, transferOf(gl, [width, height, depth], data))
}

export function texSubImage2D(
  gl: State,
  target: number,
  level: number,
  x: number,
  y: number,
  ...rest: [number, number, object] | [number, number, ...Data]
): void {
  if (rest.length === 3) return changeImage(gl, target, level, [x, y, 0], transferOfSource(gl, ...rest))
  const [width, height, ...data] = rest
  changeImage(gl, target, level, [x, y, 0], transferOf(gl, [width, height], data))
}

export function texSubImage3D(
  gl: State,
  target: number,
  level: number,
  x: number,
  y: number,
  z: number,
  width: number,
  height: number,
  depth: number,
  ...data: Data
): void {
  changeImage(gl, target, level, [x, y, z], transferOf(gl, [width, height, depth], data))
}

export function texStorage(
  gl: State,
  target: number,
  levels: number,
  internalFormat: number,
  width: number,
  height: number,
  depth?: number,
): void {
  const texture = boundTexture(
    gl,
    checkEnum('target', target, depth === undefined ? [GL.TEXTURE_2D, GL.TEXTURE_CUBE_MAP] : VOLUME_TARGETS),
  )
  const format = sizedTextureFormat(gl, internalFormat) ?? invalidEnum('internal format', internalFormat)
  const size = [width, height, depth ?? 1]
  if (Math.min(levels, ...size) < 1) invalidValue('the levels and the sides must be at least 1')
  const place = { texture, level: 0, face: 0 }
  checkNewImage(place, size)
  checkDepth(place, format, false)
  if (levels > countLevels(texture.shape, size)) invalidOperation('there are too many levels for the size')
  texture.makeImmutable(levels, { format, internalFormat, size })
}

export function generateMipmap(gl: State, target: number): void {
  const texture = boundTexture(gl, target)
  const [base, last] = texture.levelRange()
  if (!texture.hasLevels(base, base))
    invalidOperation('the base level is missing, or differs between the faces')
  const image = texture.image(base)!
  const { format, size } = image
  const isUnsized = !sizedFormat(image.internalFormat)
  const isFit =
    format.filters(gl) && (isUnsized ? !format.depthBits && !format.isSrgb : format.rendersColor(gl))
  if (!isFit) invalidOperation('mipmaps cannot be made in this format')
  if (!gl.isWebGL2 && !size.every(isPowerOfTwo)) invalidOperation('the sides must be powers of two')
  if (last <= base) return
  const { store, level } = texture.defineChain(base, last, image)
  generateLevels(store, level, level + last - base)
}

function checkFeedback(read: Plane, image: Image | undefined, layer: number): void {
  if (image?.slice && isSameSlice(read, layerOf(image, layer)))
    invalidOperation('the image is copied into itself')
}

function copyInto(
  image: Image,
  [left, bottom, layer]: number[],
  read: Plane,
  [x, y, width, height]: number[],
): void {
  if (isEmpty(image)) return
  blit(read, layerOf(image, layer), {
    source: [x, y, x + width, y + height],
    destination: [left, bottom, left + width, bottom + height],
  })
}

export function copyTexImage2D(
  gl: State,
  target: number,
  level: number,
  internalFormat: number,
  x: number,
  y: number,
  width: number,
  height: number,
  border: number,
): void {
  const place = placeOf(gl, target, level, false)
  const size = [width, height, 1]
  checkNewImage(place, size, border)
  const format = formatForCopy(gl, internalFormat, () => planeToRead(gl).read.format)
  const { read } = planeToRead(gl)
  checkFeedback(read, place.texture.image(level, place.face), 0)
  copyInto(place.texture.define(level, place.face, { format, internalFormat, size }), [0, 0, 0], read, [
    x,
    y,
    width,
    height,
  ])
}

function copySubImage(gl: State, place: Place, corner: number[], rectangle: number[]): void {
  const { read } = planeToRead(gl)
  const image = imageToChange(place, corner, [rectangle[2], rectangle[3], 1], ({ format }) =>
    checkCopy(read.format, format),
  )
  checkFeedback(read, image, corner[2])
  copyInto(image, corner, read, rectangle)
}

export function copyTexSubImage2D(
  gl: State,
  target: number,
  level: number,
  x: number,
  y: number,
  ...rectangle: number[]
): void {
  copySubImage(gl, placeOf(gl, target, level, false), [x, y, 0], rectangle)
}

export function copyTexSubImage3D(
  gl: State,
  target: number,
  level: number,
  x: number,
  y: number,
  z: number,
  ...rectangle: number[]
): void {
  copySubImage(gl, placeOf(gl, target, level, true), [x, y, z], rectangle)
}

/** Compressed formats all come with extensions, and none of those is offered. */
export function compressedTexImage(): never {
  throw new GLError(GL.INVALID_ENUM, 'no compressed format is supported')
}
