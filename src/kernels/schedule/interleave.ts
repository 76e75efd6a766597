// Orders a run of ops so that a few independent chains go side by side. Where one sine follows another, a sweep holds
// either a chain that is too long or too few ops to pay for its loop. Side by side, it takes some steps of each.
import { listInOrder, PER_QUAD, tableFor, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { keepsItsPlace } from '../batch.ts'

/** How many ops the next one is picked from. */
const CANDIDATES = 100
/** The clock's step for each op, in cycles. With latencies of 3, four chains fill the time. More would spill. */
const OP_CYCLES = 0.75
/** What counts against an op, in places of source order: each cycle that it would wait, and each live value that it adds. */
const WAITING = 22
const GROWTH = 150

export class Interleaver {
  /** By value that has been read for the last time, the op that did so. */
  readonly lastReaders: Int32Array
  /** By value, how many ops have yet to read it. */
  readonly #readers: Int32Array
  /** By value, the cycle at which it is there. That is infinite until its op is placed. */
  readonly #readyAt: Float64Array
  readonly #latencyOf: (inst: Inst) => number
  #now = 0

  constructor(body: Inst[], latencyOf: (inst: Inst) => number) {
    const all = listInOrder(body)
    this.lastReaders = tableFor(all)
    this.#readers = tableFor(all)
    this.#readyAt = new Float64Array(all.length + 1)
    this.#latencyOf = latencyOf
    for (let at = 0; at < all.length; at++) this.#countReads(all[at], 1)
  }

  reorder(run: Inst[]): void {
    for (let at = 0; at < run.length; at++) this.#readyAt[run[at].index] = Infinity
    for (let next = 0, end = 0; next < run.length; next++) {
      end = Math.max(end, next)
      while (end < run.length && end < next + CANDIDATES && mayMove(run[end])) end++
      let at = this.#pick(run, next, end)
      const inst = run[at]
      for (; at > next; at--) run[at] = run[at - 1]
      run[next] = inst
      this.#readyAt[inst.index] = this.#startOf(inst) + this.#latencyOf(inst)
      this.#countReads(inst, -1)
      this.#now += OP_CYCLES
    }
  }

  /** Gives `first` if there are no candidates. */
  #pick(run: Inst[], first: number, end: number): number {
    let best = first
    let least = Infinity
    for (let at = first; at < end; at++) {
      const start = this.#startOf(run[at])
      if (start === Infinity) continue
      const score = at + start * WAITING + this.#growthOf(run[at]) * GROWTH
      if (score < least) {
        least = score
        best = at
      }
    }
    return best
  }

  #startOf({ args }: Inst): number {
    let start = this.#now
    for (let i = 0; i < args.length; i++)
      if (this.#readyAt[args[i].index] > start) start = this.#readyAt[args[i].index]
    return start
  }

  /** How many more values are live after an op than before it. */
  #growthOf({ op, args }: Inst): number {
    let growth = +(op !== Op.Get)
    for (let i = 0; i < args.length; i++)
      if (args[i].shape & PER_QUAD && args[i] !== args[i + 1] && this.#readers[args[i].index] === 1) growth--
    return growth
  }

  #countReads({ args, index }: Inst, change: number): void {
    for (let i = 0; i < args.length; i++)
      if (args[i] !== args[i + 1] && !(this.#readers[args[i].index] += change))
        this.lastReaders[args[i].index] = index
  }
}

/** An op that may not move is not passed either. So each `Get`, and what uses it, stays on its side of every `Set`. */
const mayMove = (inst: Inst): boolean =>
  inst.op !== Op.Set && !keepsItsPlace(inst) && inst.parent?.op !== Op.Ordered
