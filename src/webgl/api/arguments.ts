// Converts arguments as Web IDL does, so that the calls behind get only values of their declared types.
import { arrayKindOf } from '../../runtime/core/arrays.ts'
import { Handle, HANDLE_CLASSES } from '../objects/object.ts'
import { isImageSource } from '../pixels/sources.ts'

export type Converter = (value: any) => unknown

function refuse(expected: string): never {
  throw new TypeError(`An argument is not ${expected}.`)
}

const isView = ArrayBuffer.isView
const isBytes = (value: unknown): boolean =>
  isView(value) || Object.prototype.toString.call(value).endsWith('ArrayBuffer]')

const toLong = (value: number): number => (Number.isFinite(+value) ? Math.trunc(value) + 0 : 0)

function toList(value: unknown): unknown[] {
  if (Array.isArray(value)) return value
  return typeof value === 'object' && value && Symbol.iterator in value
    ? [...(value as unknown[])]
    : refuse('a list')
}

/** A typed array of that kind, or a list of anything that converts to numbers. */
const numbers =
  (kind: string, convert: (value: number) => number): Converter =>
  (value) => {
    if (!Array.isArray(value) && arrayKindOf(value) === kind) return value
    const list = toList(value) as number[]
    for (let i = 0; i < list.length; i++) if (convert(list[i]) !== list[i]) return Array.from(list, convert)
    return list
  }

const CONVERTERS: Record<string, Converter> = {
  uint: (value) => value >>> 0,
  int: (value) => value | 0,
  long: toLong,
  size: (value) => (toLong(value) < 0 ? 2 ** 64 + toLong(value) : toLong(value)),
  float: (value) => Math.fround(value),
  bool: (value) => !!value,
  string: (value) => `${value}`,
  strings: (value) => toList(value).map((item) => `${item}`),
  floats: numbers('Float32Array', (value) => +value),
  ints: numbers('Int32Array', (value) => value | 0),
  uints: numbers('Uint32Array', (value) => value >>> 0),
  view: (value) => (isView(value) ? value : refuse('a typed array')),
  bytes: (value) => (isBytes(value) ? value : refuse('an ArrayBuffer or a view of one')),
  source: (value) =>
    isImageSource(value) ? value : refuse('an image, a canvas, a video, a bitmap or image data'),
  // These stand for several overloads with the same count of arguments.
  bytesOrSize: (value) => (isBytes(value) ? value : toLong(value)),
  viewOrOffset: (value) => (isView(value) ? value : toLong(value)),
  pixels: (value) => (isView(value) || isImageSource(value) ? value : toLong(value)),
}

function objectOf(kind: string): Converter {
  return (value) => {
    const inside = Handle.insideOf(value)
    return inside?.kind === kind ? inside : refuse(`a WebGL${kind}`)
  }
}

/** Takes a word of a signature: a key of the table above or a kind of object, with `?` if it may be null. */
export function converterFor(word: string): Converter {
  const type = word.replace('?', '')
  const convert = type in HANDLE_CLASSES ? objectOf(type) : CONVERTERS[type]
  return type === word ? convert : (value) => (value == null ? null : convert(value))
}
