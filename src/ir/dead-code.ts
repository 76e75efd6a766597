import { walk, type Inst } from './ir.ts'
import * as Op from './opcodes.ts'

let pending: Inst[]
/** The `Set`s of each phi and the `Break`s of each region, which matter only if it does. */
let dependents: Map<Inst, Inst[]>

/** Removes, in place, whatever no effect depends on. */
export function removeDeadCode(body: Inst[]): void {
  pending = []
  dependents = new Map()
  walk(body, note)
  while (pending.length) pending.splice(0).forEach(keepSources)
  sweep(body)
}

function note(inst: Inst, region?: Inst): void {
  const { op, args } = inst
  inst.mark = 0
  inst.link = region
  if (Op.hasEffect(op) || (op === Op.Loop && !inst.imm)) keep(inst)
  else if ((op === Op.Set || op === Op.Break) && !dependents.get(args[0])?.push(inst))
    dependents.set(args[0], [inst])
}

function keep(inst: Inst): void {
  if (!inst.mark && !Op.isLeaf(inst.op)) inst.mark = pending.push(inst)
}

function keepSources(inst: Inst): void {
  inst.args.forEach(keep)
  if (inst.link) keep(inst.link)
  dependents.get(inst)?.forEach(keep)
}

function sweep(list: Inst[]): void {
  let kept = 0
  for (let i = 0; i < list.length; i++) {
    const inst = list[i]
    if (!inst.mark) continue
    list[kept++] = inst
    if (inst.body) sweep(inst.body)
    if (inst.orElse) sweep(inst.orElse)
  }
  list.length = kept
}
