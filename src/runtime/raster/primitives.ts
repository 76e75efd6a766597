// What JavaScript does for single primitives: it numbers them, and clips those that need it.
import { DRAW } from '../../kernels/draw/record.ts'
import { GUARD_CENTRE, GUARD_REACH } from '../../kernels/draw/window.ts'
import type { Binner } from './bin.ts'

/** Near, far, and the guard band's four sides. */
const VIEW_PLANES = 6
/** An infinite clip distance counts as this, so that an edge still has a place where it crosses 0. */
const FAR_AWAY = 2 ** 128

/**
 * A vertex while it is clipped: x and y in subpixels, times w; clip z; w; then the words that are interpolated,
 * those without perspective times w too; then any clip distances. So all of it is linear along an edge.
 */
type Corner = number[]

/** Adds the primitives whose corners are places among the vertices at `vertices`. The binner must then be flushed. */
export function addPrimitives(binner: Binner, corners: Int32Array, vertices: number): void {
  const { stride } = binner.options.varyings
  for (let i = 0; i < corners.length; i++) binner.add(vertices + corners[i] * stride)
}

/** Like `addPrimitives`, on copies of the vertices that hold their primitive's number. `before` counts the instance's earlier corners. */
export function addNumbered(binner: Binner, corners: Int32Array, vertices: number, before: number): void {
  const { stride, primitiveId } = binner.options.varyings
  const copies = binner.pass.arena.take(corners.length * stride)
  const { ints } = binner.heap
  const places = corners.map((corner, i) => {
    const [from, to] = [(vertices + corner * stride) >> 2, (copies + i * stride) >> 2]
    ints.copyWithin(to, from, from + stride / 4)
    ints[to + primitiveId] = (before + i) / binner.options.size
    return i
  })
  addPrimitives(binner, places, copies)
}

/** Adds a primitive, or what is left of it if it needs clipping. It has the first so many of the vertices; `c` gives flat values. */
export function addClipped(binner: Binner, a: number, b: number, c: number): void {
  const { ints } = binner.heap
  const { size } = binner.options
  let polygon = size < 3 ? [a, b].slice(0, size) : [a, b, c]
  if ((ints[a >> 2] | ints[b >> 2] | ints[c >> 2]) & 1) {
    polygon = clip(binner, polygon).map((corner) => store(binner, corner, c))
    // The corner that a fan's triangles share comes last in each, as it gives their flat values.
    if (size === 3) polygon = polygon.flatMap((corner, i, all) => (i > 1 ? [all[i - 1], corner, all[0]] : []))
  }
  if (polygon.length >= size) for (const vertex of polygon) binner.add(vertex)
}

const withinBand = (value: number): number =>
  Math.min(Math.max(value, GUARD_CENTRE - GUARD_REACH), GUARD_CENTRE + GUARD_REACH)

/** How far a corner is inside a plane. The planes of the view come first, and those of the clip distances follow. */
function distance(corner: Corner, plane: number): number {
  if (plane >= VIEW_PLANES) return corner[corner.length - 1 - (plane - VIEW_PLANES)]
  const value = plane < 2 ? corner[2] : (corner[(plane >> 1) - 1] - GUARD_CENTRE * corner[3]) / GUARD_REACH
  return corner[3] + (plane & 1 ? -value : value)
}

/** Clips a line or a triangle. Nothing is left of one with a position that is not finite, or a clip distance of NaN. */
function clip(binner: Binner, vertices: number[]): Corner[] {
  let polygon = vertices.map((vertex) => load(binner, vertex))
  if (!polygon.every(([x, y, z, w]) => Number.isFinite(x + y + z + w))) return []
  const planes = VIEW_PLANES + (binner.options.varyings.clipDistances?.length ?? 0)
  for (let plane = 0; plane < planes && polygon.length; plane++) {
    if (polygon.every((corner) => distance(corner, plane) >= 0)) continue
    if (polygon.some((corner) => Number.isNaN(distance(corner, plane)))) return []
    const kept: Corner[] = []
    polygon.forEach((here, i) => {
      const next = polygon[(i + 1) % polygon.length]
      const [isIn, nextIsIn] = [distance(here, plane) >= 0, distance(next, plane) >= 0]
      if (isIn) kept.push(here)
      if (isIn === nextIsIn || (vertices.length === 2 && i)) return
      // Always from the inside out, so that two triangles cut their shared edge at the same point.
      const [inner, outer] = isIn ? [here, next] : [next, here]
      const share = distance(inner, plane) / (distance(inner, plane) - distance(outer, plane))
      kept.push(inner.map((value, word) => value + share * (outer[word] - value)))
    })
    polygon = kept
  }
  return polygon.every((corner) => corner[3] > 0) ? polygon : []
}

function load({ heap, options }: Binner, vertex: number): Corner {
  const { ints, floats } = heap
  const { linear, flat, clipDistances = [] } = options.varyings
  const [at, scale, offset] = [
    vertex >> 2,
    (options.record + DRAW.scale) >> 2,
    (options.record + DRAW.offset) >> 2,
  ]
  const corner: Corner = []
  for (let word = 0; word < flat; word++) corner.push(floats[at + word])
  if (ints[at] & 1) {
    for (const axis of [0, 1])
      corner[axis] = corner[axis] * floats[scale + axis] + corner[3] * floats[offset + axis]
  } else {
    const w = (corner[3] = 1 / corner[3])
    corner[0] = (ints[at] >> 1) * w
    corner[1] = ints[at + 1] * w
    corner[2] = Math.min(Math.max((corner[2] - floats[offset + 2]) / floats[scale + 2] || 0, -1), 1) * w
  }
  for (let word = linear; word < flat; word++) corner[word] *= corner[3]
  for (const word of clipDistances) corner.push(Math.min(Math.max(floats[at + word], -FAR_AWAY), FAR_AWAY))
  return corner
}

function store(binner: Binner, corner: Corner, provoking: number): number {
  const { record, varyings } = binner.options
  const address = binner.pass.arena.take(varyings.end * 4)
  const { ints, floats } = binner.heap
  const [at, w] = [address >> 2, corner[3]]
  ints[at] = withinBand(Math.round(corner[0] / w)) * 2
  ints[at + 1] = withinBand(Math.round(corner[1] / w))
  floats[at + 2] =
    (corner[2] / w) * floats[((record + DRAW.scale) >> 2) + 2] + floats[((record + DRAW.offset) >> 2) + 2]
  floats[at + 3] = 1 / w
  for (let word = 4; word < varyings.flat; word++)
    floats[at + word] = word < varyings.linear ? corner[word] : corner[word] / w
  for (let word = varyings.flat; word < varyings.end; word++) ints[at + word] = ints[(provoking >> 2) + word]
  return address
}
