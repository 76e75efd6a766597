import { bytesOf } from '../../runtime/core/arrays.ts'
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
import { Buffer } from '../objects/buffer.ts'
import { deleteObject, exchange } from '../objects/object.ts'
import { elementBytesOf } from '../pixels/types.ts'
import type { State } from '../state.ts'

const TARGETS = [GL.ARRAY_BUFFER, GL.ELEMENT_ARRAY_BUFFER]
const COPY_TARGETS = [GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER]
const WEBGL2_TARGETS = [
  ...TARGETS,
  ...COPY_TARGETS,
  GL.PIXEL_PACK_BUFFER,
  GL.PIXEL_UNPACK_BUFFER,
  GL.TRANSFORM_FEEDBACK_BUFFER,
  GL.UNIFORM_BUFFER,
]
const USAGES = [GL.STATIC_DRAW, GL.DYNAMIC_DRAW, GL.STREAM_DRAW]
const WEBGL2_USAGES = [
  ...USAGES,
  GL.STATIC_READ,
  GL.DYNAMIC_READ,
  GL.STREAM_READ,
  GL.STATIC_COPY,
  GL.DYNAMIC_COPY,
  GL.STREAM_COPY,
]

const checkTarget = (gl: State, target: number): number =>
  checkEnum('target', target, gl.isWebGL2 ? WEBGL2_TARGETS : TARGETS)

const bufferAt = (gl: State, target: number): Buffer =>
  (checkTarget(gl, target) === GL.ELEMENT_ARRAY_BUFFER ? gl.vertexArray.indices : gl.buffers.get(target)) ??
  invalidOperation('no buffer is bound to the target')

/** For a call that reads or writes its bytes. */
export function boundBuffer(gl: State, target: number): Buffer {
  const buffer = bufferAt(gl, target)
  if (gl.feedback.uses(buffer) && (target !== GL.TRANSFORM_FEEDBACK_BUFFER || isBoundElsewhere(gl, buffer)))
    invalidOperation('the buffer is bound both for transform feedback and elsewhere')
  return buffer
}

/** Whether a buffer is bound to a target that may not share it with transform feedback. */
export const isBoundElsewhere = (gl: State, buffer: Buffer): boolean =>
  [...gl.buffers].some(([target, other]) => other === buffer && target !== GL.TRANSFORM_FEEDBACK_BUFFER) ||
  gl.uniformBuffers.some((range) => range?.buffer === buffer) ||
  gl.vertexArray.attributes.some((array) => array.buffer === buffer)

export const createBuffer = (gl: State): Buffer => new Buffer(gl)

export function deleteBuffer(gl: State, given: Buffer | null): void {
  deleteObject(gl, given, (buffer) => {
    for (const [target, bound] of gl.buffers) if (bound === buffer) gl.buffers.delete(target)
    gl.uniformBuffers.forEach((range, i) => range?.buffer === buffer && (gl.uniformBuffers[i] = undefined))
    gl.feedback.ranges.forEach((range, i) => range?.buffer === buffer && gl.feedback.bind(i, undefined))
    gl.vertexArray.detach(buffer)
  })
}

export function bindBuffer(gl: State, target: number, buffer: Buffer | null): void {
  gl.checkUsable(buffer)
  const isForIndices = checkTarget(gl, target) === GL.ELEMENT_ARRAY_BUFFER
  if (buffer && !buffer.wasBound) {
    buffer.wasBound = true
    buffer.holdsIndices = isForIndices
  }
  if (buffer && buffer.holdsIndices !== isForIndices && !COPY_TARGETS.includes(target))
    invalidOperation('a buffer cannot hold both indices and other data')
  if (isForIndices) gl.vertexArray.indices = exchange(gl.vertexArray.indices, buffer)
  else if (buffer) gl.buffers.set(target, buffer)
  else gl.buffers.delete(target)
}

export function bindBufferBase(
  gl: State,
  target: number,
  index: number,
  buffer: Buffer | null,
  offset = 0,
  size = 0,
): void {
  const isUniform =
    checkEnum('target', target, [GL.UNIFORM_BUFFER, GL.TRANSFORM_FEEDBACK_BUFFER]) === GL.UNIFORM_BUFFER
  checkIndex('index', index, isUniform ? LIMITS.blockBindings : LIMITS.separateCaptures)
  if (isUniform ? offset % LIMITS.blockAlignment : offset % 4 || size % 4)
    invalidValue('the range is not aligned')
  if (!isUniform && gl.feedback.recording) invalidOperation('transform feedback is active')
  bindBuffer(gl, target, buffer)
  const range = buffer ? { buffer, offset, size } : undefined
  if (isUniform) gl.uniformBuffers[index] = range
  else gl.feedback.bind(index, range)
}

export function bindBufferRange(
  gl: State,
  target: number,
  index: number,
  buffer: Buffer | null,
  offset: number,
  size: number,
): void {
  if (offset < 0 || (buffer && size <= 0))
    invalidValue('the range must not be empty, nor start before the buffer')
  bindBufferBase(gl, target, index, buffer, buffer ? offset : 0, buffer ? size : 0)
}

/** The bytes of `length` elements from `offset` on, or of all the rest. */
function partOf(data: AllowSharedBufferSource, offset = 0, length = 0): Uint8Array {
  const view = ArrayBuffer.isView(data) ? data : data.byteLength ? new Uint8Array(data) : new Uint8Array()
  const size = elementBytesOf(view)
  if ((offset + length) * size > view.byteLength)
    invalidValue('the offset and the length reach past the end of the array')
  if (!view.byteLength) return new Uint8Array()
  return bytesOf(view).subarray(offset * size, length ? (offset + length) * size : undefined)
}

export function bufferData(
  gl: State,
  target: number,
  data: AllowSharedBufferSource | number | null,
  usage: number,
  offset?: number,
  length?: number,
): void {
  if (data === null) invalidValue('there is no data')
  const buffer = boundBuffer(gl, target)
  checkEnum('usage', usage, gl.isWebGL2 ? WEBGL2_USAGES : USAGES)
  if (buffer.recordings) invalidOperation('transform feedback is using the buffer')
  const bytes = typeof data === 'number' ? undefined : partOf(data, offset, length)
  const size = bytes?.length ?? (data as number)
  if (size < 0 || size >= 2 ** 31) invalidValue('the size must be from 0 to less than 2 GiB')
  buffer.allocate(size)
  buffer.usage = usage
  if (bytes) buffer.bytesToWrite().set(bytes)
}

function checkPart(buffer: Buffer, offset: number, length: number): void {
  checkNotNegative('an offset and a size', offset, length)
  if (offset + length > buffer.size)
    invalidValue(`${length} bytes from ${offset} on do not fit a buffer of ${buffer.size}`)
}

export function bufferSubData(
  gl: State,
  target: number,
  at: number,
  data: AllowSharedBufferSource,
  offset?: number,
  length?: number,
): void {
  const buffer = boundBuffer(gl, target)
  const bytes = partOf(data, offset, length)
  checkPart(buffer, at, bytes.length)
  buffer.bytesToWrite(at, bytes.length).set(bytes)
}

export function getBufferSubData(
  gl: State,
  target: number,
  at: number,
  into: ArrayBufferView,
  offset?: number,
  length?: number,
): void {
  const buffer = boundBuffer(gl, target)
  if (target === GL.TRANSFORM_FEEDBACK_BUFFER && gl.feedback.recording)
    invalidOperation('transform feedback is active')
  const bytes = partOf(into, offset, length)
  checkPart(buffer, at, bytes.length)
  bytes.set(buffer.bytes(at, bytes.length))
}

export function copyBufferSubData(
  gl: State,
  readTarget: number,
  writeTarget: number,
  from: number,
  to: number,
  size: number,
): void {
  const [source, destination] = [boundBuffer(gl, readTarget), boundBuffer(gl, writeTarget)]
  checkPart(source, from, size)
  checkPart(destination, to, size)
  if (source.holdsIndices !== destination.holdsIndices)
    invalidOperation('indices and other data cannot be mixed')
  if (source === destination && Math.abs(from - to) < size) invalidValue('the ranges overlap')
  destination.bytesToWrite(to, size).set(source.bytes(from, size))
}

export function getBufferParameter(gl: State, target: number, name: number): number {
  if (name !== GL.BUFFER_SIZE && name !== GL.BUFFER_USAGE) invalidEnum('parameter', name)
  return bufferAt(gl, target)[name === GL.BUFFER_SIZE ? 'size' : 'usage']
}

export function getIndexedParameter(gl: State, name: number, index: number): Buffer | number | null {
  const uniform = [GL.UNIFORM_BUFFER_BINDING, GL.UNIFORM_BUFFER_START, GL.UNIFORM_BUFFER_SIZE]
  const feedback = [
    GL.TRANSFORM_FEEDBACK_BUFFER_BINDING,
    GL.TRANSFORM_FEEDBACK_BUFFER_START,
    GL.TRANSFORM_FEEDBACK_BUFFER_SIZE,
  ]
  const names = uniform.includes(name) ? uniform : feedback
  const field = names.indexOf(checkEnum('parameter', name, names))
  const range =
    names === uniform
      ? gl.uniformBuffers[checkIndex('index', index, LIMITS.blockBindings)]
      : gl.feedback.ranges[checkIndex('index', index, LIMITS.separateCaptures)]
  return [range?.buffer ?? null, range?.offset ?? 0, range?.size ?? 0][field]
}
