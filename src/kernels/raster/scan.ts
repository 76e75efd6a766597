// The kernel that finds the quads that a chunk's triangles cover. It tests depth and stencil where it may, and
// queues what is left, so that the fragment kernel gets full batches however small the triangles are.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { forEachQuad, type KernelBuilder } from '../builder.ts'
import { withinRectangle, type Quads } from '../draw/blocks.ts'
import { prefetchRows } from '../draw/prefetch.ts'
import { rowsOf, type DrawKernel, type PixelState } from '../draw/record.ts'
import { sampleOffsets } from '../draw/window.ts'
import { sampleCounter, testDepthStencil } from '../output/depth-stencil.ts'
import { TRIANGLE_BYTES, TRIANGLES } from './chunks.ts'
import type { Primitives } from './corners.ts'
import { edgesAt, stretchOf } from './edges.ts'
import {
  ANCHOR,
  atSample,
  BOUNDS,
  broadcast,
  centresOf,
  DEPTH,
  depthAt,
  EDGES,
  FACING,
  loadTriangle,
  planeOffsets,
  QUAD_BYTES,
  QUAD_SAMPLE,
  QUAD_TRIANGLE,
  QUAD_X,
  QUAD_Y,
  reserveHandover,
  storeTriangle,
  type SetUpKernel,
} from './planes.ts'

/** Rows wider than this many pixels are first narrowed to the stretch that the edges allow. */
const NARROW_WIDTH = 12

/** Only sets up a chunk's first triangle, for one that covers its tile. */
export function buildSetUpKernel(b: KernelBuilder, state: PixelState & Primitives): void {
  const draw = { ...state, record: b.argument(0) }
  const { triangles } = reserveHandover(b, state)
  storeTriangle(b, draw, loadTriangle(b, draw, b.iadd(b.call, TRIANGLES)), triangles)
  const sides = sidesOf(b, b.load(b.call, TRIANGLES + 12))
  state.formats.forEach((format, plane) => {
    if (format) prefetchRows(b, sides, format.words, (y) => rowsOf(b, draw, plane, { x: sides[0], y }, 0)[0])
  })
}

export function buildScanKernel(b: KernelBuilder, state: PixelState & Primitives): void {
  const draw = { ...state, record: b.argument(0) }
  const { triangles, triangleBytes, queue, end } = reserveHandover(b, state)
  const count = b.argument(3)

  // Each quad of the batch sets up a triangle, so that their long chains of ops overlap.
  forEachQuad(b, 0, count, 1, (index) => {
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

  // From here on there is one quad at a time.
  const tail = b.variable(queue)
  const counter = sampleCounter(b, { ...draw, counts: draw.counts && draw.early })
  b.repeat(triangles, b.iadd(triangles, b.imul(count, triangleBytes)), triangleBytes, (setUp) => {
    const enqueue = ({ x, y }: Quads, coverage: Inst, passed: Inst, sample = 0): void => {
      // Written either way and kept or not: a branch here would be mispredicted.
      const at = b.get(tail)
      b.emit(Op.StoreQuad, 0, coverage, at)
      b.emit(Op.Store, QUAD_X, x, at)
      b.emit(Op.Store, QUAD_Y, y, at)
      b.emit(Op.Store, QUAD_TRIANGLE, setUp, at)
      if (draw.perSample) b.emit(Op.Store, QUAD_SAMPLE, sample, at)
      b.set(
        tail,
        b.iadd(at, b.and(b.iadd(b.shl(b.add(Op.LaneBits, [passed]), 1), QUAD_BYTES - 1), QUAD_BYTES)),
      )
    }

    const test = prepareEarlyTests(b, draw, setUp)
    walkQuads(b, draw, setUp, (quads, inside) => {
      const passed = inside.map((covered, sample) => test(quads, covered, sample))
      passed.forEach(counter.count)
      if (!draw.shades) return
      if (draw.samples === 1) return enqueue(quads, passed[0], passed[0])
      // With several samples, a lane's coverage has a bit for each that passed, then one for each inside.
      const bits = (masks: Inst[]): Inst =>
        masks.map((mask, i) => b.and(mask, 1 << i)).reduce((x, y) => b.or(x, y))
      const coverage = bits([...passed, ...inside])
      if (draw.perSample)
        passed.forEach((mask, sample) => enqueue(quads, b.and(coverage, 0xf0 | (1 << sample)), mask, sample))
      else
        enqueue(
          quads,
          coverage,
          passed.reduce((x, y) => b.or(x, y)),
        )
    })
  })
  b.emit(Op.Store, 0, b.get(tail), end)
  // Every quad of the batch holds the same count.
  if (draw.counts) b.narrow(b.int(1), counter.report)
}

/** A triangle's bounds in its tile as left, bottom, right and top in the window. */
export const sidesOf = (b: KernelBuilder, bounds: Inst): Inst[] =>
  [0, 1, 2, 3].map((side) => b.iadd(b.and(b.ushr(bounds, side * 8), 255), b.argument(1 + (side & 1))))

/** Gives a function that gives the covered samples that go on. */
function prepareEarlyTests(
  b: KernelBuilder,
  draw: DrawKernel,
  setUp: Inst,
): (quads: Quads, covered: Inst, sample: number) => Inst {
  const { depthTest, stencil } = draw.state
  // Where the shader has the last word, a sample that is hidden now can still be dropped, if depth only moves one way.
  const mayLook = !stencil && !draw.seesHidden && /^[lg]/.test(depthTest ?? '')
  if (draw.early ? !depthTest && !stencil : !mayLook) return (_, covered) => covered
  const plane = planeOffsets(draw.samples, 0).map((offset) =>
    broadcast(b, b.emit(Op.ReloadQuad, offset, setUp), DEPTH),
  )
  const anchor = [0, 16].map((axis) => b.emit(Op.ReloadQuad, ANCHOR + axis, setUp))
  const isFront = b.emit(Op.Reload, FACING, setUp)
  return (quads, covered, sample) => {
    const depth = depthAt(b, draw, plane, atSample(b, draw, centresOf(b, quads, anchor), sample))
    return testDepthStencil(b, draw, { quads, sample, covered, depth, isFront }, draw.early)
  }
}

/** Visits the quads within a triangle's bounds that may be covered, with a mask for each sample. */
function walkQuads(
  b: KernelBuilder,
  draw: SetUpKernel,
  setUp: Inst,
  visit: (quads: Quads, inside: Inst[]) => void,
): void {
  const [alongX, alongY, ...corners] = Array.from({ length: 2 + draw.samples }, (_, i) =>
    b.emit(Op.ReloadQuad, EDGES + i * 16, setUp),
  )
  const sides = sidesOf(b, b.emit(Op.Reload, BOUNDS, setUp))
  const [left, bottom, right, top] = [b.and(sides[0], -2), b.and(sides[1], -2), sides[2], sides[3]]
  const [isRight, isUpper] = [b.isub(0, b.and(b.laneIndex, 1)), b.ilt(1, b.laneIndex)]
  const inQuad = (draw.size < 3 ? [0, 1, 2, 3] : [0, 1, 2]).map((edge) =>
    b.iadd(b.and(broadcast(b, alongX, edge), isRight), b.and(broadcast(b, alongY, edge), isUpper)),
  )

  /** Takes the edge functions at the quad's first pixel, a lane each. */
  const visitAt = (quads: Quads, values: Inst[]): void => {
    const allowed = draw.ragged ? withinRectangle(b, quads, sides) : -1
    const signs = values.map((lanes) =>
      inQuad.map((steps, edge) => b.iadd(broadcast(b, lanes, edge), steps)).reduce((x, y) => b.or(x, y)),
    )
    visit(
      quads,
      signs.map((sign) => b.and(b.ilt(-1, sign), allowed)),
    )
  }
  const moved = (values: Inst[], step: Inst): Inst[] => values.map((lanes) => b.iadd(lanes, step))
  /** Visits a quad with the edge functions in `phis`, and then moves those on. */
  const visitAndStep = (quads: Quads, phis: Inst[], step: Inst): void => {
    const values = phis.map((phi) => b.get(phi))
    moved(values, step).forEach((lanes, sample) => b.set(phis[sample], lanes))
    visitAt(quads, values)
  }
  const [width, height] = [b.isub(right, left), b.isub(top, bottom)].map((side) => b.and(b.iadd(side, 1), -2))
  const step = b.shl(alongX, 1)

  const byRows = (): void =>
    b.repeat(bottom, top, 2, (y) => {
      const atLeft = moved(corners, b.imul(alongY, b.isub(y, bottom)))
      const [first, end] = stretchOf(b, [alongX, alongY], atLeft[0], b.isub(right, left), draw.samples)
      const phis = moved(atLeft, b.imul(alongX, first)).map((lanes) => b.variable(lanes))
      b.repeat(b.iadd(left, first), b.iadd(left, end), 2, (x) => visitAndStep({ x, y }, phis, step))
    })

  // One run that wraps round saves a narrow triangle some mispredicted branches.
  const inOneRun = (): void => {
    const [x, y, ...phis] = [left, bottom, ...corners].map((value) => b.variable(value))
    const wrap = b.isub(b.shl(alongY, 1), b.imul(alongX, width))
    b.repeat(0, b.imul(width, height), 4, () => {
      const quads = { x: b.get(x), y: b.get(y) }
      const wraps = b.ishr(b.isub(b.isub(right, 3), quads.x), 31)
      b.set(x, b.isub(b.iadd(quads.x, 2), b.and(width, wraps)))
      b.set(y, b.iadd(quads.y, b.and(wraps, 2)))
      visitAndStep(quads, phis, b.iadd(step, b.and(wrap, wraps)))
    })
  }
  b.if(b.ilt(NARROW_WIDTH, width), byRows, inOneRun)
}
