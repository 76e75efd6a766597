// Vertex arrays, and the values that attributes have without one.
import { TYPES, type AttributeType } from '../../kernels/stages/attributes.ts'
import { GL } from '../constants.ts'
import { checkIndex, checkNotNegative, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import { deleteObject, exchange } from '../objects/object.ts'
import { VertexArray, type AttributeArray } from '../objects/vertex-array.ts'
import type { State } from '../state.ts'

const SHORT_TYPES: [number, AttributeType][] = [
  [GL.BYTE, 'int8'],
  [GL.UNSIGNED_BYTE, 'uint8'],
  [GL.SHORT, 'int16'],
  [GL.UNSIGNED_SHORT, 'uint16'],
]
const WEBGL1_TYPES = new Map<number, AttributeType>([...SHORT_TYPES, [GL.FLOAT, 'float32']])
const INTEGER_TYPES = new Map<number, AttributeType>([
  ...SHORT_TYPES,
  [GL.INT, 'int32'],
  [GL.UNSIGNED_INT, 'uint32'],
])
const WEBGL2_TYPES = new Map<number, AttributeType>([
  ...WEBGL1_TYPES,
  ...INTEGER_TYPES,
  [GL.HALF_FLOAT, 'float16'],
  [GL.INT_2_10_10_10_REV, 'int10'],
  [GL.UNSIGNED_INT_2_10_10_10_REV, 'uint10'],
])
const MAX_STRIDE = 255

const checkLocation = (index: number): number => checkIndex('attribute', index, LIMITS.attributes)
const arrayAt = (gl: State, index: number): AttributeArray => gl.vertexArray.attributes[checkLocation(index)]

export const createVertexArray = (gl: State): VertexArray => new VertexArray(gl)

export function deleteVertexArray(gl: State, array: VertexArray | null): void {
  deleteObject(gl, array, () => gl.vertexArray === array && bindVertexArray(gl, null))
}

export function bindVertexArray(gl: State, array: VertexArray | null): void {
  gl.checkUsable(array)
  gl.vertexArray = array ?? gl.defaultVertexArray
  gl.vertexArray.wasBound = true
}

export function enableVertexAttribArray(gl: State, index: number): void {
  arrayAt(gl, index).isEnabled = true
}

export function disableVertexAttribArray(gl: State, index: number): void {
  arrayAt(gl, index).isEnabled = false
}

export function vertexAttribDivisor(gl: State, index: number, divisor: number): void {
  const array = arrayAt(gl, index)
  array.divisor = divisor
  array.format = { ...array.format, perInstance: divisor > 0 }
}

export function vertexAttribPointer(
  gl: State,
  index: number,
  size: number,
  type: number,
  normalized: boolean,
  stride: number,
  offset: number,
  isInteger = false,
): void {
  const array = arrayAt(gl, index)
  if (size < 1 || size > 4) invalidValue('the size must be from 1 to 4')
  const name =
    (isInteger ? INTEGER_TYPES : gl.isWebGL2 ? WEBGL2_TYPES : WEBGL1_TYPES).get(type) ??
    invalidEnum('type', type)
  checkIndex('stride', stride, MAX_STRIDE + 1)
  checkNotNegative('the offset', offset)
  const isPacked = TYPES[name] === 10
  const unit = isPacked ? 4 : TYPES[name] / 8
  if (isPacked && size !== 4) invalidOperation('a packed type has a size of 4')
  if (stride % unit || offset % unit)
    invalidOperation("the stride and the offset must be multiples of the type's size")
  const buffer = gl.buffers.get(GL.ARRAY_BUFFER) ?? null
  if (!buffer && offset) invalidOperation('no buffer is bound to ARRAY_BUFFER')
  array.buffer = exchange(array.buffer, buffer)
  array.type = type
  array.isInteger = isInteger
  array.stride = stride
  array.offset = offset
  array.bytes = isPacked ? unit : unit * size
  array.format = { type: name, size, normalized, perInstance: array.divisor > 0 }
}

export function vertexAttribIPointer(
  gl: State,
  index: number,
  size: number,
  type: number,
  stride: number,
  offset: number,
): void {
  vertexAttribPointer(gl, index, size, type, false, stride, offset, true)
}

type Words = Float32ArrayConstructor | Int32ArrayConstructor | Uint32ArrayConstructor

/** Makes `vertexAttrib3fv` or one of its like. */
export const currentValueSetter =
  (Words: Words, count: number) =>
  (gl: State, index: number, values: ArrayLike<number>): void => {
    if (values.length < count) invalidValue(`the array must have ${count} values`)
    gl.currentValues[checkLocation(index)] = new Words(
      [0, 0, 0, 1].map((unset, i) => (i < count ? values[i] : unset)),
    )
  }

export function getVertexAttrib(gl: State, index: number, name: number): unknown {
  const array = arrayAt(gl, index)
  switch (name) {
    case GL.VERTEX_ATTRIB_ARRAY_BUFFER_BINDING:
      return array.buffer
    case GL.VERTEX_ATTRIB_ARRAY_ENABLED:
      return array.isEnabled
    case GL.VERTEX_ATTRIB_ARRAY_SIZE:
      return array.format.size
    case GL.VERTEX_ATTRIB_ARRAY_STRIDE:
      return array.stride
    case GL.VERTEX_ATTRIB_ARRAY_TYPE:
      return array.type
    case GL.VERTEX_ATTRIB_ARRAY_NORMALIZED:
      return array.format.normalized
    case GL.CURRENT_VERTEX_ATTRIB:
      return gl.currentValues[index].slice()
  }
  if (name === GL.VERTEX_ATTRIB_ARRAY_INTEGER && gl.isWebGL2) return array.isInteger
  if (name === GL.VERTEX_ATTRIB_ARRAY_DIVISOR && gl.hasPromoted('ANGLE_instanced_arrays'))
    return array.divisor
  return invalidEnum('parameter', name)
}

export function getVertexAttribOffset(gl: State, index: number, name: number): number {
  return name === GL.VERTEX_ATTRIB_ARRAY_POINTER ? arrayAt(gl, index).offset : invalidEnum('parameter', name)
}
