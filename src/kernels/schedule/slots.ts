// What a function keeps in scratch memory once it is cut into sweeps and parts.
// A value that varies by quad stays in registers within its sweep, and a uniform one within its part. One that is
// needed elsewhere gets a slot, with room for each quad, column or row. Sets of quads are kept here too.
import { PER_QUAD, tableFor, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS, QUAD_BYTES } from '../batch.ts'
import { reserveScratch, type KernelCode } from '../engine.ts'
import { Lifetimes } from './lifetimes.ts'

/** A slot for every quad. It is no power of two, or all of a quad's values would fight over one set of the cache. */
export const SLOT_BYTES = BATCH_QUADS * QUAD_BYTES + 64
/** A set of quads is a bit for each, or for each group that an engine runs together. */
const SET_BYTES = BATCH_QUADS / 8
/** In place of a sweep's or a part's index: more than one, or none. */
const ELSEWHERE = -1

/** The offsets of what all of a kernel's functions share. */
export class KernelSlots {
  declare readonly code: KernelCode
  /** The quads in which the last `Any` or `Memo` found something. */
  declare readonly found: number
  /** For each function, the quads that run when it starts. For the entry point, those that `Narrow` has left. */
  declare readonly entrySets: number[]
  readonly #transfers: number[] = []

  constructor(code: KernelCode) {
    this.code = code
    this.found = this.createSet()
    this.entrySets = code.functions.map(() => this.createSet())
  }

  createSet(): number {
    return reserveScratch(this.code, SET_BYTES, SET_BYTES)
  }

  /** The slot of one of the registers of `Pass` and `Take`. */
  transfer(register: number): number {
    return (this.#transfers[register] ??= reserveScratch(this.code, SLOT_BYTES))
  }
}

export interface SlotPolicy {
  /** The size of a slot for a shape. */
  bytesOf: (shape: number) => number
  /** Whether a pure op, or a `Get`, had better be made anew in each sweep that needs it. */
  mayInline: (inst: Inst) => boolean
}

export class FunctionSlots {
  declare readonly kernel: KernelSlots
  declare readonly lifetimes: Lifetimes
  readonly #isStored: Int32Array
  readonly #offsets: Int32Array
  /** By instruction, the set of the quads that run it. For a region, that is the set within it. */
  readonly #sets: Int32Array
  readonly #entrySet: number

  constructor(kernel: KernelSlots, index: number, body: Inst[], { bytesOf, mayInline }: SlotPolicy) {
    this.kernel = kernel
    this.lifetimes = new Lifetimes(body, mayInline)
    this.#isStored = this.#findStored()
    this.#offsets = this.lifetimes.assignPlaces(
      (value) => (this.isStored(value) ? bytesOf(value.shape) : 0),
      (bytes) => reserveScratch(kernel.code, bytes, Math.min(bytes, 64)),
    )
    this.#entrySet = kernel.entrySets[index]
    this.#sets = this.#assignSets()
  }

  isStored(value: Inst): boolean {
    return this.#isStored[value.index] > 0
  }

  offsetOf(value: Inst): number {
    return this.#offsets[value.index]
  }

  /** Whether a sweep has nothing to do, since all its ops are inlined or only declare a phi. */
  isEmpty({ body }: Inst): boolean {
    return body!.every((inst) => this.lifetimes.isInline(inst) || (inst.op === Op.Var && !inst.args.length))
  }

  /** The offset of the set of quads that run in a region, or with none, in the function's own body. */
  setIn(region: Inst | undefined): number {
    return region ? this.#sets[region.index] : this.#entrySet
  }

  /** Whether those are the first so many quads of the batch, which take less counting. */
  isDense(region: Inst): boolean {
    return this.setIn(region) === this.kernel.entrySets[0]
  }

  #findStored(): Int32Array {
    const { all } = this.lifetimes
    const hasSets = this.kernel.code.quads > 1
    // The index of the part that holds each instruction, and of the one sweep or part that holds all uses of each value.
    const [parts, users, isStored] = [tableFor(all), tableFor(all), tableFor(all)]
    for (const { index, parent } of all)
      parts[index] = !parent ? ELSEWHERE : parent.op === Op.Part ? parent.index : parts[parent.index]
    const unitOf = (inst: Inst, value: Inst): number =>
      value.shape & PER_QUAD ? (inst.parent?.index ?? ELSEWHERE) : parts[inst.index]

    for (let at = all.length; at--;) {
      const inst = all[at]
      const { op, args, index } = inst
      const isInline = this.lifetimes.isInline(inst)
      const isUsed = users[index] !== 0
      // If V8 has to spill the result of a `Reduce` later on, it does so in every round of the sweep.
      const isLocal = users[index] !== ELSEWHERE && users[index] === unitOf(inst, inst) && op !== Op.Reduce
      isStored[index] = +(isUsed && !isInline && !isLocal)
      // A `Focus` reads the set of quads that its test has left, and not the test's value.
      if ((isInline && !isUsed) || (op === Op.Focus && hasSets)) continue
      for (let i = 0; i < args.length; i++) {
        const arg = args[i]
        const unit = isInline ? users[index] : unitOf(inst, arg)
        users[arg.index] = !users[arg.index] || users[arg.index] === unit ? unit : ELSEWHERE
      }
    }
    return isStored
  }

  /** A region that a `Focus` names has a set of its own. Regions that are never open together share one. */
  #assignSets(): Int32Array {
    const { all } = this.lifetimes
    const sets = tableFor(all)
    const focused = new Set(all.filter(({ op }) => op === Op.Focus).map(({ args }) => args[0]))
    const deeper = new Map<number, number>()
    for (const region of all) {
      if (!region.body) continue
      const outer = region.parent ? sets[region.parent.index] : this.#entrySet
      if (focused.has(region) && !deeper.has(outer)) deeper.set(outer, this.kernel.createSet())
      sets[region.index] = focused.has(region) ? deeper.get(outer)! : outer
    }
    return sets
  }
}

/** Whether it loads one word for each quad, column or row, which costs no more than reading a slot. */
export const loadsWordByQuad = ({ op, shape }: Inst): boolean =>
  op === Op.Load && shape > 0 && shape <= PER_QUAD

/** Whether a `Get` reads a memo's result for another quad: the leader, which had the same keys and did the work. */
export const followsLeader = ({ args: [phi, memo] }: Inst): boolean =>
  memo?.op === Op.Memo && (phi.shape & PER_QUAD) === PER_QUAD
