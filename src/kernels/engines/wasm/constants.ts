import { QUAD_BYTES } from '../../batch.ts'
import { addData, type KernelCode } from '../../engine.ts'

/** Keeps constants in a kernel's data, as whole vectors. */
export class ConstantPool {
  readonly #code: KernelCode
  readonly #offsets = new Map<number | undefined, number>()

  constructor(code: KernelCode) {
    this.#code = code
  }

  /** Of a vector with the same word in every lane, or without one, with the lanes' numbers. */
  offsetOf(bits?: number): number {
    if (!this.#offsets.has(bits)) {
      const lanes = [0, 1, 2, 3].map((lane) => bits ?? lane)
      this.#offsets.set(bits, addData(this.#code, lanes, QUAD_BYTES))
    }
    return this.#offsets.get(bits)!
  }
}
