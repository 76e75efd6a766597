import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import { forEachBlock, withinRectangle } from '../draw/blocks.ts'
import { prefetchRows } from '../draw/prefetch.ts'
import { rowsAt } from '../draw/record.ts'
import { SURFACE_ALIGNMENT } from '../texture/levels.ts'
import { prepareColorWrite, type ColorWrite } from './blend.ts'

export type PlaneFormat = ColorWrite['format']

export interface ClearState {
  format: PlaneFormat
  /** Whether it has a scissor or a mask. */
  isPartial: boolean
  /** The channels that are written, or for stencil the bits. */
  colorMask?: boolean[]
  bitMask?: number
}

/** Writes some bits of a word, by taking those as one channel and the rest as another. */
const bitsWrite = (channels: Inst[], mask: number): ColorWrite => ({
  format: {
    name: 'bits',
    kind: 'uint',
    words: 1,
    unpack: (_, [word]) => [word, word],
    pack: (b, [written, kept]) => [b.or(b.and(written, mask), b.and(kept, ~mask))],
  },
  channels,
  colorMask: [true, false],
})

/** A tile's rectangle, the plane's address and stride, the bounds, and the channels. */
export const CLEAR_ARGUMENTS = 14

export function buildClearKernel(
  b: KernelBuilder,
  { format, isPartial, colorMask, bitMask }: ClearState,
): void {
  const args = Array.from({ length: CLEAR_ARGUMENTS }, (_, i) => b.argument(i))
  const [left, bottom, right, top, address, stride] = args
  const channels = args.slice(10)
  if (isPartial) {
    const write = prepareColorWrite(
      b,
      bitMask === undefined ? { format, channels, colorMask } : bitsWrite(channels, bitMask),
    )
    return forEachBlock(b, args, (quads) =>
      write(rowsAt(b, address, stride, format.words, quads), withinRectangle(b, quads, args.slice(6))),
    )
  }
  prefetchRows(b, args, format.words, (y) => rowsAt(b, address, stride, format.words, { x: left, y })[0])
  // Whole vectors in a row keep the most cache lines on their way.
  const words = format.pack(b, channels)
  const pattern = words.reduce((lanes, word, i) =>
    b.select(b.ieq(b.and(b.laneIndex, words.length - 1), i), word, lanes),
  )
  b.repeat(bottom, top, 1, (y) =>
    b.repeat(left, right, SURFACE_ALIGNMENT, (x) => {
      const [at] = rowsAt(b, address, stride, words.length, { x, y })
      for (let offset = 0; offset < SURFACE_ALIGNMENT * words.length * 4; offset += 16)
        b.emit(Op.StoreQuad, offset, pattern, at)
    }),
  )
}
