// Gives one phi to a variable that branches update in turn, such as a sum in a loop, or that nested branches hand
// outward. With a phi for each join, every quad would copy the value in and out again, even those that skip the branch.
import { isConstant } from '../../ir/builder.ts'
import { listInOrder, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { comesRoundAgain, leavesBetween } from './positions.ts'

/** By phi: its `Get`s and `Set`s, in order. */
type Accesses = Map<Inst, Inst[]>

export function coalescePhis(root: Inst[]): void {
  if (!root.some((inst) => inst.body)) return
  const accesses: Accesses = new Map()
  const breaks: Inst[] = []
  const sets: Inst[] = []
  const uses = new Map<Inst, number>()
  for (const inst of listInOrder(root)) {
    if (inst.op === Op.Var) accesses.set(inst, [])
    else if (inst.op === Op.Get || inst.op === Op.Set) accesses.get(inst.args[0])!.push(inst)
    else if (inst.op === Op.Break) breaks.push(inst)
    if (inst.op === Op.Set) sets.push(inst)
    for (const arg of inst.args) if (arg.op === Op.Get) uses.set(arg, (uses.get(arg) ?? 0) + 1)
  }

  const dropped = new Set<Inst>()
  const merge = (phi: Inst, into: Inst): void => {
    for (const access of accesses.get(phi)!) {
      access.args[0] = into
      accesses.get(into)!.push(access)
    }
    dropped.add(phi)
  }
  for (const handOut of sets) {
    const [outer, value] = handOut.args
    if (!handsOutward(handOut, accesses, breaks)) continue
    for (const access of accesses.get(value.args[0])!) access.imm = 0
    merge(value.args[0], outer)
    dropped.add(handOut)
    if (uses.get(value) === 1) dropped.add(value)
    accesses.set(
      outer,
      accesses.get(outer)!.filter((access) => !dropped.has(access)),
    )
  }
  for (const list of accesses.values()) list.sort((x, y) => x.index - y.index)
  for (const phi of accesses.keys()) {
    const earlier = !dropped.has(phi) && sourceOf(phi)
    if (earlier && earlier.parent === phi.parent && accesses.get(earlier)!.at(-1) === phi.args[0])
      merge(phi, earlier)
  }
  for (const phi of accesses.keys()) {
    const carried = !dropped.has(phi) && sourceOf(phi)
    const handBack = carried && findHandBack(phi, carried, accesses, breaks)
    if (!handBack) continue
    merge(phi, carried)
    dropped.add(handBack)
  }
  if (dropped.size) remove(root, dropped)
}

/** Whether a `Set` only passes a phi's last value to that of an outer join, which still has the same first value. */
function handsOutward(set: Inst, accesses: Accesses, breaks: Inst[]): boolean {
  const [outer, value] = set.args
  if (value.op !== Op.Get || value.parent !== set.parent) return false
  const [inner] = value.args
  if (inner.parent !== set.parent || inner === outer || !inner.shape !== !outer.shape) return false
  const [first, second] = [inner.args[0], outer.args[0]]
  if (first !== second && !(isConstant(first) && isConstant(second) && first.imm === second.imm)) return false
  // A lane takes one way to a join, so only a `Set` that reaches all lanes can have changed it.
  const disturbs = ({ op, imm, index }: Inst): boolean =>
    index < set.index && (op === Op.Get || imm > 0 || index > inner.index)
  return (
    accesses.get(inner)!.every(({ index }) => index <= value.index) &&
    !accesses.get(outer)!.some(disturbs) &&
    !leavesBetween(breaks, inner, set)
  )
}

/** The phi whose value this one starts with, if that is read in the same body and varies as much. */
function sourceOf({ args: [initial], parent, shape }: Inst): Inst | undefined {
  const isAlike = initial.op === Op.Get && initial.parent === parent && !initial.shape === !shape
  return isAlike ? initial.args[0] : undefined
}

/** The `Set` by which a loop's body gives the phi's last value back to the one that it carries, if nothing can tell them apart. */
function findHandBack(phi: Inst, carried: Inst, accesses: Accesses, breaks: Inst[]): Inst | undefined {
  const loop = phi.parent
  if (loop?.op !== Op.Loop || carried.parent === loop) return undefined
  const [handBack, ...later] = accesses.get(carried)!.filter(({ index }) => index > phi.args[0].index)
  const last = accesses.get(phi)!.at(-1)
  if (
    handBack?.op !== Op.Set ||
    handBack.parent !== loop ||
    handBack.args[1] !== last ||
    last.parent !== loop
  )
    return undefined
  // A lane that leaves on the way must still have the old value, if anything reads it afterwards.
  const isReadElsewhere = later.length > 0 || comesRoundAgain(carried, loop)
  return isReadElsewhere && leavesBetween(breaks, phi, handBack) ? undefined : handBack
}

function remove(body: Inst[], dropped: Set<Inst>): void {
  for (const inst of body.splice(0)) {
    if (inst.body) remove(inst.body, dropped)
    if (inst.orElse) remove(inst.orElse, dropped)
    if (!dropped.has(inst)) body.push(inst)
  }
}
