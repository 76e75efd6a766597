// The kernels that compute a rectangle of texels without a shader: conversions, resolves and mipmaps.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { forEachQuad, type KernelBuilder } from '../builder.ts'
import { loadQuad, storeQuad } from './quads.ts'

/** A state record, whose `texels` reads the other fields through `this`. */
export interface Paint {
  /** Gives the words of the four texels in row `y` from column `x` on. `args` are those of the call. */
  texels: (b: KernelBuilder, x: Inst, y: Inst, args: Inst[]) => Inst[]
}

/** Its arguments: the first and the end of the rows; the area's width, address and stride; and those of `paint`. */
export function buildPaintKernel(b: KernelBuilder, paint: Paint): void {
  const [start, end, width, address, stride, ...args] = Array.from({ length: 9 }, (_, i) => b.argument(i))
  b.repeat(start, end, 1, (y) =>
    forEachQuad(b, 0, width, 4, (x) => {
      const words = paint.texels(b, x, y, args)
      const at = b.iadd(b.iadd(address, b.imul(y, stride)), b.imul(x, 4 * words.length))
      if (words.length > 1) storeQuad(b, words, at, b.iadd(at, 8 * words.length))
      else b.emit(Op.StoreQuad, 0, words[0], at)
    }),
  )
}

/** Reads four texels that lie side by side. */
export const loadRun = (b: KernelBuilder, words: number, address: Inst): Inst[] =>
  words > 1 ? loadQuad(b, words, address, b.iadd(address, 8 * words)) : [b.emit(Op.ReloadQuad, 0, address)]
