// Checks one uniform's value, and writes its numbers. It needs no context, so precompiled shaders use it too.
import type { Block, Field } from '../../ir/module.ts'
import type { Destination } from '../../kernels/shader/layout.ts'
import { arrayKindOf } from '../core/arrays.ts'
import { componentsOf } from './library-values.ts'

/** Two views of one memory. */
export interface Words {
  ints: Int32Array
  floats: Float32Array
}

/** A value's scalars or textures in a flat list, if they are whole elements that fit from element `first` on. */
export function itemsOf(
  { field: { size, array }, columns, rows }: Destination,
  value: unknown,
  first: number,
): ArrayLike<unknown> | undefined {
  const each = columns * rows || 1
  const whole = componentsOf(value)
  let items = (isList(whole) ? whole : [whole]) as ArrayLike<unknown>
  if (isList(componentsOf(items[0])))
    items = Array.from(items, componentsOf).flatMap((part) =>
      isList(part) && part.length === each ? [...part] : [{}],
    )
  const { length } = items
  return (length || array) && !(length % each) && first + length / each <= size ? items : undefined
}

export function refuseValue(
  { shader }: { shader: { name: string } },
  name: string,
  { type, size, array }: Field,
  expected: string,
): never {
  throw new TypeError(
    `Uniform \`${name}\` of ${shader.name} is a ${type}${array ? `[${size}]` : ''}: expected ${expected}${array ? ' for each element' : ''}.`,
  )
}

type BlockSize = Pick<Block, 'name' | 'byteLength'>

/** The part of a value that a block reads, or nothing if the value is not raw bytes. */
export function bytesOfBlock({ name, byteLength }: BlockSize, value: unknown): Uint8Array | undefined {
  const view = isArrayBuffer(value) ? new DataView(value) : value
  if (!ArrayBuffer.isView(view)) return undefined
  if (view.byteLength < byteLength)
    throw new RangeError(`Block \`${name}\` expects ${byteLength} bytes, not ${view.byteLength}.`)
  return new Uint8Array(view.buffer, view.byteOffset, byteLength)
}

export function refuseTwice({ name }: BlockSize): never {
  throw new TypeError(`Block \`${name}\` is given twice: give either its bytes or its members.`)
}

/** Gives false if a value is not of the uniform's kind. */
export function writeNumbers(
  address: number,
  { ints, floats }: Words,
  { field: { arrayStride = 0, matrixStride = 0, rowMajor }, columns, rows, base }: Destination,
  values: ArrayLike<unknown>,
  element: number,
): boolean {
  const words = base === 'f' ? floats : ints
  const columnStep = rowMajor ? 4 : matrixStride
  const rowStep = rowMajor ? matrixStride : 4
  for (let i = 0, row = 0, column = 0; i < values.length; i++) {
    const part = values[i] as number
    if (
      typeof part === 'number'
        ? base !== 'f' && base !== 'b' && part !== (base === 'i' ? part | 0 : part >>> 0)
        : base !== 'b' || typeof part !== 'boolean'
    )
      return false
    words[(address + element * arrayStride + column * columnStep + row * rowStep) >> 2] =
      base === 'b' ? +!!part : part
    if (++row < rows) continue
    row = 0
    if (++column < columns) continue
    column = 0
    element++
  }
  return true
}

/** Shared or not. `instanceof` would miss one from another realm, such as a test runner's sandbox or an iframe. */
const isArrayBuffer = (value: unknown): value is ArrayBufferLike => arrayKindOf(value).endsWith('ArrayBuffer')

/** Whether it is an object of values by name: not a list, a `Map` or raw bytes. */
export const isRecord = (value: unknown): boolean =>
  typeof value === 'object' &&
  !!value &&
  !(Symbol.iterator in value) &&
  !ArrayBuffer.isView(value) &&
  !isArrayBuffer(value)

const isList = (value: unknown): value is ArrayLike<unknown> & Iterable<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value)
