// Checks the arrays that a draw reads, and notes in its record where they are.
import { ATTRIBUTE_BYTES, DRAW } from '../../kernels/draw/record.ts'
import type { AttributeFormat } from '../../kernels/stages/attributes.ts'
import { invalidOperation } from '../errors.ts'
import type { Executable } from '../link/executable.ts'
import type { AttributeArray } from '../objects/vertex-array.ts'
import type { CurrentValue, State } from '../state.ts'

/** A current value is read as an array that no instance moves along. Its words need no conversion. */
const CONSTANT: AttributeFormat = { type: 'float32', size: 4, normalized: false, perInstance: true }

const scalarOfValue = (value: CurrentValue): string =>
  value instanceof Float32Array ? 'f' : value instanceof Int32Array ? 'i' : 'u'

const scalarOfArray = ({ isInteger, format }: AttributeArray): string => (isInteger ? format.type[0] : 'f')

export function checkArrays(gl: State, { inputs }: Executable): void {
  const { attributes } = gl.vertexArray
  for (let location = 0; location < attributes.length; location++) {
    const { isEnabled, buffer } = attributes[location]
    if (isEnabled && !buffer) invalidOperation(`attribute ${location} is enabled and has no buffer`)
    if (isEnabled && gl.feedback.uses(buffer))
      invalidOperation(`the buffer of attribute ${location} is bound for transform feedback`)
  }
  for (const { location, scalar, used } of inputs) {
    if (!used) continue
    const array = attributes[location]
    if (scalar !== (array.isEnabled ? scalarOfArray(array) : scalarOfValue(gl.currentValues[location])))
      invalidOperation(`attribute ${location} has another type of values than the shader takes`)
  }
}

/** Refuses a draw that would read past the end of a buffer. */
export function checkRanges(gl: State, { inputs }: Executable, vertices: number, instances: number): void {
  for (const { location, used } of inputs) {
    const array = used && gl.vertexArray.attributes[location]
    if (!array || !array.isEnabled) continue
    const { buffer, offset, stride, bytes, divisor } = array
    const count = divisor ? Math.ceil(instances / divisor) : vertices
    if (offset + (count - 1) * (stride || bytes) + bytes > buffer!.size)
      invalidOperation(`the draw reads past the end of the buffer of attribute ${location}`)
  }
}

export function bindArrays(
  gl: State,
  { inputs }: Executable,
  record: number,
): (AttributeFormat | undefined)[] {
  const { heap, records } = gl.runtime
  return inputs.map(({ location, used }, index) => {
    if (!used) return undefined
    const entry = (record + DRAW.attributes + index * ATTRIBUTE_BYTES) >> 2
    const { isEnabled, buffer, offset, stride, bytes, divisor, format } = gl.vertexArray.attributes[location]
    const address = isEnabled ? buffer!.address + offset : records.take(16)
    const { ints } = heap
    if (!isEnabled) ints.set(new Int32Array(gl.currentValues[location].buffer), address >> 2)
    ints[entry] = address
    ints[entry + 1] = isEnabled ? stride || bytes : 0
    ints[entry + 2] = isEnabled ? divisor : 1
    return isEnabled ? format : CONSTANT
  })
}
