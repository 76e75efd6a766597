// Moves the `Set`s that end a loop's body up to where their values are made. An engine can then store a value straight
// into its phi, where it would otherwise keep it and copy it in a pass of its own.
import { listInOrder, walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { comesRoundAgain } from './positions.ts'

export function carryEarly(root: Inst[]): void {
  if (!root.some((inst) => inst.body)) return
  const all = listInOrder(root)
  const lastReads = new Map<Inst, number>()
  for (const { op, args, index } of all) if (op === Op.Get) lastReads.set(args[0], index)
  for (const inst of all) if (inst.op === Op.Loop) moveSets(inst, lastReads)
}

function moveSets(loop: Inst, lastReads: Map<Inst, number>): void {
  const body = loop.body!
  /** By index in the body: where a value is made, and where a phi or its old value was last needed. */
  const latest = new Map<Inst, number>()
  let lastExit = 0
  const followers = body.map((): Inst[] => [])
  body.forEach((top, at) => {
    const [phi, value] = top.args
    if (top.op === Op.Set && value.shape && value.op !== Op.Get && phi.parent !== loop) {
      // A lane that leaves must still have the old value, if anything reads it afterwards.
      const isReadElsewhere = comesRoundAgain(phi, loop) || lastReads.get(phi)! > top.index
      at = Math.max(latest.get(phi) ?? 0, latest.get(value) ?? 0, isReadElsewhere ? lastExit : 0)
    }
    followers[at].push(top)
    walk([top], (inst) => {
      latest.set(inst, at)
      if (inst.op === Op.Break && inst.args[0].index <= loop.index) lastExit = at
      for (const arg of inst.args) {
        const needed = arg.op === Op.Get ? arg.args[0] : arg
        if (needed.op === Op.Var) latest.set(needed, Math.max(at, latest.get(needed) ?? 0))
      }
    })
  })
  body.length = 0
  for (const list of followers) for (const inst of list) body.push(inst)
}
