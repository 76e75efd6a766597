import type { Inst } from '../../../ir/ir.ts'
import { times } from '../../../ir/lists.ts'
import { clamp, nearestInt, unpackHalf } from '../../../ir/math.ts'
import type { Emitter } from '../emitter.ts'
import { bitsOf } from '../values.ts'
import type { Whole } from './kinds.ts'

/** The first component takes the lowest bits. */
function pack(encode: (b: Emitter, x: Inst, bits: number) => Inst): Whole {
  return (b, [vector]) => {
    const bits = 32 / vector.length
    return [vector.map((x, i) => b.shl(encode(b, x, bits), i * bits)).reduce((all, one) => b.or(all, one))]
  }
}

const field = (b: Emitter, word: Inst, bits: number, index: number): Inst =>
  b.and(b.ushr(word, index * bits), 2 ** bits - 1)

const packUnorm = /* @__PURE__ */ pack((b, x, bits) =>
  nearestInt(b, b.fmul(clamp(b, x, 0, 1), 2 ** bits - 1)),
)

const packSnorm = /* @__PURE__ */ pack((b, x, bits) =>
  b.and(nearestInt(b, b.fmul(clamp(b, x, -1, 1), 2 ** (bits - 1) - 1)), 2 ** bits - 1),
)

function unpackUnorm(bits: number): Whole {
  return (b, [[word]]) => times(32 / bits, (i) => b.fdiv(b.itof(field(b, word, bits, i)), 2 ** bits - 1))
}

function unpackSnorm(bits: number): Whole {
  return (b, [[word]]) =>
    times(32 / bits, (i) => {
      const signed = b.ishr(b.shl(word, 32 - (i + 1) * bits), 32 - bits)
      return b.fmax(b.fdiv(b.itof(signed), 2 ** (bits - 1) - 1), -1)
    })
}

const HALF_INFINITY = 0x7c00
const SMALLEST_NORMAL_HALF = 2 ** -14
/** The difference between the exponent biases of the two formats, where a float has its exponent. */
const REBIAS = (127 - 15) << 23

/** Rounds to the nearest half, and to the even one from a tie. */
function toHalf(b: Emitter, x: Inst): Inst {
  const bits = bitsOf(b, x)
  const size = b.and(bits, 0x7fffffff)
  const rounding = b.iadd(b.and(b.ushr(size, 13), 1), 0xfff - REBIAS)
  const normal = b.imin(b.ishr(b.iadd(size, rounding), 13), HALF_INFINITY)
  const denormal = nearestInt(b, b.fmul(size, 2 ** 24))
  const half = b.select(b.flt(size, SMALLEST_NORMAL_HALF), denormal, normal)
  return b.or(b.or(half, b.and(b.fne(x, x), 0x200)), b.and(b.ushr(bits, 16), 0x8000))
}

export const PACKING: Record<string, Whole> = {
  packUnorm2x16: packUnorm,
  packUnorm4x8: packUnorm,
  packSnorm2x16: packSnorm,
  packSnorm4x8: packSnorm,
  packHalf2x16: /* @__PURE__ */ pack(toHalf),
  unpackUnorm2x16: /* @__PURE__ */ unpackUnorm(16),
  unpackUnorm4x8: /* @__PURE__ */ unpackUnorm(8),
  unpackSnorm2x16: /* @__PURE__ */ unpackSnorm(16),
  unpackSnorm4x8: /* @__PURE__ */ unpackSnorm(8),
  unpackHalf2x16: (b, [[word]]) => times(2, (i) => unpackHalf(b, field(b, word, 16, i))),
}
