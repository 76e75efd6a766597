// Gives one phi to a variable that branches update in turn, such as a sum in a loop, or that nested branches hand
// outward. With a phi for each join, every quad would copy the value in and out again, even those that skip the branch.
import { isConstant } from '../../ir/builder.ts'
import { emptyList, listInOrder, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { comesRoundAgain, countUses, leavesBetween } from './positions.ts'

/** By phi: its `Get`s and `Set`s, in order. */
type Accesses = Map<Inst, Inst[]>

export function coalescePhis(root: Inst[]): void {
  if (!root.some((inst) => inst.body)) return
  const all = listInOrder(root)
  const accesses = findAccesses(all)
  const useCounts = countUses(all)
  const breaks = all.filter(({ op }) => op === Op.Break)

  const dropped = new Set<Inst>()
  const merge = (phi: Inst, into: Inst): void => {
    for (const access of accesses.get(phi)!) {
      access.args[0] = into
      accesses.get(into)!.push(access)
    }
    dropped.add(phi)
  }
  for (const handOut of all.filter(({ op }) => op === Op.Set)) {
    const [outer, value] = handOut.args
    if (!handsOutward(handOut, accesses, breaks)) continue
    for (const access of accesses.get(value.args[0])!) access.imm = 0
    merge(value.args[0], outer)
    dropped.add(handOut)
    if (useCounts[value.index] === 1) dropped.add(value)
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

function findAccesses(all: Inst[]): Accesses {
  const accesses: Accesses = new Map()
  for (let i = 0; i < all.length; i++) {
    const inst = all[i]
    if (inst.op === Op.Var) accesses.set(inst, emptyList())
    else if (inst.op === Op.Get || inst.op === Op.Set) accesses.get(inst.args[0])!.push(inst)
  }
  return accesses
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

export function remove(body: Inst[], dropped: Set<Inst>): void {
  for (const inst of body.splice(0)) {
    if (inst.body) remove(inst.body, dropped)
    if (inst.orElse) remove(inst.orElse, dropped)
    if (!dropped.has(inst)) body.push(inst)
  }
}
