import type { Inst } from '../../ir/ir.ts'
import type { KernelBuilder } from '../builder.ts'

/** How texels are kept in memory. Depth is always one float. */
export interface Format {
  name: string
  /** `unorm` and `snorm` are clamped before they are blended, and `int` and `uint` are never blended. */
  kind: 'unorm' | 'snorm' | 'float' | 'int' | 'uint' | 'depth'
  /** 32-bit words to a texel. */
  words: 1 | 2 | 4
  /** Gives four channels, linear and with the missing ones filled in. */
  unpack: (b: KernelBuilder, words: Inst[]) => Inst[]
  /** Takes any four values, NaN too, and rounds them to what the format can hold. */
  pack: (b: KernelBuilder, channels: Inst[]) => Inst[]
}

/** Stencil values are stored as they come. */
export const WORD: Format = {
  name: 'word',
  kind: 'uint',
  words: 1,
  pack: (_, [word]) => [word],
  unpack: (_, words) => words,
}
