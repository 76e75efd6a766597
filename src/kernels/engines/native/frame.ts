// What all of a kernel's machine code agrees on: how quads form groups, what each general register holds, and where the
// engine's own values lie in scratch memory. The stack holds only return addresses.
import { PER_QUAD, PER_ROW } from '../../../ir/ir.ts'
import { BATCH_QUADS, BATCH_SIDE, QUAD_BYTES } from '../../batch.ts'
import { PARAM_COUNT, reserveScratch, type KernelCode } from '../../engine.ts'
import { ConstantPool } from '../../schedule/constants.ts'
import { KernelSlots, SLOT_BYTES } from '../../schedule/slots.ts'
import { Assembler, type Address } from './assembler.ts'
import * as X from './instructions.ts'

/** A vector register holds a group: two quads side by side. The batch is a grid of groups, and slots hold them row by row. */
export const GROUP_QUADS = 2
export const GROUP_BYTES = GROUP_QUADS * QUAD_BYTES
export const COLUMNS = BATCH_SIDE / GROUP_QUADS
/** By domain, how many groups a sweep can visit. */
export const GROUPS = [1, COLUMNS, BATCH_SIDE, BATCH_QUADS / GROUP_QUADS]

/** The engine's own `Param`: the highest address that an access may start from. */
export const LIMIT = PARAM_COUNT

// General registers. RAX, RCX and RDX are free for any op to use.
/** Pointers to the context's memory, and to the thread's scratch memory and the kernel's data within it. */
export const MEMORY = X.RDI
export const SCRATCH = X.RSI
export const DATA = X.R11
/** By domain: `SCRATCH` plus the offset of a sweep's column, row or group within a slot. */
export const POINTERS = [SCRATCH, X.R13, X.R14, X.R12]
export const GROUP = POINTERS[PER_QUAD]
/** The groups that a sweep has yet to visit, or where it ends; and the groups in which its test has found something. */
export const LEFT = X.RBX
export const FOUND = X.R15
/** The pointer of the last group whose keys were new to a `Memo`, and that of the group whose results are being read. */
export const NEW_LEADER = X.R10
export const LEADER = X.R8
/** Leads from `GROUP` to a mask of its quads that `Narrow` has left. Only the second quad of the last group can be absent. */
export const TO_PRESENT = X.R9
/** The stack pointer to go back to at a trap. */
export const ENTRY_STACK = X.RBP

export const inScratch = (offset: number): Address => ({ base: SCRATCH, offset })
export const presenceOf = (quad: number): Address => ({
  base: GROUP,
  index: TO_PRESENT,
  offset: quad * QUAD_BYTES,
})

export function slotBytesOf(shape: number): number {
  const domain = shape & PER_QUAD
  return domain === PER_QUAD ? SLOT_BYTES : GROUPS[domain] * GROUP_BYTES
}

/** The value of `QuadIndex` for a domain, as its slot holds it. */
export function quadIndexWords(domain: number): number[] {
  return Array.from({ length: (GROUPS[domain] * GROUP_BYTES) / 4 }, (_, lane) => {
    const quad = lane >> 2
    return domain === PER_ROW ? Math.floor(quad / GROUP_QUADS) : quad
  })
}

export class Frame {
  readonly code: KernelCode
  readonly asm = new Assembler()
  readonly slots: KernelSlots
  readonly constants: ConstantPool

  // Offsets in scratch memory.
  /** The kernel's parameters and `LIMIT`, as uniform values. */
  readonly params: number[]
  /** By domain, a slot with `QuadIndex`, if the kernel reads that. */
  readonly quadIndices = new Map<number, number>()
  readonly #pads: number[] = []

  constructor(code: KernelCode) {
    this.code = code
    this.slots = new KernelSlots(code)
    this.constants = new ConstantPool(code, GROUP_QUADS)
    this.params = Array.from({ length: LIMIT + 1 }, () => this.#reserve(0))
  }

  /** Room for one register, for the length of a sweep. */
  pad(number: number): number {
    return (this.#pads[number] ??= this.#reserve(0))
  }

  quadIndexSlot(domain: number): number {
    if (!this.quadIndices.has(domain)) this.quadIndices.set(domain, this.#reserve(domain))
    return this.quadIndices.get(domain)!
  }

  #reserve(shape: number): number {
    return reserveScratch(this.code, slotBytesOf(shape), GROUP_BYTES)
  }
}
