// Kernels run on a square batch of quads, numbered row by row: enough to hide the cost of a step, and few enough for the cache.
import { PER_QUAD, type Inst } from '../ir/ir.ts'
import * as Op from '../ir/opcodes.ts'
import { OPS } from '../ir/ops.ts'

export const BATCH_SIDE = 8
export const BATCH_QUADS = 64
export const QUAD_BYTES = 16

/** An op's domain is what it has to run for: each column, each row, each quad, or with 0 only once. */
export function domainOf(inst: Inst): number {
  const { op, args } = inst
  if (op === Op.Any && inst.imm) return args[0].shape & PER_QUAD
  if (op === Op.Pass || op === Op.Any || op === Op.Reduce || op === Op.Ordered) return PER_QUAD
  const domain = (op === Op.Set ? args[0] : inst).shape & PER_QUAD
  return domain && keepsItsPlace(inst) ? PER_QUAD : domain
}

/** Whether its order among other such ops matters: it branches, or touches memory that may change. */
export const keepsItsPlace = ({ op }: Inst): boolean => !OPS[op].isPure && !OPS[op].isPhi
