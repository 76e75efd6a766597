// The instructions of one round of a sweep, or of a stretch of uniform code, on as many virtual registers as they like.
import { PER_QUAD } from '../../../ir/ir.ts'
import { QUAD_BYTES } from '../../batch.ts'
import type { Address } from './assembler.ts'
import { DATA, inScratch, POINTERS, type Frame } from './frame.ts'
import { VECTOR, type VectorInstruction } from './instructions.ts'

export class VirtualRegister {
  /** Where it can be read in memory. */
  home: Address | undefined
  /** If its home holds less than a register, what repeats that in all lanes. */
  readonly broadcast: VectorInstruction | undefined
  // The allocator's: the register that holds it, or -1; and the positions of its uses to come, the nearest last.
  register = -1
  readonly uses: number[] = []

  constructor(home?: Address, broadcast?: VectorInstruction) {
    this.home = home
    this.broadcast = broadcast
  }
}

/** Emits code once registers are chosen. It gets the result's, and the sources'. */
export type Emit = (result: number, sources: number[]) => void

export type MachineOp = { result: VirtualRegister | undefined; sources: VirtualRegister[] } & (
  | { kind: 'instruction'; instruction: VectorInstruction; immediate: number | undefined }
  /** Takes from the second source where the first has a bit, and else from the third. */
  | { kind: 'select' }
  | { kind: 'store'; home: Address }
  /** Its sources are in registers, none of which is the result's. */
  | { kind: 'custom'; emit: Emit }
)

export class Listing {
  readonly frame: Frame
  /** How many quads a register holds, and its size in bytes. */
  readonly quads: number
  readonly size: number
  /** Whether it takes AVX-512's instructions, in which comparisons and choices go through mask registers. */
  readonly isEvex: boolean
  /** Whether a register may hold a quad that `Narrow` has left out. */
  readonly mayLackQuad: boolean
  readonly ops: MachineOp[] = []
  /** A bit for each domain whose pointer it reads. */
  pointers = 0
  #pads = 0
  /** What each slot and each constant holds by now, by its offset. */
  readonly #slots = new Map<number, VirtualRegister>()
  readonly #constants = new Map<number, VirtualRegister>()

  constructor(frame: Frame, { quads = frame.layout.quads, mayLackQuad = false } = {}) {
    this.frame = frame
    this.quads = quads
    this.size = quads * QUAD_BYTES
    this.isEvex = this.size === 64
    this.mayLackQuad = mayLackQuad
  }

  instruction(
    instruction: VectorInstruction,
    sources: VirtualRegister[],
    immediate?: number,
  ): VirtualRegister {
    const result = new VirtualRegister()
    this.ops.push({ kind: 'instruction', result, sources, instruction, immediate })
    return result
  }

  binary(instruction: VectorInstruction, a: VirtualRegister, b: VirtualRegister | number): VirtualRegister {
    return this.instruction(instruction, [a, typeof b === 'number' ? this.constant(b) : b])
  }

  select(mask: VirtualRegister, ifSet: VirtualRegister, ifClear: VirtualRegister): VirtualRegister {
    const result = new VirtualRegister()
    this.ops.push({ kind: 'select', result, sources: [mask, ifSet, ifClear] })
    return result
  }

  /** Takes the lanes of `Op.Shuffle`, within one value. */
  permute(value: VirtualRegister, ...lanes: number[]): VirtualRegister {
    return this.instruction(VECTOR.vpshufd, [value], laneBits(lanes))
  }

  custom(sources: VirtualRegister[], emit: Emit): VirtualRegister {
    const result = new VirtualRegister()
    this.ops.push({ kind: 'custom', result, sources, emit })
    return result
  }

  effect(sources: VirtualRegister[], emit: Emit): void {
    this.ops.push({ kind: 'custom', result: undefined, sources, emit })
  }

  /** One word for all lanes, or four for the lanes of each quad. */
  constant(...words: number[]): VirtualRegister {
    const { constants } = this.frame
    const offset = constants.offsetOf(...words)
    if (!this.#constants.has(offset))
      this.#constants.set(
        offset,
        new VirtualRegister({ base: DATA, offset }, this.#broadcastOf(words.length)),
      )
    return this.#constants.get(offset)!
  }

  #broadcastOf(words: number): VectorInstruction | undefined {
    if (words * 4 === this.size) return undefined
    return words === 1 ? VECTOR.vbroadcastss : VECTOR.vbroadcastf128
  }

  /** Reads a slot for values of that shape. */
  read(offset: number, shape: number): VirtualRegister {
    if (!this.#slots.has(offset)) {
      const broadcast = shape & PER_QUAD ? undefined : this.#broadcastOf(4)
      this.#slots.set(offset, new VirtualRegister(this.homeOf(offset, shape), broadcast))
    }
    return this.#slots.get(offset)!
  }

  write(offset: number, shape: number, value: VirtualRegister): void {
    this.#slots.set(offset, value)
    this.ops.push({ kind: 'store', result: undefined, sources: [value], home: this.homeOf(offset, shape) })
  }

  homeOf(offset: number, shape: number): Address {
    const domain = shape & PER_QUAD
    this.pointers |= 1 << domain
    return { base: POINTERS[domain], offset }
  }

  /** Room for a register that nothing else in this listing uses. */
  takePad(): Address {
    return inScratch(this.frame.pad(this.#pads++))
  }

  /** Puts a value where scalar code can read its lanes. */
  spill(value: VirtualRegister): Address {
    const home = this.takePad()
    this.ops.push({ kind: 'store', result: undefined, sources: [value], home })
    return home
  }
}

export const laneAt = ({ base, offset }: Omit<Address, 'index'>, lane: number): Address => ({
  base,
  offset: offset + 4 * lane,
})

/** The immediate of a shuffle: two bits for each lane. */
export const laneBits = (lanes: number[]): number =>
  lanes.reduce((bits, lane, i) => bits | ((lane & 3) << (2 * i)), 0)
