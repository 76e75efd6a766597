// From the words that an `Observe` logged to values.
import { bitsToFloat } from '../../ir/ir.ts'
import type { ValueType } from '../../ir/module.ts'
import type { SiteValue } from '../../ir/probe.ts'
import { shapeOfType } from '../../kernels/shader/layout.ts'

/** A vector is an array, a matrix one flat array of its columns, and a struct an object. */
export type Data = number | boolean | Data[] | { [member: string]: Data }

export interface Value {
  /** The variable's or the parameter's, if it has one. */
  name?: string
  type: string
  /** Missing for a sampler, an `out` parameter, and whatever holds more than 64 numbers. */
  value?: Data
}

export function readValue({ name, type, shape }: SiteValue, next: () => number): Value {
  return { ...(name && { name }), type, ...(shape && { value: readData(shape, next) }) }
}

function readData(shape: ValueType, next: () => number): Data {
  if (typeof shape === 'string') {
    const { columns, rows, base } = shapeOfScalars(shape)
    if (rows === 1) return fromWord(next(), base)
    const scalars = []
    while (scalars.length < columns * rows) scalars.push(fromWord(next(), base))
    return scalars
  }
  if ('element' in shape) return Array.from({ length: shape.length }, () => readData(shape.element, next))
  return Object.fromEntries(shape.members.map(({ name, type }) => [name, readData(type, next)]))
}

const shapes: Record<string, ReturnType<typeof shapeOfType>> = {}

/** A log may have millions of values, and few types. */
const shapeOfScalars = (type: string): ReturnType<typeof shapeOfType> => (shapes[type] ??= shapeOfType(type))

function fromWord(word: number, base: string): number | boolean {
  return base === 'f' ? bitsToFloat(word) : base === 'b' ? word !== 0 : base === 'u' ? word >>> 0 : word
}

/** The worse of what a float, a vector or a matrix holds. */
export function faultIn({ value }: Value): 'NaN' | 'infinity' | undefined {
  const scalars = Array.isArray(value) ? value : [value]
  if (scalars.some(Number.isNaN)) return 'NaN'
  return scalars.includes(Infinity) || scalars.includes(-Infinity) ? 'infinity' : undefined
}
