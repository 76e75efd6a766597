// Draws and clears.
import { clear as clearTarget, type ClearOptions } from '../../runtime/raster/clear.ts'
import { ALL_BUFFER_BITS, GL } from '../constants.ts'
import { checkCapture } from '../draw/capture.ts'
import { checkDraw, draw, planesToDraw } from '../draw/draw.ts'
import { ArrayCache, type IndexBytes } from '../draw/primitives.ts'
import { checkRanges } from '../draw/vertices.ts'
import { MODE } from '../enums.ts'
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
import type { Planes } from '../objects/planes.ts'
import type { State } from '../state.ts'

const arrays = new ArrayCache()

function checkSize(count: number, instances: number): void {
  if (count > LIMITS.count || count * instances >= 2 ** 31)
    throw new GLError(GL.OUT_OF_MEMORY, 'the draw has too many vertices')
}

export function drawArrays(gl: State, mode: number, first: number, count: number, instances = 1): void {
  const primitive = MODE.get(mode) ?? invalidEnum('mode', mode)
  checkNotNegative('the first vertex and the counts', first, count, instances)
  const checked = checkDraw(gl, mode)
  if (gl.feedback.isCapturing) checkCapture(gl, checked.executable, mode, count, instances)
  if (!count || !instances) return
  if (first + count > 2 ** 31) invalidOperation('the last vertex has too high a number')
  checkRanges(gl, checked.executable, first + count, instances)
  checkSize(count, instances)
  draw(gl, checked, arrays.assemble(primitive, first, count), instances)
}

function indexBytesOf(gl: State, type: number): IndexBytes {
  if (type === GL.UNSIGNED_INT && gl.hasPromoted('OES_element_index_uint')) return 4
  return type === GL.UNSIGNED_SHORT ? 2 : type === GL.UNSIGNED_BYTE ? 1 : invalidEnum('type', type)
}

export function drawElements(
  gl: State,
  mode: number,
  count: number,
  type: number,
  offset: number,
  instances = 1,
): void {
  const primitive = MODE.get(mode) ?? invalidEnum('mode', mode)
  const bytes = indexBytesOf(gl, type)
  checkNotNegative('the offset and the counts', offset, count, instances)
  if (offset % bytes) invalidOperation("the offset is no multiple of the type's size")
  const checked = checkDraw(gl, mode)
  if (gl.feedback.isCapturing) invalidOperation('transform feedback cannot capture a draw with indices')
  const buffer = gl.vertexArray.indices ?? invalidOperation('no buffer is bound to ELEMENT_ARRAY_BUFFER')
  if (!count || !instances) return
  if (offset + count * bytes > buffer.size) invalidOperation('the draw reads past the end of its indices')
  checkSize(count, instances)
  const assembly = buffer.indexCache.assemble(buffer, primitive, count, bytes, offset)
  if (assembly.limit) checkRanges(gl, checked.executable, assembly.limit, instances)
  draw(gl, checked, assembly, instances)
}

export function drawRangeElements(
  gl: State,
  mode: number,
  start: number,
  end: number,
  count: number,
  type: number,
  offset: number,
): void {
  if (end < start) invalidValue('the range ends before it starts')
  drawElements(gl, mode, count, type, offset)
}

const FLOAT_MAX = 3.4028234e38
const finite = (value: number): number => Math.min(Math.max(value || 0, -FLOAT_MAX), FLOAT_MAX)

/** Clears within the scissor and the write masks. `color` has the values for each draw buffer that is to be cleared. */
function clearPlanes(
  gl: State,
  planes: Planes,
  color: (number[] | undefined)[],
  depth?: number,
  stencil?: number,
): void {
  const { fixed } = gl
  const [left, bottom, right, top] = gl.scissorBounds(planes.width, planes.height)
  if (!planes.target || left >= right || bottom >= top || fixed.isEnabled(GL.RASTERIZER_DISCARD)) return
  const isWhole = right - left === planes.width && top - bottom === planes.height
  const options: ClearOptions = {
    color:
      color.length && fixed.colorMask.includes(true) ? color.map((values) => values?.map(finite)) : undefined,
    depth: planes.depth && fixed.depthMask && depth !== undefined ? finite(depth) : undefined,
    stencil: planes.stencil && stencil !== undefined ? stencil & 255 : undefined,
    colorMask: fixed.colorMask,
    stencilMask: fixed.stencil[0].writeMask & 255,
    scissor: isWhole ? undefined : [left, bottom, right - left, top - bottom],
  }
  clearTarget(planes.target, options)
}

/** The bits of the drawing buffer's planes of which a clear would leave nothing. */
function overwritten({ fixed, drawFramebuffer, drawingBuffer }: State): number {
  if (drawFramebuffer || fixed.isEnabled(GL.SCISSOR_TEST) || fixed.isEnabled(GL.RASTERIZER_DISCARD)) return 0
  const color =
    drawingBuffer.drawBuffer !== GL.NONE && !fixed.colorMask.includes(false) ? GL.COLOR_BUFFER_BIT : 0
  const stencil = (fixed.stencil[0].writeMask & 255) === 255 ? GL.STENCIL_BUFFER_BIT : 0
  return color | stencil | (fixed.depthMask ? GL.DEPTH_BUFFER_BIT : 0)
}

export function clear(gl: State, mask: number): void {
  if (mask & ~ALL_BUFFER_BITS) invalidValue('the mask has a bit that names no buffer')
  gl.drawingBuffer.forgoClear(mask & overwritten(gl))
  const planes = planesToDraw(gl)
  const colors = mask & GL.COLOR_BUFFER_BIT ? planes.colors : []
  if (colors.some((plane) => plane && plane.format.scalar !== 'f'))
    invalidOperation('integers are cleared with `clearBuffer`')
  const depth = mask & GL.DEPTH_BUFFER_BIT ? gl.clearDepth : undefined
  const stencil = mask & GL.STENCIL_BUFFER_BIT ? gl.clearStencil : undefined
  clearPlanes(
    gl,
    planes,
    colors.map(() => gl.clearColor),
    depth,
    stencil,
  )
}

/** Makes `clearBufferfv` or one of its like, which can clear those buffers. */
const bufferClearer =
  (scalar: string, buffers: number[]) =>
  (gl: State, buffer: number, index: number, list: ArrayLike<number>, offset = 0): void => {
    const isColor = checkEnum('buffer', buffer, buffers) === GL.COLOR
    checkIndex('draw buffer', index, isColor ? LIMITS.drawBuffers : 1)
    const values = Array.from(list).slice(offset, offset + 4)
    if (values.length < (isColor ? 4 : 1)) invalidValue('the array has too few values')
    const planes = planesToDraw(gl)
    if (!isColor)
      return buffer === GL.DEPTH
        ? clearPlanes(gl, planes, [], values[0])
        : clearPlanes(gl, planes, [], undefined, values[0])
    if ((planes.colors[index]?.format.scalar ?? scalar) !== scalar)
      invalidOperation('the buffer holds another type of values')
    clearPlanes(
      gl,
      planes,
      planes.colors.map((_, i) => (i === index ? values : undefined)),
    )
  }

export const clearBufferfv = bufferClearer('f', [GL.COLOR, GL.DEPTH])
export const clearBufferiv = bufferClearer('i', [GL.COLOR, GL.STENCIL])
export const clearBufferuiv = bufferClearer('u', [GL.COLOR])

export function clearBufferfi(
  gl: State,
  buffer: number,
  index: number,
  depth: number,
  stencil: number,
): void {
  checkEnum('buffer', buffer, [GL.DEPTH_STENCIL])
  checkIndex('draw buffer', index, 1)
  clearPlanes(gl, planesToDraw(gl), [], depth, stencil)
}

export function flush(gl: State): void {
  gl.flush()
}
