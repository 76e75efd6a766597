// How long each value of a function is needed, and so which can share a place.
import { endOf, listInOrder, tableFor, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { OPS } from '../../ir/ops.ts'

export class Lifetimes {
  readonly all: Inst[]
  readonly #lastUse: Int32Array
  readonly #isInline: Int32Array

  /** `mayInline` picks the ops that can be made anew from their arguments at each use, and then need no place. */
  constructor(body: Inst[], mayInline: (inst: Inst) => boolean) {
    const all = (this.all = listInOrder(body))
    const lastUse = (this.#lastUse = tableFor(all))
    this.#isInline = tableFor(all)
    /** By phi, its first `Set` after the instruction that is looked at. */
    const nextSet = tableFor(all).fill(all.length + 1)
    for (let at = all.length; at--;) {
      const inst = all[at]
      const { op, args, index } = inst
      if (op === Op.Set) nextSet[args[0].index] = index
      lastUse[index] ||= index
      // A `Get` has to be a copy if its phi changes while it is needed.
      const isInline = mayInline(inst) && (op !== Op.Get || nextSet[args[0].index] >= lastUse[index])
      this.#isInline[index] = +isInline
      let user = all[(isInline ? lastUse[index] : index) - 1]
      // One quad reads another's part of a memo's result, so that lasts until the sweep is over.
      if (op === Op.Get && args[1] && user.parent?.op === Op.Sweep) user = user.parent.body!.at(-1)!
      for (let i = 0; i < args.length; i++) if (args[i].index) this.#use(args[i], user)
    }
  }

  isInline(value: Inst): boolean {
    return this.#isInline[value.index] > 0
  }

  /**
   * Gives a place to each value whose `sizeOf` is not 0, by linear scan without a limit. `create` makes one when none
   * of that size is free. A result never shares its place with an argument.
   */
  assignPlaces(sizeOf: (value: Inst) => number, create: (size: number) => number): Int32Array {
    const { all } = this
    const [places, sizes] = [tableFor(all), tableFor(all)]
    // The values that die at each instruction, as linked lists.
    const [firstDying, nextDying] = [tableFor(all), tableFor(all)]
    const free = new Map<number, number[]>()
    for (let index = 1; index <= all.length; index++) {
      const inst = all[index - 1]
      const size = OPS[inst.op].hasResult && !this.#isInline[index] ? sizeOf(inst) : 0
      if (size) {
        if (!free.has(size)) free.set(size, [])
        places[index] = free.get(size)!.pop() ?? create(size)
        sizes[index] = size
        nextDying[index] = firstDying[this.#lastUse[index]]
        firstDying[this.#lastUse[index]] = index
      }
      for (let dead = firstDying[index]; dead; dead = nextDying[dead])
        free.get(sizes[dead])!.push(places[dead])
    }
    return places
  }

  /** A value from outside a region that repeats is needed until that ends. */
  #use(value: Inst, user: Inst): void {
    let outermost = user
    for (let region = user.parent; region && region.index > value.index; region = region.parent)
      if (region.op === Op.Loop || region.op === Op.Ordered) outermost = region
    const end = outermost === user ? user.index : endOf(outermost)
    if (end > this.#lastUse[value.index]) this.#lastUse[value.index] = end
  }
}
