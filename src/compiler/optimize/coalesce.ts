// Gives one phi to a variable that branches update in turn, such as a sum in a loop, or that nested branches hand
// outward. With a phi for each join, every quad would copy the value in and out again, even those that skip the branch.
import { isConstant } from '../../ir/builder.ts'
import { emptyList, listInOrder, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { comesRoundAgain, countUses, leavesBetween } from './positions.ts'

/** By phi: its `Get`s and `Set`s, in order. */
type Accesses = Map<Inst, Inst[]>

/** What the accesses ahead of some instruction have done to a phi. */
interface Past {
  lastIndex: number
  isRead: boolean
  isOverwritten: boolean
}

/** The state of the pass. */
interface Phis {
  accesses: Accesses
  breaks: Inst[]
  dropped: Set<Inst>
}

export function coalescePhis(root: Inst[]): void {
  if (!root.some((inst) => inst.body)) return
  const all = listInOrder(root)
  const accesses = findAccesses(all)
  const breaks = all.filter(({ op }) => op === Op.Break)
  const dropped = new Set<Inst>()
  const phis = { accesses, breaks, dropped }

  mergeNestedJoins(phis, all)
  for (const phi of accesses.keys())
    accesses.set(
      phi,
      keptAccesses(phis, phi).sort((x, y) => x.index - y.index),
    )
  for (const phi of accesses.keys()) {
    const earlier = !dropped.has(phi) && sourceOf(phi)
    if (earlier && earlier.parent === phi.parent && accesses.get(earlier)!.at(-1) === phi.args[0])
      merge(phis, phi, earlier)
  }
  for (const phi of accesses.keys()) {
    const carried = !dropped.has(phi) && sourceOf(phi)
    const handBack = carried && findHandBack(phi, carried, accesses, breaks)
    if (!handBack) continue
    merge(phis, phi, carried)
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

function merge({ accesses, dropped }: Phis, phi: Inst, into: Inst): void {
  for (const access of accesses.get(phi)!) {
    access.args[0] = into
    accesses.get(into)!.push(access)
  }
  dropped.add(phi)
}

const keptAccesses = ({ accesses, dropped }: Phis, phi: Inst): Inst[] =>
  accesses.get(phi)!.filter((access) => !dropped.has(access))

const reachesAll = ({ imm }: Inst): boolean => imm > 0

/** A join may have thousands of ways, so this goes forward once, and never looks back at an outer phi's accesses. */
function mergeNestedJoins(phis: Phis, all: Inst[]): void {
  const useCounts = countUses(all)
  const pasts = new Map<Inst, Past>()
  function note(access: Inst): void {
    const past = pasts.get(access.args[0])!
    past.lastIndex = Math.max(past.lastIndex, access.index)
    past.isRead ||= access.op === Op.Get
    past.isOverwritten ||= reachesAll(access)
  }

  for (let i = 0; i < all.length; i++) {
    const inst = all[i]
    const { op, args } = inst
    if (op === Op.Var) pasts.set(inst, { lastIndex: 0, isRead: false, isOverwritten: false })
    else if (op === Op.Set && handsOutward(phis, inst, pasts.get(args[0])!)) {
      const [outer, value] = args
      const [inner] = value.args
      phis.dropped.add(inst)
      if (useCounts[value.index] === 1) phis.dropped.add(value)
      merge(phis, inner, outer)
      for (const access of keptAccesses(phis, inner)) {
        access.imm = 0
        note(access)
      }
    } else if (op === Op.Get || op === Op.Set) note(inst)
  }
}

/** Whether a `Set` only passes a phi's last value to that of an outer join, which has that past. */
function handsOutward(phis: Phis, set: Inst, past: Past): boolean {
  const [outer, value] = set.args
  if (value.op !== Op.Get || value.parent !== set.parent) return false
  const [inner] = value.args
  if (inner.parent !== set.parent || inner === outer || !inner.shape !== !outer.shape) return false
  if (past.isRead || past.lastIndex > inner.index) return false
  const own = keptAccesses(phis, inner)
  return (
    own.every(({ index }) => index <= value.index) &&
    // A `Set` only reaches all lanes if none keeps the first value.
    (own.some(reachesAll) || holdsFirstValue(outer, inner, past)) &&
    !leavesBetween(phis.breaks, inner, set)
  )
}

/** Whether an outer phi holds the first value of an inner one, in the lanes that come to that. */
function holdsFirstValue(outer: Inst, inner: Inst, past: Past): boolean {
  const [first, second] = [inner.args[0], outer.args[0]]
  if (first !== second && !(isConstant(first) && isConstant(second) && first.imm === second.imm)) return false
  // A lane takes one way to a join, and takes it once. But what a loop's own body sets is still there in the next round.
  return !past.isOverwritten && inner.parent?.op !== Op.Loop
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
