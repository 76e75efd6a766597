// Finds where to cut a run of ops into sweeps. A short sweep passes more values through memory, and a long one waits
// on its own chains of ops. A model of the processor prices both, and dynamic programming finds the cheapest cuts.
import { PER_QUAD, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { Interleaver } from './interleave.ts'

export interface Processor {
  /** How many results can be under way at once. */
  inFlight: number
  /** How many uniform values a sweep can read at no cost. */
  freeUniforms: number
  /** The cycles from an op's start to its result. Ops of 0 or 1 take none of the vector units' time. */
  latencyOf: (inst: Inst) => number
  /** Whether a round runs several quads at once. */
  groupsQuads: boolean
}

// Times are in cycles, and fit a Zen 4.
/** The front end's time for an instruction. */
const DISPATCH_CYCLES = 0.2
/** The instructions that a sweep's loop adds to each round. */
const LOOP_OPS = 5
/** How long the one divider is busy with a quotient, and with a root. */
const QUOTIENT_CYCLES = 3
const ROOT_CYCLES = 5
/** What loading and retiring add to a round's longest chain. */
const CHAIN_CYCLES = 20
/** A round's share of entering and leaving its sweep. */
const ENTRY_CYCLES = 0.3
/** How much of dispatching and of waiting shows even where they are not the limit. */
const UNHIDDEN = 0.25

const LONGEST_SWEEP = 64
/** Once a longer sweep has fallen this far behind, it does not catch up. */
const HOPELESS_CYCLES = 6

/** The latency of a primitive on vectors. */
export function cyclesOf(op: number): number {
  if (op === Op.FSqrt) return 15
  if (op === Op.FDiv || op === Op.FToI) return 12
  return op === Op.FAdd || op === Op.FSub || op === Op.FMul || op === Op.FFloor || op === Op.Select ? 3 : 2
}

/** What the search needs of an op. It looks at each some tens of times, so this is worked out once. */
interface Step {
  /** Each value that it reads, once. */
  reads: Read | undefined
  latency: number
  /** How long it keeps the divider busy. */
  dividing: number
  /** Whether it has a result to store, unless that dies in its own sweep. */
  stores: boolean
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

/** Any sweep can read these where they are. */
const isInMemory = ({ op }: Inst): boolean => op === Op.Get || op === Op.Load

export class Cutter {
  readonly #processor: Processor
  readonly #interleaver: Interleaver

  constructor(body: Inst[], processor: Processor) {
    this.#processor = processor
    this.#interleaver = new Interleaver(body, processor.latencyOf)
  }

  cut(run: Inst[]): Inst[][] {
    this.#interleaver.reorder(run)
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
          isLast: this.#interleaver.lastReaders[value.index] === index && !isInMemory(value),
          next: reads,
        }
      }
      makers.set(inst, at)
      steps.push({
        reads,
        latency: this.#processor.latencyOf(inst),
        dividing: op === Op.FDiv ? QUOTIENT_CYCLES : op === Op.FSqrt ? ROOT_CYCLES : 0,
        stores: !isInMemory(inst),
        mayEndSweep: parent?.op !== Op.Ordered || run[at + 1]?.parent !== parent,
        ready: 0,
      })
    }
    return steps
  }

  /**
   * Prices ever longer sweeps from `start`. A round takes as long as its busiest unit: the front end, the divider, the
   * port that stores once a cycle, or the registers, which hold each result until the round's longest chain is done.
   */
  #trySweeps(steps: Step[], start: number, costs: Float64Array, starts: Int32Array): void {
    const { inFlight, freeUniforms } = this.#processor
    let results = 0
    let stores = 0
    let dividing = 0
    let longest = 0
    let uniforms = 0
    for (let at = start; at < steps.length; at++) {
      const step = steps[at]
      let issue = 0
      for (let read = step.reads; read; read = read.next) {
        if (read.maker >= start) {
          issue = Math.max(issue, steps[read.maker].ready)
          if (read.isLast) stores--
        } else if (read.lastReader < start && (!read.isUniform || ++uniforms > freeUniforms)) results++
      }
      step.ready = issue + step.latency
      // A very late result only holds up a sweep that goes on to use it.
      longest = Math.max(longest, issue + Math.min(step.latency, CHAIN_CYCLES))
      dividing += step.dividing
      if (step.stores) stores++
      if (step.latency > 1) results++
      if (!step.mayEndSweep) continue
      const dispatching = (results + stores + LOOP_OPS) * DISPATCH_CYCLES
      const waiting = (results * (longest + CHAIN_CYCLES)) / inFlight
      const round = Math.max(dispatching, dividing, stores, waiting) + UNHIDDEN * (dispatching + waiting)
      const cost = costs[start] + ENTRY_CYCLES + round
      if (cost < costs[at + 1]) {
        costs[at + 1] = cost
        starts[at + 1] = start
      }
      if (at - start >= LONGEST_SWEEP || cost > costs[at + 1] + HOPELESS_CYCLES) break
    }
  }
}
