// Encodes x86-64 instructions. It chooses nothing: its callers pick the instructions and the registers.
import { RBP, RSP, type Jump, type ScalarInstruction, type VectorInstruction } from './instructions.ts'

/** `base + index + offset` */
export interface Address {
  base: number
  index?: number
  offset: number
}

/** A register's number, or a place in memory. */
export type Operand = number | Address

/** A place in the code. Jumps to it that come first are completed when it is bound. */
export class Label {
  position = -1
  readonly jumps: number[] = []
}

export class Assembler {
  #bytes = new Uint8Array(4096)
  #length = 0

  finish(): Uint8Array<ArrayBuffer> {
    return this.#bytes.slice(0, this.#length)
  }

  plain(bytes: number[]): void {
    for (let i = 0; i < bytes.length; i++) this.#byte(bytes[i])
  }

  bind(label: Label): void {
    label.position = this.#length
    const view = label.jumps.length ? new DataView(this.#bytes.buffer) : undefined
    for (const end of label.jumps) view!.setInt32(end - 4, label.position - end, true)
  }

  jump({ near, short }: Jump, label: Label): void {
    const distance = label.position - (this.#length + 2)
    if (short && label.position >= 0 && isByte(distance)) return this.plain([short, distance])
    this.plain(near)
    this.#word(label.position - (this.#length + 4))
    if (label.position < 0) label.jumps.push(this.#length)
  }

  /** On 32 bits. An instruction with an `extension` takes its one operand and then its immediate, if it has one. */
  scalar(instruction: ScalarInstruction, first: Operand, second: Operand = 0, is64 = false): void {
    const { prefix, opcode, byteOpcode, extension, immediate } = instruction
    const register = extension ?? (first as number)
    const operand = extension === undefined ? second : first
    if (prefix) this.#byte(prefix)
    const rex = (+is64 << 3) | highBitsOf(register, operand)
    if (rex) this.#byte(0x40 | rex)
    const isShort = byteOpcode && isByte(second as number)
    this.plain(isShort ? byteOpcode : opcode)
    this.#operands(register, operand)
    if (isShort || immediate === 1) this.#byte(second as number)
    else if (immediate) this.#word(second as number)
  }

  scalar64(instruction: ScalarInstruction, first: Operand, second?: Operand): void {
    this.scalar(instruction, first, second, true)
  }

  /**
   * On registers of `size` bytes. `target` is the first operand, or for a store the register that is stored.
   * `middle` is 0 for an instruction with two operands. `mask` is a mask register that picks the lanes.
   * With a mask, or with one of AVX-512's upper registers, it takes EVEX at any size.
   */
  vector(
    instruction: VectorInstruction,
    size: number,
    target: number,
    middle: number,
    last: Operand,
    immediate?: number,
    mask = 0,
  ): void {
    const { extension, memoryBytes = size } = instruction
    const register = extension ?? target
    const second = extension === undefined ? middle : target
    const isEvex =
      size === 64 || mask > 0 || Math.max(register, second, typeof last === 'number' ? last : 0) > 15
    if (isEvex) this.#evex(instruction, size, register, second, last, mask)
    else this.#vex(instruction, size, register, second, last)
    this.#byte(instruction.opcode)
    this.#operands(register, last, isEvex ? memoryBytes : 1)
    if (immediate !== undefined) this.#byte(immediate)
  }

  // Both prefixes hold the bits of register numbers inverted.
  #vex(
    { prefix, map, isAlwaysWide }: VectorInstruction,
    size: number,
    register: number,
    second: number,
    last: Operand,
  ): void {
    const high = ~highBitsOf(register, last) & 7
    const tail = (isAlwaysWide ? 0x80 : 0) | ((~second & 15) << 3) | (size === 32 ? 4 : 0) | prefix
    const isShort = map === 1 && (high & 3) === 3
    this.#byte(isShort ? 0xc5 : 0xc4)
    if (!isShort) this.#byte((high << 5) | map)
    this.#byte(isShort ? ((high & 4) << 5) | tail : tail)
  }

  #evex(
    { prefix, map, isWide }: VectorInstruction,
    size: number,
    register: number,
    second: number,
    last: Operand,
    mask: number,
  ): void {
    // A register has no index, so bit 4 of its number takes that place.
    const high = highBitsOf(register, last) | (typeof last === 'number' ? (last & 16) >> 3 : 0)
    this.#byte(0x62)
    this.#byte(((~high & 7) << 5) | (~register & 16) | map)
    this.#byte((isWide ? 0x80 : 0) | ((~second & 15) << 3) | 4 | prefix)
    this.#byte((size & 0x60) | ((~second & 16) >> 1) | mask)
  }

  /** The ModRM byte and what follows it. A short offset counts in units, which for EVEX are the operand's size. */
  #operands(register: number, operand: Operand, unit = 1): void {
    const field = (register & 7) << 3
    if (typeof operand === 'number') return this.#byte(0xc0 | field | (operand & 7))
    const { base, index, offset } = operand
    const hasOffset = offset !== 0 || (base & 7) === RBP
    const isShort = offset % unit === 0 && isByte(offset / unit)
    const hasIndexByte = index !== undefined || (base & 7) === RSP
    this.#byte((!hasOffset ? 0 : isShort ? 0x40 : 0x80) | field | (hasIndexByte ? RSP : base & 7))
    if (hasIndexByte) this.#byte((((index ?? RSP) & 7) << 3) | (base & 7))
    if (hasOffset && isShort) this.#byte(offset / unit)
    else if (hasOffset) this.#word(offset)
  }

  #word(value: number): void {
    for (let shift = 0; shift < 32; shift += 8) this.#byte(value >> shift)
  }

  #byte(value: number): void {
    if (this.#length === this.#bytes.length) {
      const larger = new Uint8Array(2 * this.#length)
      larger.set(this.#bytes)
      this.#bytes = larger
    }
    this.#bytes[this.#length++] = value
  }
}

const isByte = (value: number): boolean => value >= -128 && value < 128

/** Bit 3 of the register, of the index and of the base or second register: the R, X and B of a REX prefix. */
function highBitsOf(register: number, operand: Operand): number {
  const rest =
    typeof operand === 'number'
      ? (operand & 8) >> 3
      : (((operand.index ?? 0) & 8) >> 2) | ((operand.base & 8) >> 3)
  return ((register & 8) >> 1) | rest
}
