// The code of a `Reduce`. Each round combines a whole group with a register's worth in memory, and the quads of that
// are combined with each other after the last.
import type { Inst } from '../../../ir/ir.ts'
import { QUAD_BYTES } from '../../batch.ts'
import type { FunctionSlots } from '../../schedule/slots.ts'
import { SIMPLE } from './arithmetic.ts'
import type { Address } from './assembler.ts'
import { DATA, inScratch, type Frame } from './frame.ts'
import { VECTOR as V } from './instructions.ts'
import { laneAt } from './listing.ts'
import type { Selector } from './select.ts'

export class Reduction {
  readonly #frame: Frame
  readonly #inst: Inst
  readonly #total: Address

  /** Adds a round's share to the listing. */
  constructor({ listing, valueOf }: Selector, inst: Inst) {
    const { frame, size } = listing
    this.#frame = frame
    this.#inst = inst
    this.#total = listing.takePad()
    listing.custom([valueOf(inst.args[1])], (result, [value]) => {
      this.#combine(size, result, value, this.#total)
      frame.asm.vector(V.vmovupsStore, size, result, 0, this.#total)
    })
  }

  start(): void {
    const { asm, layout, constants } = this.#frame
    const start = { base: DATA, offset: constants.offsetOf(this.#inst.args[0].imm) }
    asm.vector(V.vbroadcastss, layout.bytes, 0, 0, start)
    asm.vector(V.vmovupsStore, layout.bytes, 0, 0, this.#total)
  }

  finish(slots: FunctionSlots): void {
    const { asm, layout } = this.#frame
    asm.vector(V.vmovups, QUAD_BYTES, 0, 0, this.#total)
    for (let quad = 1; quad < layout.quads; quad++)
      this.#combine(QUAD_BYTES, 0, 0, laneAt(this.#total, 4 * quad))
    asm.vector(V.vmovupsStore, QUAD_BYTES, 0, 0, inScratch(slots.offsetOf(this.#inst)))
  }

  /** The total stands last, so that `FMin` and `FMax` keep it where the value is NaN. */
  #combine(size: number, result: number, value: number, total: Address): void {
    this.#frame.asm.vector(SIMPLE[this.#inst.imm].instruction, size, result, value, total)
  }
}
