// Primitives on the two 16-bit halves of a word. Only textures need them, so they join the table when first used.
import type { Builder, Value } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf, registers, type Registers, type Run } from '../../ir/primitives.ts'

const define =
  (op: number, simd: number, runOn: (R: Registers) => Run, immediates?: number[]) =>
  (b: Builder, x: Inst, y: Value): Inst => {
    primitiveOf[op] ??= {
      op,
      types: 'iii',
      simd,
      scalar: 0,
      run: runOn(registers),
      commutative: false,
      immediates,
    }
    return b.emit(op, 0, x, y)
  }

export const mul16 = /* @__PURE__ */ define(Op.Mul16, 0x95, (R) => (i, n, d, a, b) => {
  for (; i < n; i++)
    R.i[d | i] =
      (Math.imul(R.i[a | i], R.i[b | i]) & 0xffff) | Math.imul(R.i[a | i] & -65536, R.i[b | i] >> 16)
})

/** The count is a constant below 16. */
export const ushr16 = /* @__PURE__ */ define(Op.UShr16, 0x8d, (R) => (i, n, d, a, b) => {
  for (; i < n; i++) R.i[d | i] = (R.i[a | i] >>> R.i[b | i]) & Math.imul(0xffff >> R.i[b | i], 0x10001)
})

/** The sum of the two signed products. */
export const dot16 = /* @__PURE__ */ define(Op.Dot16, 0xba, (R) => (i, n, d, a, b) => {
  for (; i < n; i++)
    R.i[d | i] =
      Math.imul((R.i[a | i] << 16) >> 16, (R.i[b | i] << 16) >> 16) +
      Math.imul(R.i[a | i] >> 16, R.i[b | i] >> 16)
})

/**
 * Lane i of a quad takes half i of the first value's first two lanes, and above it that of the second's.
 * Both values must vary by lane.
 */
export const interleave16 = /* @__PURE__ */ define(
  Op.Interleave16,
  0x0d,
  (R) => (i, n, d, a, b) => {
    for (; i < n; i += 2) {
      const from = i - ((i >> 1) & 1)
      R.i[d | i] = (R.i[a | from] & 0xffff) | (R.i[b | from] << 16)
      R.i[d | (i + 1)] = (R.i[a | from] >>> 16) | (R.i[b | from] & -65536)
    }
  },
  [0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23],
)

/** Bytes 0 and 2 of a word, or else bytes 1 and 3, each in a half of its own. */
export const alternateBytes = (b: Builder, word: Inst, isOdd: number): Inst =>
  isOdd ? ushr16(b, word, 8) : b.and(word, 0xff00ff)
