// Edge functions, in fixed point. A sample is inside a triangle where none is negative.
import type { Inst } from '../../ir/ir.ts'
import { clamp, nearestInt } from '../../ir/math.ts'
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

/** From a row's edge functions at its left end: how many pixels to skip, an even number, and where to stop. */
export function stretchOf(
  b: KernelBuilder,
  [alongX, alongY]: Inst[],
  values: Inst,
  width: Inst,
  samples: number,
): Inst[] {
  // The function at the sample of the first column that is farthest inside.
  const slack = samples > 1 ? b.iadd(b.imax(alongX, b.isub(0, alongX)), b.imax(alongY, b.isub(0, alongY))) : 0
  const best = b.fadd(b.itof(b.iadd(values, b.imax(alongY, 0))), b.itof(slack))
  const crossing = clamp(b, b.fmul(best, b.fdiv(-1, b.itof(alongX))), 0, TILE)
  const most = (lanes: Inst): Inst => {
    const pairs = b.imax(lanes, b.shuffle(0x2323, lanes))
    return b.extract(0, b.imax(pairs, broadcast(b, pairs, 1)))
  }
  const first = nearestInt(b, crossing)
  const skipped = most(b.imin(b.and(first, b.ilt(0, alongX)), b.isub(width, 1)))
  const cut = most(b.imax(b.and(b.isub(b.isub(width, 1), first), b.ilt(alongX, 0)), 0))
  return [b.and(skipped, -2), b.isub(width, cut)]
}
