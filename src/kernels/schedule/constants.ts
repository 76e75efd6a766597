import { addData, type KernelCode } from '../engine.ts'

/** Keeps an engine's constants in a kernel's data, as whole vectors. Its methods give offsets there. */
export class ConstantPool {
  readonly #code: KernelCode
  readonly #quads: number
  readonly #offsets = new Map<number | string, number>()

  /** A vector holds so many quads. */
  constructor(code: KernelCode, quads: number) {
    this.#code = code
    this.#quads = quads
  }

  /** The same word in every lane. */
  word(bits: number): number {
    return this.#offsets.get(bits) ?? this.#add(bits, [bits, bits, bits, bits])
  }

  /** The same four words in every quad. */
  quad(...lanes: number[]): number {
    const key = lanes.join()
    return this.#offsets.get(key) ?? this.#add(key, lanes)
  }

  #add(key: number | string, lanes: number[]): number {
    const words = Array.from({ length: this.#quads * 4 }, (_, i) => lanes[i & 3])
    const offset = addData(this.#code, words, words.length * 4)
    this.#offsets.set(key, offset)
    return offset
  }
}
