// The one table of formats. Storing, sampling, blending, upload and readback all follow from it.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import {
  decodeField,
  encodeField,
  isInteger,
  roundFloat,
  roundToSharedExponent,
  type Kind,
} from './fields.ts'
import type { Format } from './format.ts'
import { decodeSrgb, encodeSrgb } from './srgb.ts'
import { packUnorm8 } from './unorm.ts'

/** The kind, the bits of each channel that is stored, and which of those a shader sees as r, g, b and a. */
type Row = [kind: Kind, bits: number[], swizzle?: string]

const SUFFIXES = {
  8: 'unorm',
  '8-snorm': 'snorm',
  '8i': 'int',
  '8ui': 'uint',
  16: 'unorm',
  '16-snorm': 'snorm',
  '16f': 'float',
  '16i': 'int',
  '16ui': 'uint',
  '32f': 'float',
  '32i': 'int',
  '32ui': 'uint',
} as const

const IRREGULAR = {
  srgb8: ['unorm', [8, 8, 8]],
  'srgb8-alpha8': ['unorm', [8, 8, 8, 8]],
  luminance: ['unorm', [8], 'rrr1'],
  alpha: ['unorm', [8], '000r'],
  'luminance-alpha': ['unorm', [8, 8], 'rrrg'],
  rgb565: ['unorm', [5, 6, 5]],
  rgba4: ['unorm', [4, 4, 4, 4]],
  'rgb5-a1': ['unorm', [5, 5, 5, 1]],
  'rgb10-a2': ['unorm', [10, 10, 10, 2]],
  'rgb10-a2ui': ['uint', [10, 10, 10, 2]],
  'r11f-g11f-b10f': ['float', [11, 11, 10]],
  'rgb9-e5': ['float', [9, 9, 9]],
  depth16: ['depth', [16]],
  depth24: ['depth', [24]],
  depth32f: ['depth', [32]],
  'depth24-stencil8': ['depth', [24]],
  'depth32f-stencil8': ['depth', [32]],
} satisfies Record<string, Row>

export type FormatName = `${'r' | 'rg' | 'rgb' | 'rgba'}${keyof typeof SUFFIXES}` | keyof typeof IRREGULAR

export interface TextureFormat extends Format {
  name: FormatName
  bits: number[]
  /** Where each stored channel starts, if they share one word. Otherwise each has a word of its own. */
  shifts: number[] | undefined
  /** Whether it keeps a plain byte for each channel, which can be filtered in fixed point. */
  isBytes: boolean
  /** Makes the four channels that a shader sees of those that are stored. */
  spread: (b: Builder, stored: Inst[]) => Inst[]
}

let formats: Record<string, TextureFormat> | undefined

export const formatOf = (name: FormatName): TextureFormat => allFormats()[name]

/** By name. They are made when first asked for, so that an app without textures can drop them. */
export function allFormats(): Record<string, TextureFormat> {
  if (!formats) {
    const rows: Record<string, Row> = { ...IRREGULAR }
    for (const [suffix, kind] of Object.entries(SUFFIXES)) {
      for (const channels of ['r', 'rg', 'rgb', 'rgba'])
        rows[channels + suffix] = [kind, Array.from(channels, () => parseInt(suffix))]
    }
    formats = Object.create(null) as Record<string, TextureFormat>
    for (const key of Object.keys(rows).toSorted()) formats[key] = createFormat(key as FormatName, rows[key])
  }
  return formats
}

/** The format that takes an sRGB format's bytes as they are. Any other stands for itself. */
export const withoutSrgb = ({ name }: Format): TextureFormat =>
  formatOf(name.replace('srgb8-alpha8', 'rgba8').replace('srgb', 'rgb') as FormatName)

export const sum = (values: number[]): number => values.reduce((x, y) => x + y, 0)

/** Where fields start that lie side by side. */
export const shiftsOf = (bits: number[]): number[] => bits.map((_, i) => sum(bits.slice(0, i)))

export function createFormat(name: FormatName, [kind, bits, swizzle]: Row): TextureFormat {
  const { length } = bits
  const order = swizzle ?? 'rgba'.slice(0, length) + '0001'.slice(length)
  const isSrgb = name.startsWith('srgb')
  const isFloat = kind === 'float' || kind === 'depth'
  const shifts = !isFloat && sum(bits) <= 32 ? shiftsOf(bits) : undefined
  const words = (shifts ? 1 : length === 3 ? 4 : length) as Format['words']
  const hasBytes = kind === 'unorm' && bits[0] === 8

  const spread = (b: Builder, stored: Inst[]): Inst[] =>
    Array.from(order, (letter) => stored['rgba'.indexOf(letter)] ?? b.value(+letter, !isInteger(kind)))

  function decode(b: KernelBuilder, texel: Inst[], i: number): Inst {
    if (isFloat) return texel[i]
    if (isSrgb && i < 3) return decodeSrgb(b, texel[0], 8 * i)
    return decodeField(b, kind, texel[shifts ? 0 : i], shifts?.[i] ?? 0, bits[i])
  }

  function encode(b: KernelBuilder, values: Inst[]): Inst[] {
    if (hasBytes)
      return [packUnorm8(b, isSrgb ? values.map((x, i) => (i < 3 ? encodeSrgb(b, x) : x)) : values)]
    if (name === 'rgb9-e5') return roundToSharedExponent(b, values)
    if (kind === 'float') return values.map((value, i) => roundFloat(b, value, bits[i]))
    if (name === 'depth16') return [decodeField(b, 'unorm', encodeField(b, 'unorm', values[0], 16), 0, 16)]
    if (kind === 'depth') return [clamp(b, values[0], 0, 1)]
    const fields = values.map((value, i) => b.and(encodeField(b, kind, value, bits[i]), 2 ** bits[i] - 1))
    return shifts ? [fields.reduce((word, field, i) => b.or(word, b.shl(field, shifts[i])))] : fields
  }

  return {
    name,
    kind,
    words,
    bits,
    shifts,
    isBytes: hasBytes && !isSrgb,
    spread,
    unpack: (b, texel) =>
      spread(
        b,
        bits.map((_, i) => decode(b, texel, i)),
      ),
    pack(b, channels) {
      const stored = bits.map((_, i) => channels[order.indexOf('rgba'[i])])
      return [...encode(b, stored), b.int(0)].slice(0, words)
    },
  }
}
