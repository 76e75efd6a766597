// Writes a quad's colours into a surface.
import type { Value } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import { clamp } from '../../ir/math.ts'
import type { KernelBuilder } from '../builder.ts'
import type { Rows } from '../draw/record.ts'
import type { BlendState } from '../draw/state.ts'
import { isInteger } from '../texture/fields.ts'
import type { Format } from '../texture/format.ts'
import { loadQuad, storeQuad } from '../texture/quads.ts'

export interface ColorWrite {
  format: Pick<Format, 'kind' | 'words' | 'pack' | 'unpack'>
  channels: Inst[]
  colorMask?: boolean[]
  blend?: BlendState
  blendColor?: Inst[]
}

/** Does the work that needs no memory, and gives a function that does the rest for one sample's plane. */
export function prepareColorWrite(b: KernelBuilder, write: ColorWrite): (rows: Rows, covered: Inst) => void {
  const { format, channels, colorMask, blendColor = [] } = write
  const blend = isInteger(format.kind) ? undefined : write.blend
  const limit = (x: Inst): Inst =>
    blend && format.kind !== 'float' ? clamp(b, x, format.kind === 'snorm' ? -1 : 0, 1) : x
  const [src, constant] = [channels.map(limit), blendColor.map(limit)]
  const packed = blend || colorMask?.includes(false) ? undefined : format.pack(b, src)

  return (rows, covered) => {
    const old = loadQuad(b, format.words, ...rows)
    let words = packed
    if (!words) {
      const dst = format.unpack(b, old)
      const mixed = (channel: number): Inst =>
        blend ? blendChannel(b, blend, { src, dst, constant }, channel) : src[channel]
      words = format.pack(
        b,
        dst.map((kept, channel) => ((colorMask?.[channel] ?? true) ? mixed(channel) : kept)),
      )
    }
    storeQuad(
      b,
      words.map((word, i) => b.select(covered, word, old[i])),
      ...rows,
    )
  }
}

function blendChannel(
  b: KernelBuilder,
  blend: BlendState,
  colors: Record<string, Inst[]>,
  channel: number,
): Inst {
  const isAlpha = channel === 3
  const [src, dst] = [colors.src[channel], colors.dst[channel]]
  const equation = isAlpha ? blend.equationAlpha : blend.equation
  if (equation === 'min') return b.fmin(src, dst)
  if (equation === 'max') return b.fmax(src, dst)

  const factor = (name: string): Value => {
    if (name === 'src-alpha-saturate') return isAlpha ? 1 : b.fmin(colors.src[3], b.fsub(1, colors.dst[3]))
    const [, inverse, source, part] = /^(one-minus-)?(\w+)-(\w+)$/.exec(name) ?? []
    const value = source ? colors[source][part === 'alpha' ? 3 : channel] : 1
    return inverse ? b.fsub(1, value) : value
  }
  const weigh = (value: Inst, name: string): Value => (name === 'zero' ? 0 : b.fmul(value, factor(name)))
  const [incoming, kept] = [
    weigh(src, isAlpha ? blend.srcAlpha : blend.src),
    weigh(dst, isAlpha ? blend.dstAlpha : blend.dst),
  ]
  return equation === 'func-add'
    ? b.fadd(incoming, kept)
    : equation === 'func-subtract'
      ? b.fsub(incoming, kept)
      : b.fsub(kept, incoming)
}
