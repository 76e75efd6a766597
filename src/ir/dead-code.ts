import { emptyList, listInOrder, tableFor, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'
import { OPS } from './ops.ts'

/** Removes, in place, whatever no effect depends on. A loop that may never end counts as an effect. */
export function removeDeadCode(body: Inst[]): void {
  const all = listInOrder(body)
  const isNeeded = new Uint8Array(all.length + 1)
  const pending = emptyList()
  // The `Set`s of a phi and the `Break`s of a region are needed only if it is. They form a linked list, by index.
  const firstDependent = tableFor(all)
  const nextDependent = tableFor(all)

  for (let i = 0; i < all.length; i++) {
    const inst = all[i]
    const { op, args, index } = inst
    if (OPS[op].hasEffect || (op === Op.Loop && !inst.imm)) pending.push(inst)
    else if (op === Op.Set || op === Op.Break) {
      nextDependent[index] = firstDependent[args[0].index]
      firstDependent[args[0].index] = index
    }
  }

  for (let inst; (inst = pending.pop());) {
    const { args, parent, index } = inst
    if (isNeeded[index]) continue
    isNeeded[index] = 1
    for (let i = 0; i < args.length; i++) if (!isNeeded[args[i].index]) pending.push(args[i])
    if (parent && !isNeeded[parent.index]) pending.push(parent)
    for (let next = firstDependent[index]; next; next = nextDependent[next]) pending.push(all[next - 1])
  }
  keepOnly(body, isNeeded)
}

function keepOnly(list: Inst[], isNeeded: Uint8Array): void {
  let kept = 0
  for (let i = 0; i < list.length; i++) {
    const inst = list[i]
    if (!isNeeded[inst.index]) continue
    list[kept++] = inst
    if (inst.body) keepOnly(inst.body, isNeeded)
    if (inst.orElse) keepOnly(inst.orElse, isNeeded)
  }
  list.length = kept
}
