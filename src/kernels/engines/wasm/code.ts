// Writes the instructions of one wasm function.
import { PARAM_COUNT } from '../../engine.ts'
import * as W from './binary.ts'

export class Code {
  #bytes: number[] = []
  readonly #locals: number[][] = []

  /** The function's encoding. */
  finish(): number[] {
    return W.list(this.#locals).concat(this.#bytes, W.END)
  }

  /** Writes to another list from now on, and gives the last. */
  divert(list: number[]): number[] {
    const last = this.#bytes
    this.#bytes = list
    return last
  }

  /** Declares a local, and gives its index. */
  local(type: number): number {
    return PARAM_COUNT + this.#locals.push([1, type]) - 1
  }

  raw(...bytes: number[]): void {
    this.append(bytes)
  }

  append(bytes: number[]): void {
    for (let i = 0; i < bytes.length; i++) this.#bytes.push(bytes[i])
  }

  /** An instruction with one number as its operand. */
  op(opcode: number, operand: number): void {
    this.#bytes.push(opcode)
    W.pushNumber(this.#bytes, operand)
  }

  get(local: number): void {
    this.op(W.LOCAL_GET, local)
  }

  set(local: number): void {
    this.op(W.LOCAL_SET, local)
  }

  int(value: number): void {
    this.op(W.I32_CONST, value)
  }

  simd(opcode: number): void {
    this.op(W.SIMD, opcode)
  }

  /** Loads or stores an integer, at any alignment. */
  access(opcode: number, offset: number): void {
    this.#bytes.push(opcode)
    this.op(0, offset)
  }

  /** Loads or stores a vector, or a lane of one. */
  accessVector(opcode: number, offset: number, lane?: number): void {
    this.#bytes.push(W.SIMD)
    this.access(opcode, offset)
    if (lane !== undefined) this.#bytes.push(lane)
  }

  /** Takes the pattern of `Op.Shuffle`. */
  shuffle(pattern: number): void {
    this.simd(W.SHUFFLE)
    for (let i = 0; i < 16; i++) this.#bytes.push(((pattern >> (12 - (i & 12))) & 7) * 4 + (i & 3))
  }

  /** Turns the 1 or 0 on the stack into a mask. */
  toMask(): void {
    this.int(-1)
    this.#bytes.push(W.I32_MUL)
  }
}
