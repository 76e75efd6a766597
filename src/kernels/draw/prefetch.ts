// Wasm has no prefetch, but reading a word of each cache line at once does the same.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import { TILE } from './window.ts'

const LINE_BYTES = 64

/**
 * Fetches a tile's rows of texels of so many words. `startOf` gives a row's address. At a surface's right edge it reads on
 * past that, which the memory's guard has room for.
 */
export function prefetchRows(
  b: KernelBuilder,
  [, bottom, , top]: Inst[],
  words: number,
  startOf: (y: Inst) => Inst,
): void {
  if (!b.kernel.abilities.prefetches) return
  const unread = b.iadd(b.scratch, b.reserve(4))
  b.repeat(bottom, top, 1, (y) => {
    let all = b.int(0)
    for (let offset = 0; offset < TILE * words * 4; offset += LINE_BYTES)
      all = b.or(all, b.emit(Op.Reload, offset, startOf(y)))
    b.emit(Op.Store, 0, all, unread)
  })
}
