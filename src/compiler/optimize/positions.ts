// Questions about where instructions stand, for the passes on phis.
import { walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** Lists a function's instructions. Each one's `mark` becomes its position, and `link` the region that holds it. */
export function listInOrder(root: Inst[]): Inst[] {
  const all: Inst[] = []
  walk(root, (inst, region) => {
    inst.mark = all.push(inst)
    inst.link = region
  })
  return all
}

/** Whether an outer loop can enter this one again without declaring the phi anew. */
export function comesRoundAgain(phi: Inst, loop: Inst): boolean {
  for (let region = loop.link; region !== phi.link; region = region!.link)
    if (region!.op === Op.Loop) return true
  return false
}

/** Whether a lane can leave a body between two of its instructions. */
export const leavesBetween = (breaks: Inst[], from: Inst, to: Inst): boolean =>
  breaks.some(({ mark, args: [target] }) => mark > from.mark && mark < to.mark && target.mark < from.mark)
