// Builds the code that fetches a vertex shader's inputs.
import type { Inst } from '../../ir/ir.ts'
import { unpackHalf } from '../../ir/math.ts'
import type { Port } from '../../ir/module.ts'
import type { KernelBuilder } from '../builder.ts'
import { shapeOfType } from '../shader/layout.ts'
import { gather } from '../texture/quads.ts'

/** Bits to a component. The packed types have 10, 10, 10 and 2. */
export const TYPES = {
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

export type AttributeType = keyof typeof TYPES

/** What an attribute's code depends on. */
export interface AttributeFormat {
  type: AttributeType
  size: number
  normalized: boolean
  perInstance: boolean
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
