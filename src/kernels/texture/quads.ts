// Memory keeps a texel's words together, and kernels keep each word in a value of its own. These go between the two.
import { isConstant, type Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'

const zip = (b: Builder, x: Inst, y: Inst): Inst[] => [b.shuffle(0x0415, x, y), b.shuffle(0x2637, x, y)]
const unzip = (b: Builder, x: Inst, y: Inst): Inst[] => [b.shuffle(0x0246, x, y), b.shuffle(0x1357, x, y)]

/** Lane i of value j becomes lane j of value i. */
export function transpose(b: Builder, [v0, v1, v2, v3]: Inst[]): Inst[] {
  const [low, high] = [zip(b, v0, v1), zip(b, v2, v3)]
  return low.flatMap((x, i) => [b.shuffle(0x0145, x, high[i]), b.shuffle(0x2367, x, high[i])])
}

/** Reads the 2x2 texels whose rows start at `low` and `high`, as one value for each word of a texel. */
export function loadQuad(b: Builder, words: number, low: Inst, high: Inst): Inst[] {
  if (words === 1) return [b.emit(Op.ReloadPairs, 0, low, high)]
  const offsets = words === 2 ? [0] : [0, 16]
  const parts = [low, high].flatMap((row) => offsets.map((offset) => b.emit(Op.ReloadQuad, offset, row)))
  return words === 2 ? unzip(b, parts[0], parts[1]) : transpose(b, parts)
}

export function storeQuad(b: Builder, words: Inst[], low: Inst, high: Inst): void {
  const { length } = words
  if (length === 1) return void b.emit(Op.StorePairs, 0, words[0], low, high)
  const parts = length === 2 ? zip(b, words[0], words[1]) : transpose(b, words)
  parts.forEach((part, i) => b.emit(Op.StoreQuad, (i % (length / 2)) * 16, part, i < length / 2 ? low : high))
}

const lanesOf = (b: KernelBuilder, value: Inst): Inst[] =>
  [0, 1, 2, 3].map((lane) => (isConstant(value) ? value : b.extract(lane, value)))

/** For each lane, its address and the one a row further. With scalars, adding after the split spares a second one. */
export function rowsOfLanes(b: KernelBuilder, address: Inst, stride: Inst): Inst[][] {
  const { scalars } = b.kernel.abilities
  const others = lanesOf(b, scalars ? stride : b.iadd(address, stride))
  return lanesOf(b, address).map((low, lane) => [low, scalars ? b.iadd(low, others[lane]) : others[lane]])
}

/** Reads one, two or four words at each lane's own address, or a `step` on from it, in memory that does not change. */
export function gather(b: KernelBuilder, words: number, address: Inst, offset = 0, step = b.int(0)): Inst[] {
  if (words === 1) return [b.load(b.iadd(address, step), offset)]
  // Wider loads only pay where a shuffle is nearly free. Their results count as varying by lane, which decides what
  // gets a mask, so these must too.
  if (!b.kernel.abilities.wideLoads)
    return Array.from({ length: words }, (_, i) =>
      b.load(b.iadd(b.shuffle(0x0123, address), step), offset + i * 4),
    )
  const at = rowsOfLanes(b, address, step).map(([, moved]) => moved)
  return words === 2
    ? unzip(b, b.emit(Op.LoadPairs, offset, at[0], at[1]), b.emit(Op.LoadPairs, offset, at[2], at[3]))
    : transpose(
        b,
        at.map((lane) => b.emit(Op.LoadQuad, offset, lane)),
      )
}

/** Bytes 0 and 2 of a word, or else bytes 1 and 3, each in a half of its own. */
export const alternateBytes = (b: Builder, word: Inst, isOdd: number): Inst =>
  isOdd ? b.ushr16(word, 8) : b.and(word, 0xff00ff)
