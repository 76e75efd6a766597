// The kernels that compute a rectangle of texels without a shader: conversions, resolves and mipmaps.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { roundUp } from '../core/heap.ts'
import { forEachQuad, type KernelBuilder } from '../../kernels/builder.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import { createCall } from '../core/calls.ts'
import type { Work } from '../core/work.ts'
import { loadQuad, storeQuad } from '../../kernels/texture/quads.ts'

/** Its rows must have room for a multiple of four texels. */
export interface Area {
  address: number
  stride: number
  width: number
  height: number
}

/** Gives the words of the four texels in row `y` from column `x` on. `args` are those of the call. */
export type Paint = (b: KernelBuilder, x: Inst, y: Inst, args: Inst[]) => Inst[]

/** Gives the calls that fill an area, which any thread may run. Use it inside a task of its work. */
export type Painter = (area: Area, args: number[]) => number[]

const CALL_TEXELS = 2 ** 15

export function createPainter(work: Work, key: string, paint: Paint): Painter {
  const build = (b: KernelBuilder): void => {
    const [start, end, width, address, stride, ...args] = Array.from({ length: 9 }, (_, i) => b.argument(i))
    b.repeat(start, end, 1, (y) =>
      forEachQuad(b, 0, width, 4, (x) => {
        const words = paint(b, x, y, args)
        const at = b.iadd(b.iadd(address, b.imul(y, stride)), b.imul(x, 4 * words.length))
        if (words.length > 1) storeQuad(b, words, at, b.iadd(at, 8 * words.length))
        else b.emit(Op.StoreQuad, 0, words[0], at)
      }),
    )
  }
  const kernel = kernelFor(work.context, key, { name: key, build })
  return ({ address, stride, width, height }, args) => {
    const rows = Math.ceil(CALL_TEXELS / width)
    return Array.from({ length: Math.ceil(height / rows) }, (_, i) =>
      createCall(work, kernel, [
        i * rows,
        Math.min(i * rows + rows, height),
        roundUp(width, 4),
        address,
        stride,
        ...args,
      ]),
    )
  }
}

/** Reads four texels that lie side by side. */
export const loadRun = (b: KernelBuilder, words: number, address: Inst): Inst[] =>
  words > 1 ? loadQuad(b, words, address, b.iadd(address, 8 * words)) : [b.emit(Op.ReloadQuad, 0, address)]
