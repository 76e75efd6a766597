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
  /** How long it keeps the divider busy. */
  dividing: number
  /** Whether a later sweep that reads its result needs it stored. */
  isStored: boolean
  mayEndSweep: boolean
  /** The cycle of the sweep under trial at which its result is there. */
  ready: number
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

  constructor(body: Inst[], processor: Processor) {
    const all = listInOrder(body)
    this.#processor = processor
    this.#lastUser = tableFor(all)
    for (let at = 0; at < all.length; at++) {
      const { args, index } = all[at]
      for (let i = 0; i < args.length; i++)
        if (args[i].op !== Op.Get && args[i].op !== Op.Load) this.#lastUser[args[i].index] = index
    }
  }

  cut(run: Inst[]): Inst[][] {
    const steps = this.#stepsOf(run)
    /** For the first so many ops: the least that they cost, and where their last sweep then starts. */
    const costs = new Float64Array(run.length + 1).fill(Infinity, 1)
    const starts = new Int32Array(run.length + 1)
    for (let start = 0; start < run.length; start++)
      if (costs[start] < Infinity) this.#trySweeps(steps, start, costs, starts)
    const sweeps = []
    for (let end = run.length; end; end = starts[end]) sweeps.push(run.slice(starts[end], end))
    return sweeps.reverse()
  }

  #stepsOf(run: Inst[]): Step[] {
    const steps: Step[] = []
    const makers = new Map<Inst, number>()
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
        reads = {
          maker: makers.get(value) ?? -1,
          lastReader,
          isUniform: !(value.shape & PER_QUAD),
          isLast: this.#lastUser[value.index] === index,
          next: reads,
        }
      }
      makers.set(inst, at)
      steps.push({
        reads,
        latency: this.#processor.latencyOf(inst),
        dividing: op === Op.FDiv ? QUOTIENT_CYCLES : op === Op.FSqrt ? ROOT_CYCLES : 0,
        isStored: this.#lastUser[index] > 0,
        mayEndSweep: parent?.op !== Op.Ordered || run[at + 1]?.parent !== parent,
        ready: 0,
      })
    }
    return steps
  }

  /** Prices ever longer sweeps from `start`. Work, waiting and the divider overlap, but not wholly. */
  #trySweeps(steps: Step[], start: number, costs: Float64Array, starts: Int32Array): void {
    const { opCycles, accessCycles, roundCycles, window, freeUniforms } = this.#processor
    const before = costs[start] + roundCycles
    let work = 0
    let waiting = 0
    let dividing = 0
    let accesses = 0
    let uniforms = 0
    for (let at = start; at < steps.length; at++) {
      const step = steps[at]
      let issue = 0
      for (let read = step.reads; read; read = read.next) {
        if (read.maker >= start) {
          issue = Math.max(issue, steps[read.maker].ready)
          // A value that dies in its own sweep needs no store after all.
          if (read.isLast) accesses--
        } else if (read.lastReader < start && (!read.isUniform || ++uniforms > freeUniforms)) accesses++
      }
      step.ready = issue + step.latency
      if (step.isStored) accesses++
      dividing += step.dividing
      if (step.latency > 1) {
        work += opCycles
        waiting += (issue + 2) / window
      }
      if (!step.mayEndSweep) continue
      const cost =
        before + accesses * accessCycles + Math.sqrt(work * work + waiting * waiting + dividing * dividing)
      if (cost < costs[at + 1]) {
        costs[at + 1] = cost
        starts[at + 1] = start
      }
      // Once a longer sweep has fallen this far behind, it does not catch up.
      if (at - start >= LONGEST_SWEEP || cost > costs[at + 1] + 2 * roundCycles) break
    }
  }
}
