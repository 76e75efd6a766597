// From the samples that lie inside a triangle to those that are shaded. Each list has a mask for each sample.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Quads } from '../draw/blocks.ts'
import type { DrawKernel } from '../draw/record.ts'
import { testDepthStencil } from '../output/depth-stencil.ts'
import { ANCHOR, atSample, broadcast, centresOf, DEPTH, depthAt, FACING, planeOffsets } from './planes.ts'

/** Gives a function that tests depth and stencil where it may, and gives the samples that go on. */
export function prepareEarlyTests(
  b: KernelBuilder,
  draw: DrawKernel,
  setUp: Inst,
): (quads: Quads, inside: Inst[]) => Inst[] {
  const { depthTest, stencil } = draw.state
  // Where the shader has the last word, a sample that is hidden now can still be dropped, if depth only moves one way.
  const mayLook = !stencil && !draw.seesHidden && /^[lg]/.test(depthTest ?? '')
  if (draw.early ? !depthTest && !stencil : !mayLook) return (_, inside) => inside
  const plane = planeOffsets(draw.samples, 0).map((offset) =>
    broadcast(b, b.emit(Op.ReloadQuad, offset, setUp), DEPTH),
  )
  const anchor = [0, 16].map((axis) => b.emit(Op.ReloadQuad, ANCHOR + axis, setUp))
  const isFront = b.emit(Op.Reload, FACING, setUp)
  return (quads, inside) =>
    inside.map((covered, sample) => {
      const depth = depthAt(b, draw, plane, atSample(b, draw, centresOf(b, quads, anchor), sample))
      return testDepthStencil(b, draw, { quads, sample, covered, depth, isFront }, draw.early)
    })
}

export const unite = (b: KernelBuilder, values: Inst[]): Inst => values.reduce((x, y) => b.or(x, y))

/** With one sample, a lane's coverage is a mask. With several, it has a bit for each that passed, then one for each inside. */
export const coverageOf = (b: KernelBuilder, passed: Inst[], inside: Inst[]): Inst =>
  passed.length > 1
    ? unite(
        b,
        [...passed, ...inside].map((mask, i) => b.and(mask, 1 << i)),
      )
    : passed[0]
