// Cuts a large function into parts, each of which becomes a wasm function. V8 optimizes a huge function slowly and
// allocates its registers badly. Small ones tier up one by one, and only if they are hot.
import { createInst, emptyList, NO_ARGS, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'

/** In instructions of the IR. */
const PART_SIZE = 600
/** What the call of a part adds to its caller. */
const CALL_SIZE = 8

/** Gives the body as one `Part`, which holds the others. */
export function formParts(body: Inst[]): Inst {
  shrink(body)
  return createInst(Op.Part, NO_ARGS, 0, body)
}

/** Moves a list's instructions into parts until it is small enough. Gives the size that is left. */
function shrink(list = NO_ARGS): number {
  let sizes = list.map(
    ({ op, body, orElse }) => 1 + (op === Op.Sweep ? body!.length : shrink(body) + shrink(orElse)),
  )
  while (sum(sizes) > PART_SIZE) {
    const target = sum(sizes) / Math.ceil(sum(sizes) / PART_SIZE)
    let filled = Infinity
    list.splice(0).forEach((inst, i) => {
      if (filled + sizes[i] / 2 > target) {
        list.push(createInst(Op.Part, NO_ARGS, 0, emptyList()))
        filled = 0
      }
      list.at(-1)!.body!.push(inst)
      filled += sizes[i]
    })
    sizes = list.map(() => CALL_SIZE)
  }
  return sum(sizes)
}

const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0)
