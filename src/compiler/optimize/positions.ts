// Questions about where instructions stand, for the passes on phis. They rest on `listInOrder`.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** Whether an outer loop can enter this one again without declaring the phi anew. */
export function comesRoundAgain(phi: Inst, loop: Inst): boolean {
  for (let region = loop.parent; region !== phi.parent; region = region!.parent)
    if (region!.op === Op.Loop) return true
  return false
}

/** Whether a lane can leave a body between two of its instructions. */
export const leavesBetween = (breaks: Inst[], from: Inst, to: Inst): boolean =>
  breaks.some(
    ({ index, args: [target] }) => index > from.index && index < to.index && target.index < from.index,
  )
