// What the rest of its function needs from a stretch.
import type { Inst } from '../../../ir/ir.ts'
import { mapList } from '../../../ir/lists.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { createLike } from '../like.ts'
import type { UsersOf } from '../positions.ts'
import { ridersOf } from './contests.ts'
import { isExit } from './stretches.ts'

/**
 * Two things tie a stretch to later code, and would keep its terms from being skipped. `sink` has moved the riders of its
 * contests on, so those are taken back. And a branch that leaves the loop, to work out a normal say, shares values with it,
 * so the branch works those out again.
 */
export class Surroundings {
  /** The stretch, and then what is taken back. */
  readonly insts: Inst[]
  readonly #users = new Map<Inst, Inst[]>()
  readonly #allUsersOf: UsersOf
  readonly #exits = new Set<Inst>()

  constructor(stretch: Inst[], reach: number, usersOf: UsersOf) {
    const riders = stretch.map((inst) => ridersOf(inst, usersOf).filter(({ index }) => index <= reach))
    this.#allUsersOf = usersOf
    this.insts = stretch.concat(findLate(riders, stretch.at(-1)!.index))
    const inside = new Set(this.insts)
    const kept = new Set(riders.flat())
    for (const inst of this.insts) {
      if (kept.has(inst)) continue
      const users = usersOf(inst).filter(
        (user) => inside.has(user) || !this.#noteExit(user, stretch[0].parent),
      )
      this.#users.set(inst, users)
    }
  }

  /** Leaves out the users in exits. */
  readonly usersOf: UsersOf = (value) => this.#users.get(value) ?? this.#allUsersOf(value)

  /** Has the exits work out what they need of these values. */
  repeatInExits(values: Inst[]): void {
    for (const exit of this.#exits) repeat(exit.body!, new Set(values), new Map())
  }

  /** Says whether an instruction is in an exit that stands in `home`, and in no loop there. */
  #noteExit(inst: Inst, home: Inst | undefined): boolean {
    let branch = inst
    while (branch.parent !== home && branch.op !== Op.Loop) branch = branch.parent!
    let loop = home
    while (loop && loop.op !== Op.Loop) loop = loop.parent
    if (branch === inst || !isExit(branch, loop)) return false
    this.#exits.add(branch)
    return true
  }
}

/** Gives each step's riders with what they need from after the index `end`, if all of that can be moved. */
function findLate(ridersByStep: Inst[][], end: number): Inst[] {
  const late = new Set<Inst>()
  const isLater = (inst: Inst): boolean => inst.index > end && !late.has(inst)
  for (const riders of ridersByStep) {
    const needed = new Set(riders.filter(isLater))
    for (const { args } of needed) for (const arg of args) if (isLater(arg)) needed.add(arg)
    if ([...needed].every(({ op }) => OPS[op].isPure && op !== Op.Texture))
      for (const inst of needed) late.add(inst)
  }
  return [...late].sort((a, b) => a.index - b.index)
}

/** Makes a body use copies of the `lost` values, each made where it is first needed. */
function repeat(body: Inst[], lost: Set<Inst>, outerCopies: Map<Inst, Inst>): void {
  const copies = new Map(outerCopies)
  const copyOf = (arg: Inst): Inst => copies.get(arg) ?? arg
  const isMissing = (arg: Inst): boolean => lost.has(arg) && !copies.has(arg)
  for (const inst of body.splice(0)) {
    const needed = new Set(inst.args.filter(isMissing))
    for (const { args } of needed) for (const arg of args) if (isMissing(arg)) needed.add(arg)
    for (const value of [...needed].sort((a, b) => a.index - b.index)) {
      copies.set(value, createLike(value, value.op, mapList(value.args, copyOf), value.imm))
      body.push(copyOf(value))
    }
    if (inst.args.length) inst.args = mapList(inst.args, copyOf)
    if (inst.body) repeat(inst.body, lost, copies)
    if (inst.orElse) repeat(inst.orElse, lost, copies)
    body.push(inst)
  }
}
