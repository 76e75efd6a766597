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

/** Whether a `Set` only passes a phi's last value to that of an outer join. */
function handsOutward(set: Inst, accesses: Accesses, breaks: Inst[]): boolean {
  const [outer, value] = set.args
  if (value.op !== Op.Get || value.parent !== set.parent) return false
  const [inner] = value.args
  if (inner.parent !== set.parent || inner === outer || !inner.shape !== !outer.shape) return false
  const own = accesses.get(inner)!
  const earlier = accesses.get(outer)!.filter(({ index }) => index < set.index)
  return (
    own.every(({ index }) => index <= value.index) &&
    !earlier.some(({ op, index }) => op === Op.Get || index > inner.index) &&
    // A `Set` only reaches all lanes if none keeps the first value.
    (own.some(reachesAll) || holdsFirstValue(outer, inner, earlier)) &&
    !leavesBetween(breaks, inner, set)
  )
}

const reachesAll = ({ imm }: Inst): boolean => imm > 0

/** Whether an outer phi, after those accesses, holds the first value of an inner one in the lanes that come to it. */
function holdsFirstValue(outer: Inst, inner: Inst, earlier: Inst[]): boolean {
  const [first, second] = [inner.args[0], outer.args[0]]
  if (first !== second && !(isConstant(first) && isConstant(second) && first.imm === second.imm)) return false
  // A lane takes one way to a join, and takes it once. But what a loop's own body sets is still there in the next round.
  return !earlier.some(reachesAll) && inner.parent?.op !== Op.Loop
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
