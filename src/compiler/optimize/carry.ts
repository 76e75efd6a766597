// Moves the `Set`s that end a loop's body up to where their values are made. An engine can then store a value straight
// into its phi, where it would otherwise keep it and copy it in a pass of its own.
import { walk, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { comesRoundAgain, listInOrder } from './positions.ts'

export function carryEarly(root: Inst[]): void {
  const all = listInOrder(root)
  const lastReads = new Map<Inst, number>()
  for (const { op, args, mark } of all) if (op === Op.Get) lastReads.set(args[0], mark)
  for (const inst of all) if (inst.op === Op.Loop) moveSets(inst, lastReads)
}

function moveSets(loop: Inst, lastReads: Map<Inst, number>): void {
  const body = loop.body!
  /** By index in the body: where a value is made, and where a phi or its old value was last needed. */
  const latest = new Map<Inst, number>()
  let lastExit = 0
  const followers = body.map((): Inst[] => [])
  body.forEach((top, index) => {
    const [phi, value] = top.args
    if (top.op === Op.Set && value.shape && value.op !== Op.Get && phi.link !== loop) {
      // A lane that leaves must still have the old value, if anything reads it afterwards.
      const isReadElsewhere = comesRoundAgain(phi, loop) || lastReads.get(phi)! > top.mark
      index = Math.max(latest.get(phi) ?? 0, latest.get(value) ?? 0, isReadElsewhere ? lastExit : 0)
    }
    followers[index].push(top)
    walk([top], (inst) => {
      latest.set(inst, index)
      if (inst.op === Op.Break && inst.args[0].mark <= loop.mark) lastExit = index
      for (const arg of inst.args) {
        const needed = arg.op === Op.Get ? arg.args[0] : arg
        if (needed.op === Op.Var) latest.set(needed, Math.max(index, latest.get(needed) ?? 0))
      }
    })
  })
  loop.body = followers.flat()
}
