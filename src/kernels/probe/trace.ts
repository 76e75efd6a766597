// The kernel that runs an instrumented shader on one quad, and logs what one of its pixels does.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import type { BoundShader, ExpandOp } from '../shader/expand.ts'
import { channelsOf, shadeQuads } from '../stages/render.ts'
import { packUnorm8 } from '../texture/unorm.ts'
import { faultsAt } from './faults.ts'

/**
 * The words of a trace, each group with one for each lane of the quad.
 * - `CURSORS`: the address of the lane's next entry. An entry is a site's number and then its values.
 * - `LIMITS`: how far the cursor may go. A lane that is not traced starts there, so it only ever overwrites one entry.
 * - `COLOR`, `BYTES` and `KEPT`: the four channels, the picture's pixel, and whether it was not discarded.
 */
export const TRACE = { CURSORS: 0, LIMITS: 4, COLOR: 8, BYTES: 24, KEPT: 28, WORDS: 32 } as const

const OUTPUT = 7

/** Its arguments are those of the render kernel, with the quad for the rectangle and the address of a trace for the pixels. */
export function buildTraceKernel(main: KernelBuilder, shader: BoundShader): void {
  const { sites } = shader.layout.shader.probe!
  const read = (b: KernelBuilder, word: number): Inst => b.emit(Op.ReloadQuad, word * 4, b.argument(OUTPUT))
  const write = (b: KernelBuilder, word: number, value: Inst): Inst =>
    b.emit(Op.StoreQuad, word * 4, value, b.argument(OUTPUT))

  /** Every lane writes the entry, and those that count move past it. So there is no branch. */
  const log: ExpandOp = (b, op, args, number, { active }) => {
    if (op !== Op.Observe) return undefined
    const site = sites[number]
    if (site.kind === 'statement') return b.int(0)
    const faults = site.kind === 'operation' && faultsAt(b, site, args)
    const counts = b.and(active(), faults ? b.or(faults.nan, faults.infinity) : -1)
    const cursor = read(b, TRACE.CURSORS)
    const words = [b.int(number), ...args]
    words.forEach((word, i) => b.emit(Op.Store, i * 4, word, cursor))
    const limit = b.emit(Op.LoadQuad, TRACE.LIMITS * 4, b.argument(OUTPUT))
    return write(b, TRACE.CURSORS, b.umin(b.iadd(cursor, b.and(counts, words.length * 4)), limit))
  }

  const { color, kept } = shadeQuads(main, shader, { x: main.argument(0), y: main.argument(1) }, log)
  const channels = channelsOf(main, shader, color)
  channels.forEach((channel, i) => write(main, TRACE.COLOR + i * 4, channel))
  write(main, TRACE.BYTES, packUnorm8(main, channels))
  write(main, TRACE.KEPT, kept ?? main.int(-1))
}
