// Edge functions, in fixed point. A sample is inside a triangle where none is negative.
import type { Inst } from '../../ir/ir.ts'
import { nearestInt } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import { SUBPIXEL_BITS, SUBPIXELS, TILE } from '../draw/window.ts'
import { broadcast, type Triangle } from './planes.ts'

/** An edge function past this is as good as infinite within a tile. */
const FAR = 2 ** 30

/**
 * The edge functions at a sample of a pixel, over `SUBPIXELS` and rounded down, which keeps their signs.
 * A left or a bottom edge owns the samples that lie on it.
 */
export function edgesAt(
  b: KernelBuilder,
  { x, y, alongX, alongY }: Triangle,
  pixel: Inst[],
  offset: number[],
): Inst {
  // A whole product takes 47 bits, so each distance is split into pixels and subpixels.
  const [[coarseX, fineX, roughX], [coarseY, fineY, roughY]] = [x, y].map((vertex, axis) => {
    const along = axis ? alongY : alongX
    const distance = b.isub(b.iadd(b.shl(pixel[axis], SUBPIXEL_BITS), SUBPIXELS + offset[axis]), vertex)
    const pixels = b.ishr(distance, SUBPIXEL_BITS)
    const rest = b.isub(b.and(distance, SUBPIXELS - 1), SUBPIXELS / 2)
    return [b.imul(along, pixels), b.imul(along, rest), b.fmul(b.itof(along), b.itof(pixels))]
  })
  const givesWay = b.ilt(b.isub(b.shl(alongX, 1), b.ilt(0, alongY)), 1)
  const exact = b.iadd(
    b.iadd(coarseX, coarseY),
    b.ishr(b.iadd(b.iadd(fineX, fineY), givesWay), SUBPIXEL_BITS),
  )
  const rough = b.fadd(roughX, roughY)
  return b.select(b.flt(b.fabs(rough), FAR), exact, b.or(b.and(rough, 1 << 31), FAR))
}

/**
 * For four rows of quads, a lane each: how many pixels to skip, an even number, and where to stop. `values` has each edge's
 * function at the rows' left ends.
 */
export function stretchesOf(
  b: KernelBuilder,
  [alongX, alongY]: Inst[],
  values: Inst[],
  width: Inst,
  samples: number,
): Inst[] {
  const slack =
    samples > 1 && b.itof(b.iadd(...[alongX, alongY].map((along) => b.imax(along, b.isub(0, along)))))
  let [first, last] = [b.float(0), b.itof(b.isub(width, 1))]
  values.forEach((value, edge) => {
    const own = (lanes: Inst): Inst => broadcast(b, lanes, edge)
    // The function at the sample of the first column that is farthest inside.
    const best = b.itof(b.iadd(value, own(b.imax(alongY, 0))))
    const crossing = b.fmul(slack ? b.fadd(best, own(slack)) : best, own(b.fdiv(-1, b.itof(alongX))))
    // A mask makes a NaN of an edge that does not bound that end, and so it counts for nothing.
    first = b.fmax(first, b.or(crossing, own(b.ilt(alongX, 1))))
    last = b.fmin(last, b.or(crossing, own(b.ilt(-1, alongX))))
  })
  return [b.and(nearestInt(b, b.fmin(first, TILE)), -2), b.iadd(nearestInt(b, b.fmax(last, -1)), 1)]
}
