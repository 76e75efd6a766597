import type { Inst } from '../../../ir/ir.ts'
import type { Emitter } from '../emitter.ts'
import type { Componentwise, Split } from './kinds.ts'

/** The lowest `count` bits. A shift by 32 is one by 0, so that count is set apart. */
const lowBits = (b: Emitter, count: Inst): Inst => b.or(b.not(b.shl(-1, count)), b.ilt(31, count))

/** The position of the highest set bit, or -1, read from the exponent of a float. */
function highestBit(b: Emitter, x: Inst): Inst {
  // Without the bit below each set one, the conversion cannot round up to the next power of two.
  const sparse = b.andNot(x, b.ushr(x, 1))
  const exponent = b.isub(b.ushr(b.itof(sparse), 23), 127)
  return b.imin(b.imax(exponent, -1), 31)
}

const SWAPS = [0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff]

export const INTEGER: Record<string, Componentwise> = {
  bitfieldExtract: (b, [x, offset, count], [scalar]) => {
    if (scalar === 'uint') return b.and(b.ushr(x, offset), lowBits(b, count))
    const rest = b.isub(32, count)
    return b.andNot(b.ishr(b.shl(x, b.isub(rest, offset)), rest), b.ieq(count, 0))
  },
  bitfieldInsert: (b, [base, insert, offset, count]) =>
    b.xor(base, b.and(b.xor(base, b.shl(insert, offset)), b.shl(lowBits(b, count), offset))),
  bitfieldReverse: (b, [x]) =>
    SWAPS.reduce(
      (bits, mask, i) => b.or(b.and(b.ushr(bits, 1 << i), mask), b.shl(b.and(bits, mask), 1 << i)),
      x,
    ),
  bitCount: (b, [x]) => {
    const pairs = b.isub(x, b.and(b.ushr(x, 1), SWAPS[0]))
    const nibbles = b.iadd(b.and(pairs, SWAPS[1]), b.and(b.ushr(pairs, 2), SWAPS[1]))
    return b.ushr(b.imul(b.and(b.iadd(nibbles, b.ushr(nibbles, 4)), SWAPS[2]), 0x01010101), 24)
  },
  findLSB: (b, [x]) => highestBit(b, b.and(x, b.isub(0, x))),
  findMSB: (b, [x], [scalar]) => highestBit(b, scalar === 'int' ? b.xor(x, b.ishr(x, 31)) : x),
}

export const INTEGER_SPLITS: Record<string, Split> = {
  uaddCarry: { inputs: 2, body: (b, [x, y]) => [b.and(b.ult(b.iadd(x, y), x), 1), b.iadd(x, y)] },
  usubBorrow: { inputs: 2, body: (b, [x, y]) => [b.and(b.ult(x, y), 1), b.isub(x, y)] },
  umulExtended: { inputs: 2, body: (b, [x, y]) => [b.umulHigh(x, y), b.imul(x, y)] },
  imulExtended: {
    inputs: 2,
    body: (b, [x, y]) => {
      // Read as unsigned, a negative factor is 2^32 too large, which adds the other to the high word.
      const excess = b.iadd(b.and(b.ishr(x, 31), y), b.and(b.ishr(y, 31), x))
      return [b.isub(b.umulHigh(x, y), excess), b.imul(x, y)]
    },
  },
}
