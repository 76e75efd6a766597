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
function shrink(list: Inst[]): number {
  const sizes: number[] = []
  let total = 0
  for (let i = 0; i < list.length; i++) {
    const { op, body, orElse } = list[i]
    sizes.push(
      !body ? 1 : op === Op.Sweep ? 1 + body.length : 1 + shrink(body) + (orElse ? shrink(orElse) : 0),
    )
    total += sizes[i]
  }
  return total > PART_SIZE ? divide(list, sizes, total) : total
}

/** Makes parts of about equal size of a whole list. */
function divide(list: Inst[], sizes: number[], total: number): number {
  const target = total / Math.ceil(total / PART_SIZE)
  let filled = Infinity
  list.splice(0).forEach((inst, i) => {
    if (filled + sizes[i] / 2 > target) {
      list.push(createInst(Op.Part, NO_ARGS, 0, emptyList()))
      filled = 0
    }
    list.at(-1)!.body!.push(inst)
    filled += sizes[i]
  })
  const left = list.length * CALL_SIZE
  return left > PART_SIZE
    ? divide(
        list,
        list.map(() => CALL_SIZE),
        left,
      )
    : left
}
