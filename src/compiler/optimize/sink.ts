// Moves each pure instruction into the innermost branch that holds all its uses, so that lanes which
// skip the branch skip the work. Nothing moves into a loop.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

interface Body {
  parent: Body | undefined
  depth: number
  /** The op of the region that owns it. */
  op: number
  list: Inst[]
  /** What moves to its start, last first. */
  arrivals: Inst[]
}

export function sink(root: Inst[]): void {
  const bodies: Body[] = []
  /** For each value, the innermost body that holds every use seen so far. */
  const users = new Map<Inst, Body>()

  const visit = (list: Inst[], parent: Body | undefined, op: number): void => {
    const home: Body = { parent, depth: parent ? parent.depth + 1 : 0, op, list, arrivals: [] }
    bodies.push(home)
    let kept = list.length
    for (let i = list.length - 1; i >= 0; i--) {
      const inst = list[i]
      if (inst.body) visit(inst.body, home, inst.op)
      if (inst.orElse) visit(inst.orElse, home, inst.op)
      const target = Op.isPure(inst.op) ? branchFor(users.get(inst)!, home) : home
      if (target === home) list[--kept] = inst
      else target.arrivals.push(inst)
      for (const arg of inst.args) {
        if (arg.op === Op.Const) continue
        const others = users.get(arg)
        if (others !== target) users.set(arg, others ? commonBody(others, target) : target)
      }
    }
    list.splice(0, kept)
  }
  if (root.some((inst) => inst.body)) visit(root, undefined, Op.Block)

  for (const { list, arrivals } of bodies) {
    if (!arrivals.length) continue
    for (const inst of arrivals.reverse().concat(list.splice(0))) list.push(inst)
  }
}

/** The innermost side of an `If` on the way from `home` to `used` that lies in no further loop. */
function branchFor(used: Body, home: Body): Body {
  let best: Body | undefined
  for (let body = used; body !== home; body = body.parent!) {
    if (body.op === Op.Loop) best = undefined
    else if (body.op === Op.If) best ??= body
  }
  return best ?? home
}

function commonBody(a: Body, b: Body): Body {
  while (a !== b) {
    if (a.depth > b.depth) a = a.parent!
    else b = b.parent!
  }
  return a
}
