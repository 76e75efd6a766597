// The kernel that finds the quads that a chunk's triangles cover. It tests depth and stencil where it may, and
// queues what is left, so that the fragment kernel gets full batches however small the triangles are.
import type { Inst } from '../../ir/ir.ts'
import { clamp, nearestInt } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../kernels.ts'
import { sampleCounter, testDepthStencil } from '../output/depth-stencil.ts'
import { DRAW, type DrawKernel, type PixelState } from '../pipeline/record.ts'
import { TRIANGLE_BYTES, TRIANGLES } from './bin.ts'
import { withinRectangle, type Quads } from './blocks.ts'
import {
  anchorOf,
  atSample,
  broadcast,
  centresOf,
  DEPTH,
  depthAt,
  isFront,
  loadTriangle,
  planesOf,
  QUAD_BYTES,
  QUAD_SAMPLE,
  QUAD_TRIANGLE,
  QUAD_X,
  QUAD_Y,
  reserveHandover,
  storeTriangle,
  type Triangle,
} from './planes.ts'
import { sampleOffsets, SUBPIXEL_BITS, SUBPIXELS, TILE } from './window.ts'

/** Rows wider than this many pixels are first narrowed to the stretch that the edges allow. */
const NARROW_WIDTH = 8
/** An edge function past this is as good as infinite within a tile. */
const FAR = 2 ** 30

/** Only sets up a chunk's first triangle, for one that covers its tile. */
export function buildSetUpKernel(b: KernelBuilder, state: PixelState): void {
  const draw = { ...state, record: b.argument(0) }
  storeTriangle(b, draw, loadTriangle(b, b.iadd(b.call, TRIANGLES)), reserveHandover(b, state).triangles)
}

export function buildScanKernel(b: KernelBuilder, state: PixelState): void {
  const draw = { ...state, record: b.argument(0) }
  const handover = reserveHandover(b, state)
  const [tail, nextTriangle] = [b.variable(handover.queue), b.variable(handover.triangles)]
  const counter = sampleCounter(b, { ...draw, counts: draw.counts && draw.early })

  b.repeat(b.iadd(b.call, TRIANGLES), b.argument(3), TRIANGLE_BYTES, (entry) => {
    const triangle = loadTriangle(b, entry)
    const [setUp, tailBefore] = [b.get(nextTriangle), b.get(tail)]
    const bounds = [0, 1, 2, 3].map((side) =>
      b.iadd(b.and(b.ushr(b.load(entry, 12), side * 8), side < 2 ? 0xfe : 0xff), b.argument(1 + (side & 1))),
    )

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

    forEachQuad(b, draw, triangle, bounds, (quads, inside) => {
      const passed = inside.map((covered, sample) => testEarly(b, draw, triangle, quads, covered, sample))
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

    b.if(b.ilt(tailBefore, b.get(tail)), () => {
      if (draw.shades) storeTriangle(b, draw, triangle, setUp)
      b.set(nextTriangle, b.iadd(setUp, handover.triangleBytes))
    })
  })
  b.emit(Op.Store, 0, b.get(tail), handover.end)
  counter.report()
}

function testEarly(
  b: KernelBuilder,
  draw: DrawKernel,
  triangle: Triangle,
  quads: Quads,
  covered: Inst,
  sample: number,
): Inst {
  const { depthTest, stencil } = draw.state
  // Where the shader has the last word, a sample that is hidden now can still be dropped, if depth only moves one way.
  const mayLook = !stencil && !draw.seesHidden && /^[lg]/.test(depthTest ?? '')
  if (draw.early ? !depthTest && !stencil : !mayLook) return covered
  const plane = planesOf(b, draw, triangle, 0).map((part) => broadcast(b, part, DEPTH))
  const distances = atSample(b, draw, centresOf(b, quads, anchorOf(b, triangle)), sample)
  return testDepthStencil(
    b,
    draw,
    { quads, sample, covered, depth: depthAt(b, draw, plane, distances), isFront: isFront(b, triangle) },
    draw.early,
  )
}

/** Visits the quads within the bounds that may be covered, with a mask for each sample. */
function forEachQuad(
  b: KernelBuilder,
  draw: DrawKernel,
  triangle: Triangle,
  [left, bottom, right, top]: Inst[],
  visit: (quads: Quads, inside: Inst[]) => void,
): void {
  const { alongX, alongY } = triangle
  const corners = sampleOffsets(draw.samples).map((offset) => edgesAt(b, triangle, [left, bottom], offset))
  const [isRight, isUpper] = [b.isub(0, b.and(b.laneIndex, 1)), b.ilt(1, b.laneIndex)]
  const edges = [0, 1, 2].map((edge) => {
    const [stepX, stepY] = [broadcast(b, alongX, edge), broadcast(b, alongY, edge)]
    const inQuad = b.iadd(b.and(stepX, isRight), b.and(stepY, isUpper))
    return {
      stepX,
      stepY,
      inRow: corners.map((values) => b.variable(b.iadd(broadcast(b, values, edge), inQuad))),
    }
  })

  b.repeat(bottom, top, 2, (y) => {
    const [start, end] = [b.variable(left), b.variable(right)]
    const values = edges.map(({ inRow }) => inRow.map((value) => b.variable(b.get(value))))
    for (const { inRow, stepY } of edges)
      for (const value of inRow) b.set(value, b.iadd(b.get(value), b.shl(stepY, 1)))
    b.if(b.ilt(NARROW_WIDTH, b.isub(right, left)), () => {
      const [skipped, width] = stretchOf(
        b,
        triangle,
        b.iadd(corners[0], b.imul(alongY, b.isub(y, bottom))),
        b.isub(right, left),
        draw.samples,
      )
      b.set(start, b.iadd(left, skipped))
      b.set(end, b.iadd(left, width))
      edges.forEach(({ stepX }, edge) =>
        values[edge].forEach((value) => b.set(value, b.iadd(b.get(value), b.imul(stepX, skipped)))),
      )
    })

    b.repeat(b.get(start), b.get(end), 2, (x) => {
      const now = values.map((samples) => samples.map((value) => b.get(value)))
      edges.forEach(({ stepX }, edge) =>
        values[edge].forEach((value, sample) => b.set(value, b.iadd(now[edge][sample], b.shl(stepX, 1)))),
      )
      const allowed = draw.ragged ? withinBounds(b, draw, { x, y }) : -1
      visit(
        { x, y },
        corners.map((_, sample) =>
          b.and(b.ilt(-1, b.or(b.or(now[0][sample], now[1][sample]), now[2][sample])), allowed),
        ),
      )
    })
  })
}

export function withinBounds(b: KernelBuilder, { record }: DrawKernel, quads: Quads): Inst {
  return withinRectangle(
    b,
    quads,
    [0, 4, 8, 12].map((side) => b.load(record, DRAW.bounds + side)),
  )
}

/**
 * The three edge functions at a sample of a pixel, over `SUBPIXELS` and rounded down, which keeps their signs.
 * The sample is inside where none is negative. A left or a bottom edge owns the samples that lie on it.
 */
function edgesAt(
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
function stretchOf(
  b: KernelBuilder,
  { alongX, alongY }: Triangle,
  values: Inst,
  width: Inst,
  samples: number,
): Inst[] {
  // The function at the sample of the first column that is farthest inside.
  const slack = samples > 1 ? b.iadd(b.imax(alongX, b.isub(0, alongX)), b.imax(alongY, b.isub(0, alongY))) : 0
  const best = b.fadd(b.itof(b.iadd(values, b.imax(alongY, 0))), b.itof(slack))
  const crossing = clamp(b, b.fmul(best, b.fdiv(-1, b.itof(alongX))), 0, TILE)
  const most = (lanes: Inst): Inst =>
    b.emit(Op.Extract, 0, b.imax(b.imax(lanes, broadcast(b, lanes, 1)), broadcast(b, lanes, 2)))
  const first = nearestInt(b, crossing)
  const skipped = most(b.imin(b.and(first, b.ilt(0, alongX)), b.isub(width, 1)))
  const cut = most(b.imax(b.and(b.isub(b.isub(width, 1), first), b.ilt(alongX, 0)), 0))
  return [b.and(skipped, -2), b.isub(width, cut)]
}
