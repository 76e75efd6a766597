// Converts texels from one format to another, for reads and resolves.
import type { Inst } from '../../ir/ir.ts'
import { canonical } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Format } from './format.ts'
import { loadRun, type Paint } from './paint.ts'
import { alternateBytes } from './quads.ts'

interface Copy extends Paint {
  from: Format
  count: number
  to: Format
}

/** Averages `count` samples. Its arguments are the source's address, stride and sample stride. */
export const paintCopy = (from: Format, count: number, to: Format): Copy => ({
  texels: copiedTexels,
  from,
  count,
  to,
})

function copiedTexels(
  this: Copy,
  b: KernelBuilder,
  x: Inst,
  y: Inst,
  [address, stride, next]: Inst[],
): Inst[] {
  const { from, count, to } = this
  const first = b.iadd(b.iadd(address, b.imul(y, stride)), b.imul(x, 4 * from.words))
  const texels = Array.from({ length: count }, (_, i) =>
    loadRun(b, from.words, b.iadd(first, b.imul(next, i))),
  )
  if (count > 1 && from === to && to.name === 'rgba8') return [averageBytes(b, texels.flat())]
  const channels = texels
    .map((words) => from.unpack(b, words))
    .reduce((sums, more) => sums.map((sum, i) => b.fadd(sum, more[i])))
    .map((sum) => b.fmul(sum, 1 / count))
  return to.pack(b, from.kind === 'float' ? channels.map((channel) => canonical(b, channel)) : channels)
}

/** Sums the even bytes and the odd ones, each in a half of the word. */
function averageBytes(b: KernelBuilder, words: Inst[]): Inst {
  const [even, odd] = [0, 1].map((isOdd) =>
    b.ushr16(
      words.reduce(
        (sum, word) => b.iadd(sum, alternateBytes(b, word, isOdd)),
        b.int((words.length / 2) * 0x10001),
      ),
      Math.log2(words.length),
    ),
  )
  return b.or(even, b.shl(odd, 8))
}
