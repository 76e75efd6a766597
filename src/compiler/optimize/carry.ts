// Moves the `Set`s that end a loop's body up to where their values are made. An engine can then store a value straight
// into its phi, where it would otherwise keep it and copy it in a pass of its own.
import { emptyList, listInOrder, walk, type Inst } from '../../ir/ir.ts'
import { mapList } from '../../ir/lists.ts'
import * as Op from '../../ir/opcodes.ts'
import { findLastReads } from '../../ir/shapes.ts'
import { comesRoundAgain } from './positions.ts'

export function carryEarly(root: Inst[]): void {
  if (!root.some((inst) => inst.body)) return
  const all = listInOrder(root)
  const lastReads = findLastReads(all)
  for (const loop of all.filter(isLoop)) moveSets(loop, lastReads)
}

const isCarried = ({ op, args }: Inst, loop: Inst): boolean =>
  op === Op.Set && args[1].shape > 0 && args[1].op !== Op.Get && args[0].parent !== loop

const isLoop = ({ op }: Inst): boolean => op === Op.Loop

function moveSets(loop: Inst, lastReads: Int32Array): void {
  const body = loop.body!
  /** By index in the body: where a value is made, and where a phi or its old value was last needed. */
  const latest = new Map<Inst, number>()
  let lastExit = 0
  const followers = mapList(body, emptyList)
  body.forEach((top, at) => {
    if (isCarried(top, loop)) {
      const [phi, value] = top.args
      // A lane that leaves must still have the old value, if anything reads it afterwards.
      const isReadElsewhere = comesRoundAgain(phi, loop) || lastReads[phi.index] > top.index
      at = Math.max(latest.get(phi) ?? 0, latest.get(value) ?? 0, isReadElsewhere ? lastExit : 0)
    }
    followers[at].push(top)
    walk([top], (inst) => {
      latest.set(inst, at)
      if (inst.op === Op.Break && inst.args[0].index <= loop.index) lastExit = at
      const { args } = inst
      for (let i = 0; i < args.length; i++) {
        const needed = args[i].op === Op.Get ? args[i].args[0] : args[i]
        if (needed.op === Op.Var) latest.set(needed, Math.max(at, latest.get(needed) ?? 0))
      }
    })
  })
  body.length = 0
  for (const list of followers) for (const inst of list) body.push(inst)
}
