import type { Inst } from '../../ir/ir.ts'
import { polynomial } from '../../ir/math.ts'
import type { KernelBuilder, KernelDraft } from '../kernels.ts'

const tables = /* @__PURE__ */ new WeakMap<KernelDraft, number>()

/** Looks up the byte at `shift`: a table is both exact and cheaper than a polynomial. */
export function decodeSrgb(b: KernelBuilder, word: Inst, shift: number): Inst {
  const { kernel } = b
  let table = tables.get(kernel)
  if (!table) {
    const { heap } = kernel.context
    tables.set(kernel, (table = heap.allocate(1024)))
    kernel.owned.push(table)
    for (let i = 0; i < 256; i++)
      heap.floats[table / 4 + i] = i < 11 ? i / 255 / 12.92 : ((i / 255 + 0.055) / 1.055) ** 2.4
  }
  return b.load(b.and(shift ? b.ushr(word, shift - 2) : b.shl(word, 2), 1020), table)
}

/** The curve is nearly a polynomial in the fourth root. This one is within 0.013 of a level. */
export function encodeSrgb(b: KernelBuilder, linear: Inst): Inst {
  const root = b.fsqrt(b.fsqrt(b.fmin(linear, 1)))
  const curve = polynomial(b, root, [0.076492497, -0.32343168, 1.1120896, 0.19995362, -0.065081309])
  return b.select(b.flt(linear, 0.0031308), b.fmul(linear, 12.92), curve)
}
