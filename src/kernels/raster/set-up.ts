// Sets up a chunk's triangles in scratch memory, as planes.ts lays them out, for whatever then walks their pixels.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { forEachQuad, type KernelBuilder } from '../builder.ts'
import { prefetchRows } from '../draw/prefetch.ts'
import { rowsOf, type PixelState } from '../draw/record.ts'
import { sampleOffsets } from '../draw/window.ts'
import { COUNT, TILE_X, TRIANGLE_BYTES, TRIANGLES } from './chunks.ts'
import type { Primitives } from './corners.ts'
import { edgesAt } from './edges.ts'
import {
  BOUNDS,
  EDGES,
  loadTriangle,
  reserveHandover,
  storeTriangle,
  type Handover,
  type SetUpKernel,
} from './planes.ts'

/** Comes ahead of a fragment kernel that finds the covered pixels itself. */
export function buildSetUpKernel(b: KernelBuilder, state: PixelState & Primitives): void {
  const draw = { ...state, record: b.argument(0) }
  setUpTriangles(b, draw, reserveHandover(b, state))
  const x = b.load(b.call, TILE_X)
  state.formats.forEach((format, plane) => {
    if (format) prefetchRows(b, firstSidesOf(b), format.words, (y) => rowsOf(b, draw, plane, { x, y }, 0)[0])
  })
}

/** Each quad of the batch takes a triangle, so that their long chains of ops overlap. */
export function setUpTriangles(
  b: KernelBuilder,
  draw: SetUpKernel,
  { triangles, triangleBytes }: Handover,
): void {
  forEachQuad(b, 0, b.load(b.call, COUNT), 1, (index) => {
    const entry = b.iadd(b.iadd(b.call, TRIANGLES), b.imul(index, TRIANGLE_BYTES))
    const setUp = b.iadd(triangles, b.imul(index, triangleBytes))
    const triangle = loadTriangle(b, draw, entry)
    const bounds = b.load(entry, 12)
    const corner = sidesOf(b, bounds)
      .slice(0, 2)
      .map((side) => b.and(side, -2))
    const edges = sampleOffsets(draw.samples).map((offset) => edgesAt(b, triangle, corner, offset))
    ;[triangle.alongX, triangle.alongY, ...edges].forEach((lanes, i) =>
      b.emit(Op.StoreQuad, EDGES + i * 16, lanes, setUp),
    )
    b.emit(Op.Store, BOUNDS, bounds, setUp)
    storeTriangle(b, draw, triangle, setUp)
  })
}

/** A triangle that is set up, as its pixels are walked. */
export interface Outline {
  /** Its address. */
  setUp: Inst
  sides: Inst[]
  /** With a lane for each edge: its function's steps, and for each sample its value in the first quad of the bounds. */
  alongX: Inst
  alongY: Inst
  corners: Inst[]
}

export function forEachOutline(
  b: KernelBuilder,
  { samples }: PixelState,
  { triangles, triangleBytes }: Handover,
  visit: (outline: Outline) => void,
): void {
  const end = b.iadd(triangles, b.imul(b.load(b.call, COUNT), triangleBytes))
  b.repeat(triangles, end, triangleBytes, (setUp) => {
    const [alongX, alongY, ...corners] = Array.from({ length: 2 + samples }, (_, i) =>
      b.emit(Op.ReloadQuad, EDGES + i * 16, setUp),
    )
    visit({ setUp, sides: sidesOf(b, b.emit(Op.Reload, BOUNDS, setUp)), alongX, alongY, corners })
  })
}

/** A triangle's bounds in its tile as left, bottom, right and top in the window. */
const sidesOf = (b: KernelBuilder, bounds: Inst): Inst[] =>
  [0, 1, 2, 3].map((side) => b.iadd(b.and(b.ushr(bounds, side * 8), 255), b.argument(1 + (side & 1))))

/** Those of the chunk's first triangle. */
export const firstSidesOf = (b: KernelBuilder): Inst[] => sidesOf(b, b.load(b.call, TRIANGLES + 12))
