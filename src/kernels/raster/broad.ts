// Walks a broad triangle in blocks of pixels, inside its fragment kernel. That spares the scan and the queue, and lets work that
// depends on one axis, or only on the triangle, be shared. Blocks along an edge are partly idle, so it does not suit others.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_SIDE } from '../batch.ts'
import type { KernelBuilder } from '../builder.ts'
import { forEachBlock, pixelsOf, withinRectangle, type Quads } from '../draw/blocks.ts'
import { broadcast, type SetUpKernel } from './planes.ts'
import { coverageOf, prepareEarlyTests, unite } from './samples.ts'
import type { Outline } from './set-up.ts'

const BLOCK = 2 * BATCH_SIDE

/** Visits the blocks in which a sample passes. An engine may skip their other quads. */
export function walkBlocks(
  b: KernelBuilder,
  draw: SetUpKernel,
  { setUp, sides, alongX, alongY, corners }: Outline,
  visit: (quads: Quads, coverage: Inst) => void,
): void {
  const test = prepareEarlyTests(b, draw, setUp)
  const origin = sides.slice(0, 2).map((side) => b.and(side, -2))
  const anyNegative = (lanes: Inst): Inst => b.ilt(0, b.add(Op.LaneBits, [b.ilt(lanes, 0)]))

  /** The least or the greatest of each edge's function in a block. Samples lie within a pixel of the first. */
  const extremeIn = (block: Quads, pick: 'imin' | 'imax'): Inst =>
    [alongX, alongY].reduce((value, along, axis) => {
      const first = b.isub(axis ? block.y : block.x, origin[axis])
      const slack = +(draw.samples > 1)
      const ends = [-slack, BLOCK - 1 + slack].map((pixel) => b.imul(along, pixel))
      return b.iadd(b.iadd(value, b[pick](ends[0], ends[1])), b.imul(along, first))
    }, corners[0])

  function insideOf(quads: Quads): Inst[] {
    const [x, y] = pixelsOf(b, quads).map((pixel, axis) => b.isub(pixel, origin[axis]))
    const edges = draw.size < 3 ? [0, 1, 2, 3] : [0, 1, 2]
    return corners.map((corner) => {
      // A column's part and a row's meet in one comparison.
      const outside = edges.map((edge) => {
        const [first, stepX, stepY] = [corner, alongX, alongY].map((lanes) => broadcast(b, lanes, edge))
        return b.ilt(b.iadd(first, b.imul(stepY, y)), b.imul(b.isub(0, stepX), x))
      })
      return b.andNot(withinRectangle(b, quads, sides), unite(b, outside))
    })
  }

  forEachBlock(b, [b.and(sides[0], -BLOCK), origin[1], sides[2], sides[3]], (quads, block) =>
    b.block((next) => {
      const focusOn = (masks: Inst[]): unknown => b.add(Op.Focus, [next, b.add(Op.Any, [unite(b, masks)])])
      b.break(next, anyNegative(extremeIn(block, 'imax')))
      const isCut = [block.x, block.y].flatMap((start, axis) => [
        b.ilt(start, sides[axis]),
        b.ilt(sides[axis + 2], b.iadd(start, BLOCK)),
      ])
      const phis = corners.map(() => b.add(Op.Var))
      b.if(
        unite(b, [anyNegative(extremeIn(block, 'imin')), ...isCut]),
        () => {
          const masks = insideOf(quads)
          masks.forEach((mask, sample) => b.set(phis[sample], mask))
          focusOn(masks)
        },
        () => phis.forEach((phi) => b.set(phi, -1)),
      )
      const inside = phis.map((phi) => b.get(phi))
      const passed = test(quads, inside)
      if (!draw.shades) return
      if (passed !== inside) focusOn(passed)
      visit(quads, coverageOf(b, passed, inside))
    }),
  )
}
