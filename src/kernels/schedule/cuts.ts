// Finds where to cut a run of ops into sweeps. A short sweep passes more values through memory, and a long one waits
// on its own chains of ops. A rough model of the processor prices both, and dynamic programming finds the cheapest cuts.
import { listInOrder, PER_QUAD, tableFor, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** Times are in cycles. */
export interface Processor {
  /** What one op, one load or store, and one round of a sweep add when nothing waits. */
  opCycles: number
  accessCycles: number
  roundCycles: number
  /** How many ops can wait for their operands at once. */
  window: number
  /** How many uniform values a sweep can read at no cost. */
  freeUniforms: number
  longestSweep: number
  /** From an op's start to its result. Ops of 0 or 1 take none of the vector units' time. */
  latencyOf: (inst: Inst) => number
  /** Whether a round runs several quads at once. */
  groupsQuads: boolean
}

export class Cutter {
  readonly #processor: Processor
  // Tables by instruction, and past the instructions by constant.
  /** The last instruction that reads a value, if that has to be stored for a later sweep. */
  readonly #lastUser: Int32Array
  /** The trial that last made or fetched a value, and the cycle of that trial at which it is ready, or -1 if fetched. */
  readonly #trial: number[]
  readonly #ready: number[]
  readonly #leaves = new Map<Inst, number>()
  #trials = 0

  constructor(body: Inst[], processor: Processor) {
    const all = listInOrder(body)
    this.#processor = processor
    this.#lastUser = tableFor(all)
    this.#trial = Array.from(this.#lastUser)
    this.#ready = Array.from(this.#lastUser)
    for (let at = 0; at < all.length; at++) {
      const { args, index } = all[at]
      for (let i = 0; i < args.length; i++)
        if (args[i].op !== Op.Get && args[i].op !== Op.Load) this.#lastUser[args[i].index] = index
    }
  }

  cut(run: Inst[]): Inst[][] {
    const operands = run.map(({ args }) => args.map(this.#entryOf, this))
    const latencies = run.map(this.#processor.latencyOf)
    /** For the first so many ops: the least that they cost, and where their last sweep then starts. */
    const costs = new Float64Array(run.length + 1).fill(Infinity, 1)
    const starts = new Int32Array(run.length + 1)
    for (let start = 0; start < run.length; start++)
      if (costs[start] < Infinity) this.#trySweeps(run, operands, latencies, start, costs, starts)
    const sweeps = []
    for (let end = run.length; end; end = starts[end]) sweeps.push(run.slice(starts[end], end))
    return sweeps.reverse()
  }

  #entryOf(value: Inst): number {
    if (value.index) return value.index
    if (!this.#leaves.has(value)) {
      this.#leaves.set(value, this.#trial.push(0) - 1)
      this.#ready.push(0)
    }
    return this.#leaves.get(value)!
  }

  /** Prices ever longer sweeps from `start`. One costs its accesses, and the more of its work and its waiting. */
  #trySweeps(
    run: Inst[],
    operands: number[][],
    latencies: number[],
    start: number,
    costs: Float64Array,
    starts: Int32Array,
  ): void {
    const { opCycles, accessCycles, roundCycles, window, freeUniforms, longestSweep } = this.#processor
    const trials = this.#trial
    const ready = this.#ready
    const trial = ++this.#trials
    let work = 0
    let accesses = 0
    let uniforms = 0
    let waiting = 0
    for (let at = start; at < run.length; at++) {
      const { args, index, parent } = run[at]
      const entries = operands[at]
      let issue = 0
      for (let i = 0; i < entries.length; i++) {
        const entry = entries[i]
        if (trials[entry] !== trial) {
          trials[entry] = trial
          ready[entry] = -1
          if (args[i].shape & PER_QUAD || ++uniforms > freeUniforms) accesses++
        } else if (ready[entry] >= 0) {
          if (ready[entry] > issue) issue = ready[entry]
          // A value that dies in its own sweep needs no store after all.
          if (this.#lastUser[entry] === index && (!i || entry !== entries[0])) accesses--
        }
      }
      trials[index] = trial
      ready[index] = issue + latencies[at]
      if (this.#lastUser[index]) accesses++
      if (latencies[at] > 1) {
        work++
        waiting += issue + 2
      }
      if (parent?.op === Op.Ordered && run[at + 1]?.parent === parent) continue
      const cost =
        costs[start] + roundCycles + accesses * accessCycles + Math.max(work * opCycles, waiting / window)
      if (cost < costs[at + 1]) {
        costs[at + 1] = cost
        starts[at + 1] = start
      }
      // Once a longer sweep has fallen this far behind, it does not catch up.
      if (at - start >= longestSweep || cost > costs[at + 1] + 2 * roundCycles) break
    }
  }
}
