// How a batch's quads form groups, each of which fills a vector register, and how slots hold those groups.
import { PER_QUAD, PER_ROW } from '../../../ir/ir.ts'
import { BATCH_QUADS, BATCH_SIDE, QUAD_BYTES } from '../../batch.ts'
import { SLOT_BYTES } from '../../schedule/slots.ts'

export type InstructionSet = 'avx2' | 'avx512'

/** A group's quads lie side by side. The batch is a grid of groups, and slots hold them row by row. */
export class Layout {
  /** In a group: two with AVX2, and four with AVX-512. */
  readonly quads: number
  readonly bytes: number
  /** In the grid. */
  readonly columns: number
  /** By domain, how many groups a sweep can visit. */
  readonly groups: number[]

  constructor(instructions: InstructionSet) {
    this.quads = instructions === 'avx512' ? 4 : 2
    this.bytes = this.quads * QUAD_BYTES
    this.columns = BATCH_SIDE / this.quads
    this.groups = [1, this.columns, BATCH_SIDE, BATCH_QUADS / this.quads]
  }

  /** A uniform value is kept for one quad only. */
  readonly slotBytesOf = (shape: number): number => {
    const domain = shape & PER_QUAD
    return domain === PER_QUAD ? SLOT_BYTES : domain ? this.groups[domain] * this.bytes : QUAD_BYTES
  }

  /** The value of `QuadIndex` for a domain, as its slot holds it. */
  quadIndexWords(domain: number): number[] {
    return Array.from({ length: (this.groups[domain] * this.bytes) / 4 }, (_, lane) => {
      const quad = lane >> 2
      return domain === PER_ROW ? Math.floor(quad / this.quads) : quad
    })
  }
}
