import type { Inst } from '../../ir/ir.ts'

/** Kernels run on a square batch of quads, numbered row by row: enough to hide the cost of a step, and few enough for the cache. */
export const BATCH_SIDE = 8
export const BATCH_QUADS = 64

/** What engines need of a `WebAssembly.Memory`. */
export interface Memory {
  readonly buffer: ArrayBufferLike
  grow: (pages: number) => unknown
}

/** IR whose branches are all uniform, and how many quads run it at once. */
export interface KernelCode {
  functions: Inst[][]
  quads: number
  /** How much of its thread's scratch memory it uses. An engine may add to that. */
  scratchBytes: number
}

/** Takes the address of the thread's scratch memory, and that of the call's arguments. */
export type Run = (scratch: number, call: number) => void
