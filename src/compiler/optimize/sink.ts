// Moves each pure instruction down into the innermost branch, and past the last early exit, that come before all
// its uses, so that lanes which go another way skip the work. Nothing moves into a loop.
import { emptyList, listInOrder, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'

/** A part of a body that ends with a region, or with the body. */
interface Stretch {
  /** The stretch that holds the body's region, and that region's op. */
  parent: Stretch | undefined
  op: number
  depth: number
  body: Inst[]
  /** How many stretches of the body follow it. */
  rank: number
  /** The nearest stretch of the body, from this one back, that follows a region which may leave the body. */
  afterExit: Stretch | undefined
  /** Its own instructions and those that move to its start, last first. */
  kept: Inst[]
  arrivals: Inst[]
}

export function sink(root: Inst[]): void {
  if (!root.some((inst) => inst.body)) return
  const stretches: Stretch[] = []
  /** By a value's index, the latest stretch that comes before every use seen so far. */
  const users = new Array<Stretch | undefined>(listInOrder(root).length + 1)
  const depths = new Map<Inst, number>()

  /** Goes backward. Gives the depth of the outermost region that the body breaks out of. */
  const visit = (body: Inst[], parent: Stretch | undefined, op: number): number => {
    const depth = parent ? parent.depth + 1 : 0
    const begin = (rank: number): Stretch =>
      stretches[
        stretches.push({
          parent,
          op,
          depth,
          body,
          rank,
          afterExit: undefined,
          kept: emptyList(),
          arrivals: emptyList(),
        }) - 1
      ]
    let home = begin(0)
    let outermost = Infinity
    /** The stretches passed since the last exit. */
    const passed: Stretch[] = []
    for (let inst; (inst = body.pop());) {
      if (inst.op === Op.Break) outermost = Math.min(outermost, depths.get(inst.args[0])!)
      if (inst.body) {
        const later = home
        depths.set(inst, depth)
        home = begin(later.rank + 1)
        const left = Math.min(
          visit(inst.body, home, inst.op),
          inst.orElse ? visit(inst.orElse, home, inst.op) : Infinity,
        )
        passed.push(later)
        if (left < depth) for (const stretch of passed.splice(0)) stretch.afterExit = later
        outermost = Math.min(outermost, left)
      }
      const target = OPS[inst.op].isPure ? placeFor(users[inst.index]!, home) : home
      if (target === home) home.kept.push(inst)
      else target.arrivals.push(inst)
      for (let i = 0; i < inst.args.length; i++) {
        const { op, index } = inst.args[i]
        if (op === Op.Const) continue
        const others = users[index]
        users[index] = others ? before(others, target) : target
      }
    }
    return outermost
  }
  visit(root, undefined, Op.Block)

  for (const { body, kept, arrivals } of stretches.reverse()) {
    for (const inst of kept.concat(arrivals).reverse()) body.push(inst)
  }
}

/** The last place from `home` to `used` that fewer lanes reach, and that lies in no further loop. */
function placeFor(used: Stretch, home: Stretch): Stretch {
  let best: Stretch | undefined
  for (; used.body !== home.body; used = used.parent!) {
    if (used.op === Op.Loop) best = undefined
    else best ??= used.afterExit ?? (used.op === Op.If ? used : undefined)
  }
  return best ?? used.afterExit ?? home
}

/** The latest stretch that comes before both. */
function before(a: Stretch, b: Stretch): Stretch {
  while (a.body !== b.body) {
    if (a.depth > b.depth) a = a.parent!
    else b = b.parent!
  }
  return a.rank > b.rank ? a : b
}
