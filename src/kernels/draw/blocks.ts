// Walks a rectangle of pixels in blocks, a batch of quads at a time.
import type { Value } from '../../ir/builder.ts'
import { PER_COLUMN, PER_ROW, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_SIDE } from '../batch.ts'
import type { KernelBuilder } from '../builder.ts'

/** The bottom left pixel of each quad of a batch. */
export interface Quads {
  x: Inst
  y: Inst
}

/**
 * The rectangle starts on even coordinates. Its last blocks may reach past its right, to a multiple of 16.
 * `block` is the first of the quads.
 */
export function forEachBlock(
  b: KernelBuilder,
  [left, bottom, right, top]: Value[],
  visit: (quads: Quads, block: Quads) => void,
): void {
  const [column, row] = [PER_COLUMN, PER_ROW].map((domain) => b.emit(Op.QuadIndex, domain))
  b.repeat(bottom, top, 2 * BATCH_SIDE, (y) => {
    b.narrow(b.imul(b.ushr(b.iadd(b.isub(top, y), 1), 1), BATCH_SIDE), () =>
      b.repeat(left, right, 2 * BATCH_SIDE, (x) =>
        visit({ x: b.iadd(x, b.shl(column, 1)), y: b.iadd(y, b.shl(row, 1)) }, { x, y }),
      ),
    )
  })
}

/** Each lane's own pixel. */
export function pixelsOf(b: KernelBuilder, { x, y }: Quads): Inst[] {
  return [b.iadd(x, b.and(b.laneIndex, 1)), b.iadd(y, b.ushr(b.laneIndex, 1))]
}

/** The lanes whose pixels lie from left and bottom up to right and top. */
export function withinRectangle(b: KernelBuilder, quads: Quads, bounds: Inst[]): Inst {
  return b.and(
    ...pixelsOf(b, quads).map((pixel, axis) =>
      b.andNot(b.ilt(pixel, bounds[axis + 2]), b.ilt(pixel, bounds[axis])),
    ),
  )
}
