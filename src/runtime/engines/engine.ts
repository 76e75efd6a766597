import { PER_QUAD, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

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
  /** How many instructions it has. */
  size: number
}

/** Takes the address of the thread's scratch memory, and that of the call's arguments. */
export type Run = (scratch: number, call: number) => void

/** What an op runs for: nothing if it is uniform, and else columns, rows or all quads. */
export function domainOf(inst: Inst): number {
  const { op, args } = inst
  if (op === Op.Any && inst.imm) return args[0].shape & PER_QUAD
  if (op === Op.Pass || op === Op.Any || op === Op.Ordered) return PER_QUAD
  const domain = (op === Op.Set ? args[0] : inst).shape & PER_QUAD
  return domain && touchesMemory(inst) ? PER_QUAD : domain
}

export const touchesMemory = ({ op }: Inst): boolean => !Op.isPure(op) && (op < Op.Var || op > Op.Get)
