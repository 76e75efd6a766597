import { walk, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'

/** Removes, in place, whatever no effect depends on. */
export function removeDeadCode(body: Inst[]): void {
  const pending: Inst[] = []
  /** The `Set`s of each phi and the `Break`s of each region, which matter only if it does. */
  const dependents = new Map<Inst, Inst[]>()
  walk(body, (inst, region) => {
    const { op, args } = inst
    inst.mark = 0
    inst.link = region
    if (Op.hasEffect(op) || (op === Op.Loop && !inst.imm)) pending.push(inst)
    else if (op === Op.Set || op === Op.Break) {
      const list = dependents.get(args[0])
      if (list) list.push(inst)
      else dependents.set(args[0], [inst])
    }
  })

  for (let inst; (inst = pending.pop());) {
    if (inst.mark || Op.isLeaf(inst.op)) continue
    inst.mark = 1
    pending.push(...inst.args)
    if (inst.link) pending.push(inst.link)
    if (inst.op === Op.Var || inst.body) for (const other of dependents.get(inst) ?? []) pending.push(other)
  }

  const sweep = (list: Inst[]): void => {
    let kept = 0
    for (const inst of list) {
      if (!inst.mark) continue
      list[kept++] = inst
      if (inst.body) sweep(inst.body)
      if (inst.orElse) sweep(inst.orElse)
    }
    list.length = kept
  }
  sweep(body)
}
