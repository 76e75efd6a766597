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
  /** From an op's start to its result. Ops of 0 or 1 take none of the vector units' time. */
  latencyOf: (inst: Inst) => number
  /** Whether a round runs several quads at once. */
  groupsQuads: boolean
}

const LONGEST_SWEEP = 64
/** How long the one divider is busy with a quotient, and with a root. */
const QUOTIENT_CYCLES = 3
const ROOT_CYCLES = 5

/** What the search needs of an op. It looks at each some tens of times, so this is worked out once. */
interface Step {
  /** Each value that it reads, once. */
  reads: Read | undefined
  latency: number
  dividerCycles: number
  /** 1 if its result has to be stored for a later sweep that reads it. */
  stores: number
  mayEndSweep: boolean
}

interface Read {
  /** The places in the run of the op that makes the value, and of the last one before this that reads it, or -1. */
  maker: number
  lastReader: number
  isUniform: boolean
  isLast: boolean
  next: Read | undefined
}

export class Cutter {
  readonly #processor: Processor
  /** The last instruction that reads a value, if that has to be stored for a later sweep. */
  readonly #lastUser: Int32Array
  /** Each op's place in its run. */
  readonly #places: Int32Array

  constructor(body: Inst[], processor: Processor) {
    const all = listInOrder(body)
    this.#processor = processor
    this.#lastUser = tableFor(all)
    this.#places = tableFor(all)
    for (let at = 0; at < all.length; at++) {
      const { args, index } = all[at]
      for (let i = 0; i < args.length; i++)
        if (args[i].op !== Op.Get && args[i].op !== Op.Load) this.#lastUser[args[i].index] = index
    }
  }

  cut(run: Inst[]): Inst[][] {
    const search = new Search(this.#stepsOf(run), this.#processor)
    for (let start = 0; start < run.length; start++) search.trySweeps(start)
    const sweeps = []
    for (let end = run.length; end; end = search.starts[end]) sweeps.push(run.slice(search.starts[end], end))
    return sweeps.reverse()
  }

  #stepsOf(run: Inst[]): Step[] {
    const steps: Step[] = []
    const readers = new Map<Inst, number>()
    for (let at = 0; at < run.length; at++) {
      const inst = run[at]
      const { op, args, index, parent } = inst
      let reads: Read | undefined
      for (let i = 0; i < args.length; i++) {
        const value = args[i]
        const lastReader = readers.get(value) ?? -1
        if (lastReader === at) continue
        readers.set(value, at)
        const place = this.#places[value.index]
        reads = {
          maker: place < at && run[place] === value ? place : -1,
          lastReader,
          isUniform: !(value.shape & PER_QUAD),
          isLast: this.#lastUser[value.index] === index,
          next: reads,
        }
      }
      this.#places[index] = at
      steps.push({
        reads,
        latency: this.#processor.latencyOf(inst),
        dividerCycles: op === Op.FDiv ? QUOTIENT_CYCLES : op === Op.FSqrt ? ROOT_CYCLES : 0,
        stores: this.#lastUser[index] && 1,
        mayEndSweep: parent?.op !== Op.Ordered || run[at + 1]?.parent !== parent,
      })
    }
    return steps
  }
}

class Search {
  /** For the first so many ops: the least that they cost, and where their last sweep then starts. */
  readonly #costs: Float64Array
  readonly starts: Int32Array
  /** By op, the cycle of the sweep under trial at which its result is there. */
  readonly #ready: Int32Array
  readonly #steps: Step[]
  readonly #processor: Processor

  constructor(steps: Step[], processor: Processor) {
    this.#costs = new Float64Array(steps.length + 1).fill(Infinity, 1)
    this.starts = new Int32Array(steps.length + 1)
    this.#ready = new Int32Array(steps.length)
    this.#steps = steps
    this.#processor = processor
  }

  /** Prices ever longer sweeps from `start`. Work, waiting and the divider overlap, but not wholly. */
  trySweeps(start: number): void {
    const { opCycles, accessCycles, roundCycles, window, freeUniforms } = this.#processor
    const steps = this.#steps
    const costs = this.#costs
    const ready = this.#ready
    const before = costs[start] + roundCycles
    let work = 0
    let waiting = 0
    let dividing = 0
    let accesses = 0
    let uniforms = 0
    for (let at = start; at < steps.length && before < Infinity; at++) {
      const step = steps[at]
      let issue = 0
      for (let read = step.reads; read; read = read.next) {
        if (read.maker >= start) {
          if (ready[read.maker] > issue) issue = ready[read.maker]
          // A value that dies in its own sweep needs no store after all.
          if (read.isLast) accesses--
        } else if (read.lastReader < start && (!read.isUniform || ++uniforms > freeUniforms)) accesses++
      }
      ready[at] = issue + step.latency
      accesses += step.stores
      dividing += step.dividerCycles
      if (step.latency > 1) {
        work += opCycles
        waiting += (issue + 2) / window
      }
      if (!step.mayEndSweep) continue
      const cost =
        before + accesses * accessCycles + Math.sqrt(work * work + waiting * waiting + dividing * dividing)
      if (cost < costs[at + 1]) {
        costs[at + 1] = cost
        this.starts[at + 1] = start
      }
      // Once a longer sweep has fallen this far behind, it does not catch up.
      if (at - start >= LONGEST_SWEEP || cost > costs[at + 1] + 2 * roundCycles) break
    }
  }
}
