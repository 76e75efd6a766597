// What all of a kernel's machine code agrees on: what each general register holds, and where the engine's own values lie
// in scratch memory. The stack holds only return addresses.
import { PER_QUAD, type Inst } from '../../../ir/ir.ts'
import { QUAD_BYTES } from '../../batch.ts'
import { PARAM_COUNT, reserveScratch, type KernelCode } from '../../engine.ts'
import { ConstantPool } from '../../schedule/constants.ts'
import { KernelSlots } from '../../schedule/slots.ts'
import { Assembler, type Address } from './assembler.ts'
import * as X from './instructions.ts'
import type { Layout } from './layout.ts'
import type { Stride } from './strides.ts'

/** The engine's own `Param`: the highest address that an access may start from. */
export const LIMIT = PARAM_COUNT

// General registers. RAX, RCX and RDX are free for any op to use. The pointers that most instructions name are
// among the first eight, which take fewer bytes, and that speeds up large kernels.
/** Pointers to the context's memory, and to the thread's scratch memory and the kernel's data within it. */
export const MEMORY = X.RDI
export const SCRATCH = X.RSI
export const DATA = X.RBP
/** By domain: `SCRATCH` plus the offset of a sweep's column, row or group within a slot. */
export const POINTERS = [SCRATCH, X.R13, X.R14, X.RBX]
export const GROUP = POINTERS[PER_QUAD]
/** The groups that a sweep has yet to visit, or where it ends; and the groups in which its test has found something. */
export const LEFT = X.R12
export const FOUND = X.R15
/** The pointer of the last group whose keys were new to a `Memo`, and that of the group whose results are being read. */
export const NEW_LEADER = X.R10
export const LEADER = X.R8
/** Leads from `GROUP` to a mask of its quads that `Narrow` has left. Only the last group can lack any, and never its first. */
export const TO_PRESENT = X.R9
/** The stack pointer to go back to at a trap. */
export const ENTRY_STACK = X.R11

// AVX-512's mask registers.
/** Takes the result of a comparison, for the next instruction. */
export const COMPARED = 1
/** Among eight lanes, it has the upper half of every run of 2, 4 or 8. */
export const upperHalvesOf = (lanes: number): number => COMPARED + Math.log2(lanes)

export const inScratch = (offset: number): Address => ({ base: SCRATCH, offset })
export const presenceOf = (quad: number): Address => ({
  base: GROUP,
  index: TO_PRESENT,
  offset: quad * QUAD_BYTES,
})

export class Frame {
  readonly code: KernelCode
  readonly layout: Layout
  readonly asm = new Assembler()
  readonly slots: KernelSlots
  readonly constants: ConstantPool
  /** By the address that each starts from. */
  readonly strides = new Map<Inst, Stride>()

  // Offsets in scratch memory.
  /** The kernel's parameters and `LIMIT`, as uniform values. */
  readonly params: number[]
  /** By domain, a slot with `QuadIndex`, if the kernel reads that. */
  readonly quadIndices = new Map<number, number>()
  readonly #pads: number[] = []

  constructor(code: KernelCode, layout: Layout) {
    this.code = code
    this.layout = layout
    this.slots = new KernelSlots(code)
    this.constants = new ConstantPool(code)
    this.params = Array.from({ length: LIMIT + 1 }, () => this.#reserve(0))
  }

  /** Room for one register, for the length of a sweep. */
  pad(number: number): number {
    return (this.#pads[number] ??= reserveScratch(this.code, this.layout.bytes, this.layout.bytes))
  }

  quadIndexSlot(domain: number): number {
    if (!this.quadIndices.has(domain)) this.quadIndices.set(domain, this.#reserve(domain))
    return this.quadIndices.get(domain)!
  }

  #reserve(shape: number): number {
    const bytes = this.layout.slotBytesOf(shape)
    return reserveScratch(this.code, bytes, Math.min(bytes, this.layout.bytes))
  }
}
