// Converts texels from one format to another, for reads and resolves.
import type { Inst } from '../../ir/ir.ts'
import { canonical } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Format } from './format.ts'
import { loadRun, type Paint } from './paint.ts'
import { alternateBytes } from './quads.ts'

/**
 * - `plain`: alpha is a channel like the others.
 * - `straight`: colours are averaged by their alpha, so that of a transparent sample does not show.
 * - `unpremultiply`: the colours were multiplied by their alpha, which is divided out of the average.
 */
export const ALPHA_MODES = ['plain', 'straight', 'unpremultiply'] as const
export type AlphaMode = (typeof ALPHA_MODES)[number]

interface Copy extends Paint {
  from: Format
  count: number
  to: Format
  alpha: AlphaMode
}

/** Averages `count` samples. Its arguments are the source's address, stride and sample stride. */
export const paintCopy = (from: Format, count: number, to: Format, alpha: AlphaMode = 'plain'): Copy => ({
  texels: copiedTexels,
  from,
  count,
  to,
  alpha,
})

function copiedTexels(
  this: Copy,
  b: KernelBuilder,
  x: Inst,
  y: Inst,
  [address, stride, next]: Inst[],
): Inst[] {
  const { from, count, to, alpha } = this
  const first = b.iadd(b.iadd(address, b.imul(y, stride)), b.imul(x, 4 * from.words))
  const texels = Array.from({ length: count }, (_, i) =>
    loadRun(b, from.words, b.iadd(first, b.imul(next, i))),
  )
  if (count > 1 && alpha === 'plain' && from === to && /^(r|rg|rgba?)8$/.test(to.name))
    return [averageBytes(b, texels.flat())]
  const samples = texels.map((words) => from.unpack(b, words))
  const channels = alpha === 'plain' ? average(b, samples) : straightAverage(b, samples, alpha)
  return to.pack(b, from.kind === 'float' ? channels.map((channel) => canonical(b, channel)) : channels)
}

const average = (b: KernelBuilder, samples: Inst[][]): Inst[] =>
  samples
    .reduce((sums, more) => sums.map((sum, i) => b.fadd(sum, more[i])))
    .map((sum) => b.fmul(sum, 1 / samples.length))

/** Where nothing is covered there is no alpha to divide by, and the colour stays the plain average. */
function straightAverage(b: KernelBuilder, samples: Inst[][], mode: AlphaMode): Inst[] {
  const plain = average(b, samples)
  const alpha = plain[3]
  const premultiply = (sample: Inst[]): Inst[] => sample.map((channel) => b.fmul(channel, sample[3]))
  const weighted = mode === 'straight' ? average(b, samples.map(premultiply)) : plain
  const color = [0, 1, 2].map((i) => b.select(b.flt(0, alpha), b.fdiv(weighted[i], alpha), plain[i]))
  return [...color, alpha]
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
