// Checks a draw's attributes, and builds the code that fetches them.
import type { Inst } from '../../ir/ir.ts'
import type { Port } from '../../ir/module.ts'
import { arrayKindOf, type Buffer } from '../buffer/buffer.ts'
import { checkChoice, checkInteger, checkOptions, quoted } from '../core/errors.ts'
import type { KernelBuilder } from '../../kernels/builder.ts'
import { bytesOf } from '../core/resource.ts'
import { shapeOfType, type Layout } from '../../kernels/shader/layout.ts'
import type { Bindings } from '../shader/uniforms.ts'
import { unpackHalf } from '../../ir/math.ts'
import { gather } from '../../kernels/texture/quads.ts'
import type { PipelineInternal } from './pipeline.ts'
import { ATTRIBUTE_BYTES, DRAW } from '../../kernels/draw/record.ts'

/** Bits to a component. The packed types have 10, 10, 10 and 2. */
const TYPES = {
  float32: 32,
  float16: 16,
  int8: 8,
  uint8: 8,
  int16: 16,
  uint16: 16,
  int32: 32,
  uint32: 32,
  int10: 10,
  uint10: 10,
}

const TYPE_NAMES = /* @__PURE__ */ Object.keys(TYPES)

export type AttributeType = keyof typeof TYPES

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

/** What an attribute's code depends on. */
export interface AttributeFormat {
  type: AttributeType
  size: number
  normalized: boolean
  perInstance: boolean
  /** All of the above as one number, for keys. */
  code: number
}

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
      (value as Buffer).internal ||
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
  const buffer = (data as Buffer | undefined)?.internal
  if (!buffer?.addressIn && !ArrayBuffer.isView(data))
    throw new TypeError(`Attribute \`${name}\` needs a buffer or a typed array.`)

  const source = buffer?.source ?? arrayKindOf(data)
  const type = attribute.type ?? ARRAY_TYPES[source]
  if (!type)
    throw new TypeError(
      `Attribute \`${name}\` is ${source ? `a ${source}` : 'plain bytes'}: give its \`type\`, or use a Float32Array or an array of integers.`,
    )
  const typeIndex = TYPE_NAMES.indexOf(type)
  if (typeIndex < 0) checkChoice(`type of attribute \`${name}\`:`, type, TYPE_NAMES)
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
  const code = ((size * 16 + typeIndex) * 2 + +normalized) * 2 + +(divisor > 0)
  return { type, size, normalized, perInstance: divisor > 0, code }
}

/** Gives the input's scalars. `entry` is the offset of its place in the draw's `record`. */
export function fetchAttribute(
  b: KernelBuilder,
  input: Port,
  format: AttributeFormat | undefined,
  record: Inst,
  entry: number,
  [vertex, instance]: Inst[],
): Inst[] {
  const shape = shapeOfType(input.type)
  const columns = shape.columns * input.size
  const [start, stride, divisor] = [0, 4, 8].map((offset) => b.load(record, entry + offset))
  const address = b.iadd(start, b.imul(format?.perInstance ? b.udiv(instance, divisor) : vertex, stride))

  return Array.from({ length: columns }, (_, column) => {
    let components: Inst[] = []
    if (format) {
      const count = format.size / columns
      const bytes = TYPES[format.type] === 10 ? 4 : (count * TYPES[format.type]) / 8
      const offset = column * bytes
      const words =
        format.perInstance || bytes <= 4
          ? [0, 4, 8, 12].map((at) => b.load(address, offset + at))
          : gather(b, 4, address, offset)
      components = Array.from({ length: count }, (_unused, i) =>
        convert(b, words, i, format, shape.base === 'f'),
      )
    }
    return Array.from(
      { length: shape.rows },
      (_unused, row) => components[row] ?? b.value(+(row === 3), shape.base === 'f'),
    )
  }).flat()
}

function convert(
  b: KernelBuilder,
  words: Inst[],
  component: number,
  { type, normalized }: AttributeFormat,
  toFloat: boolean,
): Inst {
  const start = component * TYPES[type]
  const bits = Math.min(TYPES[type], 32 - (start % 32))
  const top = b.shl(words[start >> 5], 32 - bits - (start % 32))
  const isSigned = type[0] === 'i'
  const value = isSigned ? b.ishr(top, 32 - bits) : b.ushr(top, 32 - bits)
  if (type === 'float16') return unpackHalf(b, value)
  if (type === 'float32' || !toFloat) return value
  const number = type === 'uint32' ? b.utof(value) : b.itof(value)
  if (!normalized) return number
  return isSigned ? b.fmax(b.fdiv(number, 2 ** (bits - 1) - 1), -1) : b.fdiv(number, 2 ** bits - 1)
}
