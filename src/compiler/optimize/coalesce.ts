// Gives one phi to a variable that branches update in turn, such as a sum in a loop. With a phi for each join, every
// quad would copy the value in and out again, even those that skip the branch.
import { walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { comesRoundAgain } from './carry.ts'

/** By phi: its `Get`s and `Set`s, in order. */
type Accesses = Map<Inst, Inst[]>

/** While this pass runs, `mark` is an instruction's position and `link` the region that holds it. */
export function coalescePhis(root: Inst[]): void {
  const accesses: Accesses = new Map()
  const breaks: Inst[] = []
  let position = 0
  walk(root, (inst, region) => {
    inst.mark = position++
    inst.link = region
    if (inst.op === Op.Var) accesses.set(inst, [])
    else if (inst.op === Op.Get || inst.op === Op.Set) accesses.get(inst.args[0])!.push(inst)
    else if (inst.op === Op.Break) breaks.push(inst)
  })

  const dropped = new Set<Inst>()
  const merge = (phi: Inst, into: Inst): void => {
    for (const access of accesses.get(phi)!) {
      access.args[0] = into
      accesses.get(into)!.push(access)
    }
    dropped.add(phi)
  }
  for (const phi of accesses.keys()) {
    const earlier = sourceOf(phi)
    if (earlier && earlier.link === phi.link && accesses.get(earlier)!.at(-1) === phi.args[0])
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

/** The phi whose value this one starts with, if that is read in the same body and varies as much. */
function sourceOf({ args: [initial], link, shape }: Inst): Inst | undefined {
  const isAlike = initial.op === Op.Get && initial.link === link && !initial.shape === !shape
  return isAlike ? initial.args[0] : undefined
}

/** The `Set` by which a loop's body gives the phi's last value back to the one that it carries, if nothing can tell them apart. */
function findHandBack(phi: Inst, carried: Inst, accesses: Accesses, breaks: Inst[]): Inst | undefined {
  const loop = phi.link
  if (loop?.op !== Op.Loop || carried.link === loop) return undefined
  const [handBack, ...later] = accesses.get(carried)!.filter(({ mark }) => mark > phi.args[0].mark)
  const last = accesses.get(phi)!.at(-1)
  if (handBack?.op !== Op.Set || handBack.link !== loop || handBack.args[1] !== last || last.link !== loop)
    return undefined
  // A lane that leaves on the way must still have the old value, if anything reads it afterwards.
  const isReadElsewhere = later.length > 0 || comesRoundAgain(carried, loop)
  const leaves = ({ mark, args: [target] }: Inst): boolean =>
    mark > phi.mark && mark < handBack.mark && target.mark <= loop.mark
  return isReadElsewhere && breaks.some(leaves) ? undefined : handBack
}

function remove(body: Inst[], dropped: Set<Inst>): void {
  for (const inst of body.splice(0)) {
    if (inst.body) remove(inst.body, dropped)
    if (inst.orElse) remove(inst.orElse, dropped)
    if (!dropped.has(inst)) body.push(inst)
  }
}
