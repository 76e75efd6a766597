import type { Builder, Value } from '../../ir/builder.ts'
import { ATOMICS, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Quads } from '../draw/blocks.ts'
import { DRAW, MAX_COLORS, rowsOf, type DrawKernel } from '../draw/record.ts'
import type { StencilOperation, StencilState } from '../draw/state.ts'
import { compare } from '../texture/compare.ts'

export interface Fragments {
  quads: Quads
  sample: number
  covered: Inst
  depth: Inst
  /** A mask. */
  isFront: Inst
}

/** Tests one sample of each pixel, updates the target unless told to only look, and gives those that pass. */
export function testDepthStencil(
  b: KernelBuilder,
  draw: DrawKernel,
  fragments: Fragments,
  update = true,
): Inst {
  const { depthTest, depthWrite, stencil } = draw.state
  const { quads, sample, covered, isFront } = fragments
  // Depths are kept as floats, so 16 bits mean rounding, before the test as on a GPU.
  const [depth] =
    draw.depthFormat?.name === 'depth16' ? draw.depthFormat.pack(b, [fragments.depth]) : [fragments.depth]
  let inFront = b.int(-1)
  let passed = covered
  const depthRows = rowsOf(b, draw, MAX_COLORS, quads, sample)
  const stored = b.emit(Op.ReloadPairs, 0, ...depthRows)
  if (depthTest) inFront = compare(b, depthTest, depth, stored)

  if (stencil) {
    const rows = rowsOf(b, draw, MAX_COLORS + 1, quads, sample)
    const old = b.emit(Op.ReloadPairs, 0, ...rows)
    const [front, back] = stencil.map((side, i) =>
      testStencil(b, side, b.load(draw.record, DRAW.stencilRefs + i * 4), old, inFront),
    )
    const [allowed, value] = [0, 1].map((i) => b.select(isFront, front[i], back[i]))
    b.emit(Op.StorePairs, 0, b.select(covered, value, old), ...rows)
    passed = b.and(passed, allowed)
  }
  passed = b.and(passed, inFront)
  if (depthTest && depthWrite && update)
    b.emit(Op.StorePairs, 0, b.select(passed, depth, stored), ...depthRows)
  return passed
}

/** Gives whether the test passes, and the new value. */
function testStencil(b: Builder, side: StencilState, ref: Inst, old: Inst, inFront: Inst): Inst[] {
  const allowed = compare(b, side.test, b.itof(b.and(ref, side.readMask)), b.itof(b.and(old, side.readMask)))
  const outcomes: Record<StencilOperation, Value> = {
    keep: old,
    zero: 0,
    replace: ref,
    incr: b.imin(b.iadd(old, 1), 255),
    'incr-wrap': b.iadd(old, 1),
    decr: b.imax(b.isub(old, 1), 0),
    'decr-wrap': b.isub(old, 1),
    invert: b.not(old),
  }
  const value = b.select(
    allowed,
    b.select(inFront, outcomes[side.pass], outcomes[side.depthFail]),
    outcomes[side.fail],
  )
  return [allowed, b.or(b.and(value, side.writeMask), b.and(old, 255 ^ side.writeMask))]
}

/** Counts samples for a query: `count` takes a mask, and `report` ends the kernel. */
export function sampleCounter(
  b: KernelBuilder,
  { counts, record }: DrawKernel,
): { count: (passed: Inst) => void; report: () => void } {
  const total = b.variable()
  return {
    count: (passed) => b.set(total, b.isub(b.get(total), passed)),
    report() {
      if (counts) b.emit(Op.Exchange, ATOMICS.indexOf('add'), b.load(record, DRAW.counter), b.get(total), 0)
    },
  }
}
