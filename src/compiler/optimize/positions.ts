// The passes' questions about where instructions stand and are used. They rest on `listInOrder`.
import { tableFor, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { countLeading } from '../search.ts'

/** By index, how many arguments name each instruction. */
export function countUses(all: Inst[]): Int32Array {
  const counts = tableFor(all)
  for (let at = 0; at < all.length; at++) {
    const { args } = all[at]
    for (let i = 0; i < args.length; i++) counts[args[i].index]++
  }
  return counts
}

/** Gives each instruction that reads a value, once. */
export type UsersOf = (value: Inst) => Inst[]

/** With `isWanted`, only for the values that it picks by index. */
export function findUsers(all: Inst[], isWanted?: (index: number) => boolean): UsersOf {
  const users = new Array<Inst[] | undefined>(all.length + 1)
  for (const inst of all) {
    const { args } = inst
    for (let i = 0; i < args.length; i++) {
      const { index } = args[i]
      if (!index || (isWanted && !isWanted(index))) continue
      if (users[index]?.at(-1) !== inst) (users[index] ??= []).push(inst)
    }
  }
  return ({ index }) => users[index] ?? []
}

/** Whether an outer loop can enter this one again without declaring the phi anew. */
export function comesRoundAgain(phi: Inst, loop: Inst): boolean {
  for (let region = loop.parent; region !== phi.parent; region = region!.parent)
    if (region!.op === Op.Loop) return true
  return false
}

/** Whether a lane can leave a body between two of its instructions. `breaks` are all of a function's, in order. */
export function leavesBetween(breaks: Inst[], from: Inst, to: Inst): boolean {
  const first = countLeading(breaks.length, (at) => breaks[at].index < from.index)
  for (let at = first; at < breaks.length && breaks[at].index < to.index; at++)
    if (breaks[at].args[0].index < from.index) return true
  return false
}
