// Checks a draw's attributes, and notes in its record where they are.
import { ATTRIBUTE_BYTES, DRAW } from '../../kernels/draw/record.ts'
import { shapeOfType, type Layout } from '../../kernels/shader/layout.ts'
import { TYPES, type AttributeFormat, type AttributeType } from '../../kernels/stages/attributes.ts'
import type { Buffer, BufferState } from '../buffer/buffer.ts'
import { arrayKindOf, bytesOf } from '../core/arrays.ts'
import { checkChoice, checkInteger, checkOptions, quoted } from '../core/errors.ts'
import type { Bindings } from '../shader/uniforms.ts'
import type { PipelineInternal } from './pipeline.ts'

const TYPE_NAMES = /* @__PURE__ */ Object.keys(TYPES)

export interface Attribute {
  /** A typed array is copied for this draw alone. */
  data: Buffer | ArrayBufferView
  /** Components to a vertex: columns times rows for a matrix. By default, as many as the input has. */
  size?: number
  /** By default, that of the array that the data came from. */
  type?: AttributeType
  /** Maps integers to 0..1 or -1..1. */
  normalized?: boolean
  /** In bytes, like `stride`, which by default leaves no gaps. */
  offset?: number
  stride?: number
  /** Advances once every so many instances, and not by vertex. */
  divisor?: number
}

export type Attributes = Record<string, Attribute | Attribute['data'] | undefined>

const ARRAY_TYPES: Record<string, AttributeType> = {
  Float32Array: 'float32',
  Float16Array: 'float16',
  Int8Array: 'int8',
  Uint8Array: 'uint8',
  Uint8ClampedArray: 'uint8',
  Int16Array: 'int16',
  Uint16Array: 'uint16',
  Int32Array: 'int32',
  Uint32Array: 'uint32',
}

/** What every draw asks about an input of a vertex shader. */
export interface Input {
  name: string
  type: string
  used: boolean
  columns: number
  rows: number
  takesFloats: boolean
  /** For messages. */
  sizeName: string
}

export function inputsOf({ shader }: Layout): Input[] {
  return shader.reflection.inputs.map(({ name, type, used, size }) => {
    const shape = shapeOfType(type)
    const columns = shape.columns * size
    const sizeName = `${name}.size${columns > 1 ? ` / ${columns}` : ''}`
    return { name, type, used, columns, rows: shape.rows, takesFloats: shape.base === 'f', sizeName }
  })
}

/** The numbers of vertices and of instances that a draw reads. */
type Limits = [vertices: number, instances: number]

/** Writes where each input's data is into the draw's record, and gives the formats by input. `bindings` are the vertex shader's. */
export function bindAttributes(
  bindings: Bindings,
  { vertex, inputs }: PipelineInternal,
  given: Attributes,
  record: number,
  limits: Limits,
): (AttributeFormat | undefined)[] {
  const formats = new Array<AttributeFormat | undefined>(inputs.length)
  for (const name in given) {
    let index = inputs.length - 1
    while (index >= 0 && inputs[index].name !== name) index--
    if (index < 0) {
      const names = quoted(inputs.map((input) => input.name))
      throw new TypeError(`No attribute \`${name}\` in ${vertex.shader.name}: expected one of ${names}.`)
    }
    const value = Object.hasOwn(given, name) && given[name]
    if (!value) continue
    const isBare =
      typeof value !== 'object' ||
      (value as Buffer).byteLength !== undefined ||
      (value as BufferState).internal ||
      Array.isArray(value)
    const attribute = (isBare ? { data: value } : value) as Attribute
    const entry = record + DRAW.attributes + index * ATTRIBUTE_BYTES
    formats[index] = bindAttribute(bindings, inputs[index], attribute, entry, limits)
  }
  return formats
}

function bindAttribute(
  { context, reads }: Bindings,
  input: Input,
  attribute: Attribute,
  entry: number,
  limits: Limits,
): AttributeFormat {
  checkOptions('attribute', attribute, 'data size type normalized offset stride divisor')
  const { name, columns } = input
  const { data, normalized = false, offset = 0, divisor = 0 } = attribute
  const buffer = (data as BufferState | undefined)?.internal
  if (!buffer?.addressIn && !ArrayBuffer.isView(data))
    throw new TypeError(`Attribute \`${name}\` needs a buffer or a typed array.`)

  const source = buffer?.source ?? arrayKindOf(data)
  const type = attribute.type ?? ARRAY_TYPES[source]
  if (!type)
    throw new TypeError(
      `Attribute \`${name}\` is ${source ? `a ${source}` : 'plain bytes'}: give its \`type\`, or use a Float32Array or an array of integers.`,
    )
  if (!TYPE_NAMES.includes(type)) checkChoice(`type of attribute \`${name}\`:`, type, TYPE_NAMES)
  const bits = TYPES[type]
  const isPacked = bits === 10
  const size = attribute.size ?? columns * (isPacked ? 4 : input.rows)
  checkInteger(input.sizeName, size / columns, isPacked ? 4 : 1, 4)
  if (!input.takesFloats && (normalized || type[0] === 'f'))
    throw new TypeError(`Attribute \`${name}\` is a ${input.type}, so its data must be plain integers.`)

  const bytes = isPacked ? size : (size * bits) / 8
  const stride = checkInteger('stride', attribute.stride || bytes, 1, 2 ** 16)
  const count = checkInteger('divisor', divisor, 0, 2 ** 31 - 1) ? Math.ceil(limits[1] / divisor) : limits[0]
  const available = Math.max(
    Math.floor((data.byteLength - checkInteger('offset', offset, 0, 2 ** 31) - bytes) / stride) + 1,
    0,
  )
  if (count > available && input.used) {
    throw new RangeError(
      `Attribute \`${name}\` has data for ${available} ${divisor ? 'steps' : 'vertices'}, but the draw reads number ${count - 1}.`,
    )
  }

  const address = buffer ? buffer.addressIn(context) : context.records.take(data.byteLength)
  if (!buffer) context.heap.bytes.set(bytesOf(data as ArrayBufferView), address)
  else if (input.used) reads.push(buffer.contents)
  const { ints } = context.heap
  ints[entry >> 2] = address + offset
  ints[(entry >> 2) + 1] = stride
  ints[(entry >> 2) + 2] = divisor
  return { type, size, normalized, perInstance: divisor > 0 }
}
