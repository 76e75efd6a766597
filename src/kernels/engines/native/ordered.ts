// An `Ordered` region becomes one sweep in two forms, which cannot be cut. So it should hold as little as it can.
import type { Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'

/** Moves ahead of each such region the work that depends on nothing that it may change, such as its addresses. */
export function shrinkOrdered(list: Inst[] = []): void {
  for (const inst of list.splice(0)) {
    if (inst.op === Op.Ordered) {
      const inTurn = new Set<Inst>()
      for (const inner of inst.body!) {
        if (!OPS[inner.op].isPure || inner.args.some((arg) => inTurn.has(arg))) inTurn.add(inner)
        else list.push(inner)
      }
      inst.body = [...inTurn]
    } else if (inst.body) {
      shrinkOrdered(inst.body)
      shrinkOrdered(inst.orElse)
    }
    list.push(inst)
  }
}
