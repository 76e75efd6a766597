import { addData, type KernelCode } from '../engine.ts'

/** Keeps an engine's constants in a kernel's data. */
export class ConstantPool {
  readonly #code: KernelCode
  readonly #offsets = new Map<string, number>()

  constructor(code: KernelCode) {
    this.#code = code
  }

  /** Gives the offset there of one word, or of the four of a quad. */
  offsetOf(...words: number[]): number {
    const key = words.join()
    if (!this.#offsets.has(key)) this.#offsets.set(key, addData(this.#code, words, words.length * 4))
    return this.#offsets.get(key)!
  }
}
