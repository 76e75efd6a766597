// Every primitive is drawn from three vertices: a triangle's own, a line's end, start and end, or a point's one, three times.
// Points and lines are widened into parallelograms wherever their places are read, so their vertices are never copied.
import type { Inst } from '../../ir/ir.ts'
import { clamp, nearestInt } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Varyings } from '../draw/varyings.ts'
import { SUBPIXELS } from '../draw/window.ts'

const MAX_POINT_SIZE = 1024
const HALF_PIXEL = SUBPIXELS / 2

/** What a draw is made of. */
export interface Primitives extends Pick<Varyings, 'pointSize' | 'pointCoord'> {
  /** How many vertices each has. */
  size: number
}

/** Along x and along y, where each vertex or corner is, in subpixels. */
export type Places = Inst[][]

/**
 * A parallelogram's first three corners go counterclockwise, each with the words of its vertex. The fourth lies opposite
 * the first. `first` is the address of the first vertex, and `isMultisampled` a mask.
 */
export function cornersOf(
  b: KernelBuilder,
  { size, pointSize }: Primitives,
  places: Places,
  first: Inst,
  isMultisampled: Inst,
): Places {
  if (size === 3) return places
  if (size === 2) return widenLine(b, places, isMultisampled)
  const side = pointSize ? clamp(b, b.load(first, pointSize * 4), 1, MAX_POINT_SIZE) : 1
  const half = b.ftoi(b.fadd(b.fmul(side, HALF_PIXEL), 0.5))
  return places.map(([centre], axis) => {
    const [low, high] = [b.isub(centre, half), b.iadd(centre, half)]
    return axis ? [low, low, high, high] : [low, high, low, high]
  })
}

/** A line is a pixel tall or a pixel wide, whichever is across it; with multisampling, a pixel thick. */
function widenLine(b: KernelBuilder, places: Places, isMultisampled: Inst): Places {
  const [dx, dy] = places.map(([end, start]) => b.itof(b.isub(end, start)))
  const isSteep = b.flt(b.fabs(dx), b.fabs(dy))
  const scale = b.fdiv(HALF_PIXEL, b.fsqrt(b.fadd(b.fmul(dx, dx), b.fmul(dy, dy))))
  return places.map(([end, start], axis) => {
    const [along, leftwards] = axis ? [dy, dx] : [dx, b.fneg(dy)]
    const isAcross = axis ? b.not(isSteep) : isSteep
    const offset = b.select(
      isMultisampled,
      nearestInt(b, b.fmul(leftwards, scale)),
      b.and(isAcross, b.select(b.flt(leftwards, 0), -HALF_PIXEL, HALF_PIXEL)),
    )
    // From centre to centre a line has its first pixel and not its last. The fill rule does that going right or up.
    const goesBack = b.andNot(b.flt(along, 0), b.or(isAcross, isMultisampled))
    const ends = [end, start].map((place) => b.isub(place, goesBack))
    return [...ends.map((place) => b.iadd(place, offset)), ...ends.map((place) => b.isub(place, offset))]
  })
}
