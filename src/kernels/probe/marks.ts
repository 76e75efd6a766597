// The kernel that runs an instrumented shader on a block of pixels, and marks what each line did in each of them.
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS, QUAD_BYTES } from '../batch.ts'
import type { KernelBuilder } from '../builder.ts'
import { forEachBlock } from '../draw/blocks.ts'
import type { BoundShader, ExpandOp } from '../shader/expand.ts'
import { shadeQuads } from '../stages/render.ts'
import { faultsAt } from './faults.ts'

/** A line has a bit for each of these, in this order. */
export const MARKS = ['ran', 'nan', 'infinity'] as const
export const LINES_PER_WORD = 10
/** The marks lie in planes. Each has a word for each lane of each quad of the batch. */
export const PLANE_BYTES = BATCH_QUADS * QUAD_BYTES

/** Its arguments are those of the render kernel, with one block for the rectangle and the planes for the pixels. */
export function buildMarkKernel(main: KernelBuilder, shader: BoundShader): void {
  const { sites } = shader.layout.shader.probe!

  const mark: ExpandOp = (b, op, args, number, { active }) => {
    if (op !== Op.Observe) return undefined
    const site = sites[number]
    const bitOf = (name: (typeof MARKS)[number]): number =>
      1 << ((site.line % LINES_PER_WORD) * MARKS.length + MARKS.indexOf(name))
    let bits = b.int(site.kind === 'statement' || site.kind === 'condition' ? bitOf('ran') : 0)
    if (site.kind === 'operation' || site.kind === 'read') {
      const { nan, infinity } = faultsAt(b, site, args)
      bits = b.or(b.and(nan, bitOf('nan')), b.and(infinity, bitOf('infinity')))
    }
    if (bits === b.int(0)) return bits
    const plane = Math.floor(site.line / LINES_PER_WORD) * PLANE_BYTES
    const address = b.iadd(b.argument(7), b.imul(b.quadIndex, QUAD_BYTES))
    const marks = b.or(b.emit(Op.ReloadQuad, plane, address), b.and(bits, active()))
    return b.emit(Op.StoreQuad, plane, marks, address)
  }

  const rectangle = [0, 1, 2, 3].map((index) => main.argument(index))
  forEachBlock(main, rectangle, (quads) => shadeQuads(main, shader, quads, mark))
}
