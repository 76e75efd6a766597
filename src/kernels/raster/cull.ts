// Finds which triangles may show, and where. Each lane has a triangle.
import type { Inst } from '../../ir/ir.ts'
import type { KernelBuilder } from '../builder.ts'
import { SUBPIXEL_BITS, SUBPIXELS } from '../draw/window.ts'
import { gather } from '../texture/quads.ts'
import { areaOf, reciprocalOf } from './area.ts'
import { cornersOf, type Primitives } from './corners.ts'

/** How far samples lie from a pixel's centre, in subpixels. */
const SAMPLE_REACH = 96

export interface CullOptions {
  /** The pixels that may be touched: left, bottom, right, top. */
  bounds: Inst[]
  /** The sign of the area of a triangle that faces front, or 0 if all do. */
  front: Inst
  /** 1 if triangles of positive area are culled, plus 2 if the others are. */
  culls: Inst
  // Masks.
  isMultisampled: Inst
  /** Triangles that need no clipping are deferred too. */
  defersAll: Inst
}

export interface Culled {
  /** As in a chunk, but in their first order if it is deferred. */
  vertices: Inst[]
  scale: Inst
  /** The pixels that it may touch. */
  sides: Inst[]
  // Masks.
  isDeferred: Inst
  isKept: Inst
}

/** Takes the addresses of vertices, the one that gives flat values first. */
export function cull(
  b: KernelBuilder,
  primitives: Primitives,
  vertices: Inst[],
  options: CullOptions,
): Culled {
  const positions = vertices.map((vertex) => gather(b, 4, vertex))
  const places = [positions.map(([x]) => b.ishr(x, 1)), positions.map(([, y]) => y)]
  const [xs, ys] = cornersOf(b, primitives, places, vertices[0], options.isMultisampled)
  const inClipSpace = positions.map(([x]) => b.isub(0, b.and(x, 1)))
  const needsClipping = inClipSpace.reduce((x, y) => b.or(x, y))
  const isDeferred = b.or(needsClipping, options.defersAll)

  // Half of a large mesh may lie behind the camera, and clipping would be a slow way to find that out.
  const areAll = (test: (z: Inst, w: Inst) => Inst): Inst =>
    positions.reduce((all, [, , z, w], i) => b.and(all, b.and(inClipSpace[i], test(z, w))), b.int(-1))
  const isOutOfDepth = b.or(
    areAll((z, w) => b.flt(z, b.fneg(w))),
    areAll((z, w) => b.flt(w, z)),
  )

  const area = areaOf(b, xs, ys)
  const isClockwise = b.flt(area.value, 0)
  const isFacingAway = b.ilt(0, b.and(options.culls, b.isub(1, isClockwise)))
  const [[left, right], [bottom, top]] = [xs, ys].map((corners, axis) => spanOf(b, corners, axis, options))
  const shows = b.andNot(
    b.and(b.fne(area.value, 0), b.and(b.ilt(left, right), b.ilt(bottom, top))),
    isFacingAway,
  )

  const swap = b.and(b.xor(vertices[1], vertices[2]), b.andNot(isClockwise, isDeferred))
  const scale = reciprocalOf(b, area)
  return {
    vertices: [vertices[0], b.xor(vertices[1], swap), b.xor(vertices[2], swap)],
    scale: b.select(b.ieq(options.front, 0), b.fabs(scale), b.fmul(scale, b.itof(options.front))),
    sides: [left, bottom, right, top],
    isDeferred,
    // A point is never clipped: it shows whole or not at all.
    isKept: b.select(needsClipping, primitives.size > 1 ? b.not(isOutOfDepth) : 0, shows),
  }
}

/** The first pixel along an axis that has a sample between the corners, and the one after the last. */
function spanOf(b: KernelBuilder, places: Inst[], axis: number, options: CullOptions): Inst[] {
  const least = places.reduce((x, y) => b.imin(x, y))
  const most = places.reduce((x, y) => b.imax(x, y))
  const reach = b.and(options.isMultisampled, SAMPLE_REACH)
  const pixelOf = (place: Inst, offset: Inst): Inst => b.ishr(b.iadd(place, offset), SUBPIXEL_BITS)
  return [
    b.imax(pixelOf(least, b.isub(SUBPIXELS / 2 - 1, reach)), options.bounds[axis]),
    b.imin(pixelOf(most, b.iadd(SUBPIXELS / 2 - 1, reach)), options.bounds[axis + 2]),
  ]
}
