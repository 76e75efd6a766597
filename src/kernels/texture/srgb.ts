import { floatToBits, type Inst } from '../../ir/ir.ts'
import { polynomial } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'

const toLinear = (x: number): number => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4)

const LINEAR_BY_BYTE = /* @__PURE__ */ Array.from({ length: 256 }, (_, byte) =>
  floatToBits(toLinear(byte / 255)),
)

/** Looks up the byte at `shift`: a table is both exact and cheaper than a polynomial. */
export function decodeSrgb(b: KernelBuilder, word: Inst, shift: number): Inst {
  const offset = b.and(shift ? b.ushr(word, shift - 2) : b.shl(word, 2), 1020)
  return b.load(b.iadd(b.table(LINEAR_BY_BYTE), offset))
}

/** The curve is nearly a polynomial in the fourth root. This one is within 0.013 of a level. */
export function encodeSrgb(b: KernelBuilder, linear: Inst): Inst {
  const root = b.fsqrt(b.fsqrt(b.fmin(linear, 1)))
  const curve = polynomial(b, root, [0.076492497, -0.32343168, 1.1120896, 0.19995362, -0.065081309])
  return b.select(b.flt(linear, 0.0031308), b.fmul(linear, 12.92), curve)
}
