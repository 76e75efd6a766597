// Writes each kind of uniform. A generated module says which of these functions each of its names takes.
import type { Destination } from '../../kernels/shader/layout.ts'
import type { Names } from '../shader/names.ts'
import type { PlainImage } from '../shader/plain-image.ts'
import {
  bytesOfBlock,
  itemsOf,
  refuseTwice,
  refuseValue,
  writeNumbers,
  type Words,
} from '../shader/values.ts'

/** What one `render` is given. It is gathered outside the memory, since a user's getter could start another. */
export interface Draft extends Words {
  layout: Names<Place>
  /** By texture slot. */
  images: PlainImage[]
  /** By a block's address, whether it was given as bytes. Nothing, if it has not been given at all. */
  isWhole: Record<number, boolean>
}

export interface Place {
  write(draft: Draft, name: string, value: unknown, first: number): boolean
}

/** The offset of a field of numbers is its address. */
export interface FieldPlace extends Destination {
  /** What one element takes, for messages. */
  expected: string
}

interface BlockPlace {
  name: string
  address: number
  byteLength: number
}

export function writeValue(
  this: FieldPlace,
  draft: Draft,
  name: string,
  value: unknown,
  first: number,
): true {
  const items = itemsOf(this, value, first)
  if (items && writeNumbers(this.field.offset, draft, this, items, first)) return true
  refuseValue(draft.layout, name, this.field, this.expected)
}

export function writeMember(
  this: FieldPlace & { owner: BlockPlace },
  draft: Draft,
  name: string,
  value: unknown,
  first: number,
): true {
  if (draft.isWhole[this.owner.address]) refuseTwice(this.owner)
  draft.isWhole[this.owner.address] = false
  return writeValue.call(this, draft, name, value, first)
}

export function writeBlock(this: BlockPlace, draft: Draft, _name: string, value: unknown): boolean {
  const bytes = bytesOfBlock(this, value)
  if (!bytes) return false
  if (this.address in draft.isWhole) refuseTwice(this)
  new Uint8Array(draft.ints.buffer).set(bytes, this.address)
  return (draft.isWhole[this.address] = true)
}

export function refuseTexture(this: FieldPlace, { layout }: Draft, name: string): never {
  throw new TypeError(
    `Uniform \`${name}\` of ${layout.shader.name} is a ${this.field.type}, and a precompiled \`render\` takes images only for a sampler2D: use the runtime.`,
  )
}
