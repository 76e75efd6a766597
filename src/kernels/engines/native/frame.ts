// What all of a kernel's machine code agrees on: how quads form groups, what each general register holds, and where the
// engine's own values lie in scratch memory. The stack holds only return addresses.
import { PER_COLUMN, PER_QUAD, PER_ROW, walk } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BATCH_QUADS, BATCH_SIDE, QUAD_BYTES } from '../../batch.ts'
import { GUARD_BYTES, PARAM_COUNT, reserveScratch, type KernelCode } from '../../engine.ts'
import { ConstantPool } from '../../schedule/constants.ts'
import { KernelSlots, SLOT_BYTES } from '../../schedule/slots.ts'
import { Assembler, type Address } from './assembler.ts'
import * as X from './instructions.ts'

export type InstructionSet = 'avx2' | 'avx512'

// General registers. RAX, RCX and RDX are free for any op to use.
/** Pointers to the context's memory, and to the thread's scratch memory and the kernel's data within it. */
export const MEMORY = X.RDI
export const SCRATCH = X.RSI
export const DATA = X.R11
/** By domain: `SCRATCH` plus the offset of a sweep's column, row or group within a slot. */
export const POINTERS = [SCRATCH, X.R13, X.R14, X.R12]
/** The groups that a sweep has yet to visit, or where it ends; and the groups in which its test has found something. */
export const LEFT = X.RBX
export const FOUND = X.R15
/** The pointer of the last group whose keys were new to a `Memo`. */
export const LEADER = X.R10
/** The stack pointer to go back to at a trap. */
export const ENTRY_STACK = X.RBP

/** An address is bounded before an offset below this is added. The memory's guard has room for that, and a quad. */
export const OFFSET_REACH = GUARD_BYTES / 2

export const inScratch = (offset: number): Address => ({ base: SCRATCH, offset })

export class Frame {
  readonly code: KernelCode
  readonly asm = new Assembler()
  readonly slots: KernelSlots
  readonly constants: ConstantPool

  /** A register holds a group of quads. The batch is a grid of groups, and slots hold them row by row. */
  readonly groupBytes: number
  readonly groups: number
  readonly columns: number
  readonly #groupWidth: number
  /** The size of a uniform value. AVX-512 repeats a word as it reads it, while AVX2 is best with a whole register. */
  readonly uniformBytes: number

  // Offsets in scratch memory.
  /** The kernel's parameters, as uniform values, and after them the highest address that an access may start from. */
  readonly params: number[]
  readonly limit: number
  /** How many quads `Narrow` has left, and a slot that is all ones for those. A group may also hold others. */
  readonly quadCount: number
  readonly present: number
  /** Takes what the other quads store. */
  readonly dump: number
  /** By domain, a slot with `QuadIndex`, if the kernel reads that. */
  readonly quadIndices = new Map<number, number>()
  readonly #pads: number[] = []

  constructor(code: KernelCode, instructions: InstructionSet) {
    const groupQuads = instructions === 'avx512' ? 4 : 2
    this.code = code
    this.slots = new KernelSlots(code)
    this.groupBytes = groupQuads * QUAD_BYTES
    this.groups = BATCH_QUADS / groupQuads
    this.#groupWidth = prefersSquares(code) ? 2 : groupQuads
    this.columns = BATCH_SIDE / this.#groupWidth
    this.uniformBytes = instructions === 'avx512' ? QUAD_BYTES : this.groupBytes
    this.constants = new ConstantPool(code, this.uniformBytes / QUAD_BYTES)
    this.params = Array.from({ length: PARAM_COUNT }, () => this.reserve(0))
    this.limit = this.reserve(0)
    this.quadCount = this.reserve(0)
    this.present = this.reserve(PER_QUAD)
    this.dump = reserveScratch(code, GUARD_BYTES)
  }

  /** How many groups a sweep of that domain can visit. */
  groupsIn(domain: number): number {
    return domain === PER_QUAD ? this.groups : domain === PER_ROW ? this.groups / this.columns : this.columns
  }

  slotBytesOf(shape: number): number {
    const domain = shape & PER_QUAD
    return domain === PER_QUAD
      ? SLOT_BYTES
      : domain
        ? this.groupsIn(domain) * this.groupBytes
        : this.uniformBytes
  }

  reserve(shape: number): number {
    return reserveScratch(this.code, this.slotBytesOf(shape))
  }

  /** Room for one register, for the length of a sweep. */
  pad(number: number): number {
    return (this.#pads[number] ??= reserveScratch(this.code, this.groupBytes))
  }

  quadIndexSlot(domain: number): number {
    if (!this.quadIndices.has(domain)) this.quadIndices.set(domain, this.reserve(domain))
    return this.quadIndices.get(domain)!
  }

  /** The words of that slot. */
  quadIndexWords(domain: number): number[] {
    const quads = this.groupBytes / QUAD_BYTES
    const width = this.#groupWidth
    return Array.from({ length: this.groupsIn(domain) * quads * 4 }, (_, lane) => {
      const group = Math.floor(lane / 4 / quads) * (domain === PER_ROW ? this.columns : 1)
      const member = (lane >> 2) % quads
      const column = (group % this.columns) * width + (member % width)
      const row = Math.floor(group / this.columns) * (quads / width) + Math.floor(member / width)
      return domain === PER_COLUMN ? column : domain === PER_ROW ? row : row * BATCH_SIDE + column
    })
  }
}

/** In a rectangle of pixels, the quads of a square branch alike more often than those of a strip. Atomics go in order. */
function prefersSquares({ functions }: KernelCode): boolean {
  let isRectangle = false
  let isOrdered = false
  for (const body of functions) {
    walk(body, ({ op, shape }) => {
      isRectangle ||= (shape & PER_QUAD) === PER_ROW
      isOrdered ||= op === Op.Exchange || op === Op.Ordered
    })
  }
  return isRectangle && !isOrdered
}
