// Where each variable of a shader's interface lives. Lowering and reflection both read it, so they agree.
import type { Variable } from '../check/tree.ts'

/** How a type lies in memory, in bytes. Every scalar takes four. */
export interface Shape {
  size: number
  align: number
  /** From one of `Type.element` to the next: an array's element, a matrix's column, a vector's component. */
  stride: number
  /** The shape of `Type.element`. A row-major matrix has a stride of 4, and its columns have a wide one. */
  element: Shape | undefined
  /** Beside `Type.members`. */
  members: { offset: number; shape: Shape }[]
}

export type Place =
  /**
   * In the `UNIFORMS` space, tightly packed. Its samplers and images take the texture slots from `slot` on,
   * counted as `Type.opaques` and `Member.opaqueOffset` do.
   */
  | { kind: 'uniform'; offset: number; shape: Shape; slot: number }
  /** `block` indexes `Reflection.blocks`. An array's blocks follow one another, and `shape` is that of one. */
  | { kind: 'block'; block: number; shape: Shape }
  /** Atomic counters, four bytes each, from `offset` in one of `Reflection.blocks`. */
  | { kind: 'counter'; block: number; offset: number }
  | { kind: 'shared'; offset: number; shape: Shape }
  /** The slot of each scalar of the flattened value, built-ins included. Not always consecutive. */
  | { kind: 'input' | 'output'; slots: number[] }

export interface Layout {
  /** Has every variable of `Program.globals` whose storage is not 'global'. */
  places: Map<Variable, Place>
  uniformBytes: number
  sharedBytes: number
  textureSlots: number
  inputSlots: number
  outputSlots: number
  /** How many entries `Reflection.blocks` has. */
  blockCount: number
}

/** What the finished code touches. Each question is about a range, without its `end`. */
export interface Usage {
  uniformBytes(start: number, end: number): boolean
  blockBytes(block: number, start: number, end: number): boolean
  textureSlots(start: number, end: number): boolean
  inputSlots(start: number, end: number): boolean
  outputSlots(start: number, end: number): boolean
}
