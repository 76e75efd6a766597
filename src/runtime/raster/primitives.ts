// Makes triangles in window form of any primitive: it clips what needs it, and widens points and lines.
import { DRAW } from '../../kernels/draw/record.ts'
import { GUARD_CENTRE, GUARD_REACH, SUBPIXELS } from '../../kernels/draw/window.ts'
import type { Binner } from './bin.ts'

const MAX_POINT_SIZE = 1024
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
  const { size, varyings } = binner.options
  const { stride } = varyings
  for (let i = 0; i < corners.length; i += size) {
    const last = vertices + corners[i + size - 1] * stride
    if (size === 1) addPoint(binner, last)
    else if (size === 2) addLine(binner, vertices + corners[i] * stride, last)
    else binner.add(last, vertices + corners[i] * stride, vertices + corners[i + 1] * stride)
  }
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

/** Adds a triangle, or what is left of it if it needs clipping. `c` gives flat values. */
export function addClipped(binner: Binner, a: number, b: number, c: number): void {
  const { ints } = binner.heap
  if (!((ints[a >> 2] | ints[b >> 2] | ints[c >> 2]) & 1)) return binner.add(c, a, b)
  const polygon = clip(binner, [a, b, c]).map((corner) => store(binner, corner, c))
  for (let i = 2; i < polygon.length; i++) binner.add(polygon[0], polygon[i - 1], polygon[i])
}

function addPoint(binner: Binner, vertex: number): void {
  const { pointSize } = binner.options.varyings
  const { ints, floats } = binner.heap
  if (ints[vertex >> 2] & 1) return
  const size = pointSize ? floats[(vertex >> 2) + pointSize] : 1
  const half = Math.round(((size > 1 ? Math.min(size, MAX_POINT_SIZE) : 1) * SUBPIXELS) / 2)
  if (binner.pass.target.samples > 1) {
    const at = (right: number, up: number): number => pointCorner(binner, vertex, half, right, up)
    return addQuad(binner, at(0, 0), at(1, 0), at(1, 1), at(0, 1))
  }
  // One triangle that reaches past the square, cut at whole pixels, is half the work of two.
  const first = pointCorner(binner, vertex, half, 0, 0)
  binner.add(first, pointCorner(binner, vertex, half, 2, 0), pointCorner(binner, vertex, half, 0, 2))
}

/** Takes its place in sides of the point, from the bottom left. */
function pointCorner(binner: Binner, vertex: number, half: number, right: number, up: number): number {
  const { pointCoord } = binner.options.varyings
  const address = shifted(binner, vertex, (2 * right - 1) * half, (2 * up - 1) * half)
  if (pointCoord) {
    binner.heap.floats[(address >> 2) + pointCoord] = right
    binner.heap.floats[(address >> 2) + pointCoord + 1] = 1 - up
  }
  return address
}

/** A line is a pixel tall or a pixel wide, whichever is across it; with multisampling, a pixel thick. */
function addLine(binner: Binner, start: number, end: number): void {
  if ((binner.heap.ints[start >> 2] | binner.heap.ints[end >> 2]) & 1) {
    const ends = clip(binner, [start, end]).map((corner) => store(binner, corner, end))
    if (ends.length < 2) return
    ;[start, end] = ends
  }
  const { ints } = binner.heap
  const dx = (ints[end >> 2] - ints[start >> 2]) / 2
  const dy = ints[(end >> 2) + 1] - ints[(start >> 2) + 1]
  const scale = SUBPIXELS / 2 / Math.sqrt(dx * dx + dy * dy)
  const isSmooth = binner.pass.target.samples > 1
  const x = isSmooth ? Math.round(-dy * scale) | 0 : Math.abs(dx) < Math.abs(dy) ? SUBPIXELS / 2 : 0
  const y = isSmooth ? Math.round(dx * scale) | 0 : SUBPIXELS / 2 - x
  // From centre to centre a line has its first pixel and not its last. The fill rule does that going right or up.
  const backX = +(!isSmooth && y > 0 && dx < 0)
  const backY = +(!isSmooth && x > 0 && dy < 0)
  addQuad(
    binner,
    shifted(binner, end, backX + x, backY + y),
    shifted(binner, start, backX + x, backY + y),
    shifted(binner, start, backX - x, backY - y),
    shifted(binner, end, backX - x, backY - y),
  )
}

/** Both halves take their flat values from `a`. */
function addQuad(binner: Binner, a: number, b: number, c: number, d: number): void {
  binner.add(a, b, c)
  binner.add(a, c, d)
}

/** A copy of a vertex, moved by some subpixels but not out of the guard band. */
function shifted(binner: Binner, vertex: number, dx: number, dy: number): number {
  const { end } = binner.options.varyings
  const address = binner.pass.arena.take(end * 4)
  const { ints } = binner.heap
  const from = vertex >> 2
  const to = address >> 2
  for (let word = 2; word < end; word++) ints[to + word] = ints[from + word]
  ints[to] = withinBand((ints[from] >> 1) + dx) * 2
  ints[to + 1] = withinBand(ints[from + 1] + dy)
  return address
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
