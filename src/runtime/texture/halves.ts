// Primitives on the two 16-bit halves of a word. Only textures need them, so they join the table when first used.
import type { Builder, Value } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { lanes, lanewise, type Run } from '../../ir/lanes.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf } from '../../ir/primitives.ts'

const define =
  (op: number, simd: number, runOn: () => Run[], immediates?: number[]) =>
  (b: Builder, x: Inst, y: Value): Inst => {
    primitiveOf[op] ??= {
      op,
      types: 'iii',
      simd,
      scalar: 0,
      runs: runOn(),
      commutative: false,
      immediates,
    }
    return b.emit(op, 0, x, y)
  }

export const mul16 = /* @__PURE__ */ define(Op.Mul16, 0x95, () =>
  lanewise(lanes, ({ ints }, i, { a, b }) => {
    const x = ints[(i + a) | 0]
    const y = ints[(i + b) | 0]
    ints[i] = (Math.imul(x, y) & 0xffff) | Math.imul(x & -65536, y >> 16)
  }),
)

/** The count is a constant below 16. */
export const ushr16 = /* @__PURE__ */ define(Op.UShr16, 0x8d, () =>
  lanewise(
    lanes,
    ({ ints }, i, { a, b }) =>
      (ints[i] = (ints[(i + a) | 0] >>> ints[(i + b) | 0]) & Math.imul(0xffff >> ints[(i + b) | 0], 0x10001)),
  ),
)

/** The sum of the two signed products. */
export const dot16 = /* @__PURE__ */ define(Op.Dot16, 0xba, () =>
  lanewise(lanes, ({ ints }, i, { a, b }) => {
    const x = ints[(i + a) | 0]
    const y = ints[(i + b) | 0]
    ints[i] = Math.imul((x << 16) >> 16, (y << 16) >> 16) + Math.imul(x >> 16, y >> 16)
  }),
)

/**
 * Lane i of a quad takes half i of the first value's first two lanes, and above it that of the second's.
 * Both values must vary by lane. Only wasm has it.
 */
export const interleave16 = /* @__PURE__ */ define(
  Op.Interleave16,
  0x0d,
  () => [],
  [0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23],
)

/** The lower half of the first value, and above it that of the second. Like `highHalves`, it is for the interpreter. */
export const lowHalves = /* @__PURE__ */ define(Op.LowHalves, 0, () =>
  lanewise(
    lanes,
    ({ ints }, i, { a, b }) => (ints[i] = (ints[(i + a) | 0] & 0xffff) | (ints[(i + b) | 0] << 16)),
  ),
)

export const highHalves = /* @__PURE__ */ define(Op.HighHalves, 0, () =>
  lanewise(
    lanes,
    ({ ints }, i, { a, b }) => (ints[i] = (ints[(i + a) | 0] >>> 16) | (ints[(i + b) | 0] & -65536)),
  ),
)

/** Bytes 0 and 2 of a word, or else bytes 1 and 3, each in a half of its own. */
export const alternateBytes = (b: Builder, word: Inst, isOdd: number): Inst =>
  isOdd ? ushr16(b, word, 8) : b.and(word, 0xff00ff)
