// The instructions of one round of a sweep, or of a stretch of uniform code, on as many virtual registers as they like.
import { PER_LANE, PER_QUAD } from '../../../ir/ir.ts'
import type { Address, Operand } from './assembler.ts'
import { DATA, inScratch, POINTERS, type Frame } from './frame.ts'
import { VECTOR, type VectorInstruction } from './instructions.ts'

/** Where a value can be read in memory, and how many bytes of it are there. Fewer than a register's are repeated. */
export interface Home {
  address: Address
  bytes: number
}

export class VirtualRegister {
  home: Home | undefined
  // The allocator's: the register that holds it, or -1; and the positions of its uses to come, the nearest last.
  register = -1
  readonly uses: number[] = []

  constructor(home?: Home) {
    this.home = home
  }
}

/** Emits code once registers are chosen. It gets the result's, and the sources'. */
export type Emit = (result: number, sources: Operand[]) => void

export type MachineOp = { result: VirtualRegister | undefined; sources: VirtualRegister[] } & (
  | { kind: 'instruction'; instruction: VectorInstruction; immediate: number | undefined }
  /** Takes from the second source where the first has a bit, and else from the third. */
  | { kind: 'select' }
  | { kind: 'store'; home: Home }
  /** Its sources are in registers, none of which is the result's. */
  | { kind: 'custom'; emit: Emit }
)

export class Listing {
  readonly frame: Frame
  /** Of a register, in bytes. */
  readonly size: number
  readonly ops: MachineOp[] = []
  /** A bit for each domain whose pointer it reads. */
  pointers = 0
  #pads = 0
  /** What each slot and each constant holds by now, by its offset. */
  readonly #slots = new Map<number, VirtualRegister>()
  readonly #constants = new Map<number, VirtualRegister>()

  constructor(frame: Frame, size: number) {
    this.frame = frame
    this.size = size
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
    const { constants, uniformBytes } = this.frame
    const offset = words.length > 1 ? constants.quad(...words) : constants.word(words[0])
    if (!this.#constants.has(offset)) {
      const bytes = words.length > 1 || this.size <= uniformBytes ? uniformBytes : 4
      this.#constants.set(offset, new VirtualRegister({ address: { base: DATA, offset }, bytes }))
    }
    return this.#constants.get(offset)!
  }

  /** Reads a slot for values of that shape. */
  read(offset: number, shape: number): VirtualRegister {
    if (!this.#slots.has(offset)) this.#slots.set(offset, new VirtualRegister(this.homeOf(offset, shape)))
    return this.#slots.get(offset)!
  }

  write(offset: number, shape: number, value: VirtualRegister): void {
    this.#slots.set(offset, value)
    this.ops.push({ kind: 'store', result: undefined, sources: [value], home: this.homeOf(offset, shape) })
  }

  homeOf(offset: number, shape: number): Home {
    const domain = shape & PER_QUAD
    const { uniformBytes } = this.frame
    this.pointers |= 1 << domain
    const bytes = domain || this.size <= uniformBytes ? this.size : shape & PER_LANE ? uniformBytes : 4
    return { address: { base: POINTERS[domain], offset }, bytes }
  }

  /** Room for a register that nothing else in this listing uses. */
  takePad(): Home {
    return { address: inScratch(this.frame.pad(this.#pads++)), bytes: this.size }
  }

  /** Puts a value where scalar code can read its lanes, and gives that offset in scratch memory. */
  spill(value: VirtualRegister): number {
    const home = this.takePad()
    this.ops.push({ kind: 'store', result: undefined, sources: [value], home })
    return home.address.offset
  }
}

/** The immediate of a shuffle: two bits for each lane. */
export const laneBits = (lanes: number[]): number =>
  lanes.reduce((bits, lane, i) => bits | ((lane & 3) << (2 * i)), 0)
