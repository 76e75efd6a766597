// The kernel that finds the quads that a chunk's triangles cover. It tests depth and stencil where it may, and
// queues what is left, so that the fragment kernel gets full batches however small the triangles are.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { QUAD_BYTES } from '../batch.ts'
import type { KernelBuilder } from '../builder.ts'
import { withinRectangle, type Quads } from '../draw/blocks.ts'
import type { PixelState } from '../draw/record.ts'
import { TILE } from '../draw/window.ts'
import { sampleCounter } from '../output/depth-stencil.ts'
import type { Primitives } from './corners.ts'
import { stretchesOf } from './edges.ts'
import {
  broadcast,
  QUAD_SAMPLE,
  QUAD_TRIANGLE,
  QUAD_X,
  QUAD_Y,
  reserveHandover,
  type SetUpKernel,
} from './planes.ts'
import { coverageOf, prepareEarlyTests, unite } from './samples.ts'
import { forEachOutline, setUpTriangles, type Outline } from './set-up.ts'

/** Rows wider than this many pixels are first narrowed to the stretch that the edges allow. */
const NARROW_WIDTH = 8

export function buildScanKernel(b: KernelBuilder, state: PixelState & Primitives): void {
  const draw = { ...state, record: b.argument(0) }
  const handover = reserveHandover(b, state)
  setUpTriangles(b, draw, handover)

  // From here on there is one quad at a time.
  const tail = b.variable(handover.queue)
  const counter = sampleCounter(b, { ...draw, counts: draw.counts && draw.early })
  forEachOutline(b, draw, handover, (outline) => {
    const enqueue = ({ x, y }: Quads, coverage: Inst, passed: Inst, sample = 0): void => {
      // Written either way and kept or not: a branch here would be mispredicted.
      const at = b.get(tail)
      b.emit(Op.StoreQuad, handover.toCoverage, coverage, at)
      b.emit(Op.Store, QUAD_X, x, at)
      b.emit(Op.Store, QUAD_Y, y, at)
      b.emit(Op.Store, QUAD_TRIANGLE, outline.setUp, at)
      if (draw.perSample) b.emit(Op.Store, QUAD_SAMPLE, sample, at)
      b.set(tail, b.iadd(at, b.and(b.iadd(b.add(Op.LaneBits, [passed]), QUAD_BYTES - 1), QUAD_BYTES)))
    }

    const test = prepareEarlyTests(b, draw, outline.setUp)
    walkQuads(b, draw, outline, (quads, inside) => {
      const passed = test(quads, inside)
      passed.forEach(counter.count)
      if (!draw.shades) return
      const coverage = coverageOf(b, passed, inside)
      if (draw.perSample)
        passed.forEach((mask, sample) => enqueue(quads, b.and(coverage, 0xf0 | (1 << sample)), mask, sample))
      else enqueue(quads, coverage, unite(b, passed))
    })
  })
  b.emit(Op.Store, 0, b.get(tail), handover.end)
  // Every quad of the batch holds the same count.
  if (draw.counts) b.narrow(b.int(1), counter.report)
}

/** Visits the quads within a triangle's bounds that may be covered, with a mask for each sample. */
function walkQuads(
  b: KernelBuilder,
  draw: SetUpKernel,
  { sides, alongX, alongY, corners }: Outline,
  visit: (quads: Quads, inside: Inst[]) => void,
): void {
  const [left, bottom, right, top] = [b.and(sides[0], -2), b.and(sides[1], -2), sides[2], sides[3]]
  const [isRight, isUpper] = [b.isub(0, b.and(b.laneIndex, 1)), b.ilt(1, b.laneIndex)]
  const inQuad = (draw.size < 3 ? [0, 1, 2, 3] : [0, 1, 2]).map((edge) =>
    b.iadd(b.and(broadcast(b, alongX, edge), isRight), b.and(broadcast(b, alongY, edge), isUpper)),
  )

  const moved = (values: Inst[], step: Inst): Inst[] => values.map((lanes) => b.iadd(lanes, step))
  /** `phis` have the edge functions at the quad's first pixel, a lane each. They are then moved on. */
  const visitAndStep = (quads: Quads, phis: Inst[], step: Inst): void => {
    const values = phis.map((phi) => b.get(phi))
    moved(values, step).forEach((lanes, sample) => b.set(phis[sample], lanes))
    const allowed = draw.ragged ? withinRectangle(b, quads, sides) : -1
    const signs = values.map((lanes) =>
      unite(
        b,
        inQuad.map((steps, edge) => b.iadd(broadcast(b, lanes, edge), steps)),
      ),
    )
    visit(
      quads,
      signs.map((sign) => b.and(b.ilt(-1, sign), allowed)),
    )
  }
  const [width, height] = [b.isub(right, left), b.isub(top, bottom)].map((side) => b.and(b.iadd(side, 1), -2))
  const step = b.shl(alongX, 1)

  // All stretches are listed first. A row's end is often mispredicted, and the next row's is then known at once.
  const byRows = (): void => {
    const lists = [0, 1].map(() => b.reserve((TILE / 2) * 4))
    const entryOf = (row: Inst): Inst => b.iadd(b.scratch, b.shl(row, 1))
    b.repeat(0, height, 8, (row) => {
      const rows = b.iadd(row, b.shl(b.laneIndex, 1))
      const values = inQuad.map((_, edge) =>
        b.iadd(broadcast(b, corners[0], edge), b.imul(broadcast(b, alongY, edge), rows)),
      )
      stretchesOf(b, [alongX, alongY], values, b.isub(right, left), draw.samples).forEach((lanes, i) =>
        b.emit(Op.StoreQuad, lists[i], lanes, entryOf(row)),
      )
    })
    b.repeat(0, height, 2, (row) => {
      const [first, end] = lists.map((list) => b.emit(Op.Reload, list, entryOf(row)))
      b.if(b.ilt(first, end), () => {
        const atFirst = moved(corners, b.iadd(b.imul(alongY, row), b.imul(alongX, first)))
        const phis = atFirst.map((lanes) => b.variable(lanes))
        b.repeat(b.iadd(left, first), b.iadd(left, end), 2, (x) =>
          visitAndStep({ x, y: b.iadd(bottom, row) }, phis, step),
        )
      })
    })
  }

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
