import { addData, type KernelCode } from '../engine.ts'

/** Keeps an engine's constants in a kernel's data. Its methods give offsets there. */
export class ConstantPool {
  readonly #code: KernelCode
  readonly #copies: number
  readonly #offsets = new Map<number | string, number>()

  /** A word is kept so many times in a row: once for an engine that broadcasts it. */
  constructor(code: KernelCode, copies: number) {
    this.#code = code
    this.#copies = copies
  }

  /** The same word in every lane. */
  word(bits: number): number {
    return this.#offsets.get(bits) ?? this.#add(bits, Array(this.#copies).fill(bits))
  }

  /** The same four words in every quad. */
  quad(...lanes: number[]): number {
    const key = lanes.join()
    return this.#offsets.get(key) ?? this.#add(key, lanes)
  }

  #add(key: number | string, words: number[]): number {
    const offset = addData(this.#code, words, words.length * 4)
    this.#offsets.set(key, offset)
    return offset
  }
}
