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
import { blendBytes } from './blend-bytes.ts'

export interface ColorWrite {
  format: Pick<Format, 'name' | 'kind' | 'words' | 'pack' | 'unpack'>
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
  const isMasked = colorMask?.includes(false)
  const packed = blend || isMasked ? undefined : format.pack(b, src)

  function mixWith(old: Inst[]): Inst[] {
    const dst = format.unpack(b, old)
    const terms = blend && dst.map((_, channel) => termsOf(b, blend, { src, dst, constant }, channel))
    if (terms && !isMasked && suitsBytes(format.name, blend)) {
      // A channel that is not stored stays 0.
      const incoming = terms.map(({ incoming }, channel) =>
        channel < 3 || format.name === 'rgba8' ? incoming : 0,
      )
      const isSum = blend.dst === 'one' && blend.dstAlpha === 'one'
      return [
        blendBytes(b, { incoming, weights: isSum ? undefined : terms.map(({ weight }) => weight) }, old[0]),
      ]
    }
    return format.pack(
      b,
      dst.map((kept, channel) =>
        (colorMask?.[channel] ?? true) ? (terms?.[channel].result ?? src[channel]) : kept,
      ),
    )
  }

  return (rows, covered) => {
    const old = loadQuad(b, format.words, ...rows)
    storeQuad(
      b,
      (packed ?? mixWith(old)).map((word, i) => b.select(covered, word, old[i])),
      ...rows,
    )
  }
}

/** Factors that read the target would need it as floats in any case. */
const suitsBytes = (format: string, blend: BlendState): boolean =>
  /^rgba?8$/.test(format) &&
  blend.equation === 'func-add' &&
  blend.equationAlpha === 'func-add' &&
  !/dst|saturate/.test(blend.src + blend.dst + blend.srcAlpha + blend.dstAlpha)

/** The source times its factor, the target's factor, and what the equation makes of those. */
function termsOf(
  b: KernelBuilder,
  blend: BlendState,
  colors: Record<string, Inst[]>,
  channel: number,
): { incoming: Value; weight: Value; result: Inst } {
  const isAlpha = channel === 3
  const [src, dst] = [colors.src[channel], colors.dst[channel]]
  const factor = (name: string): Value => {
    if (name === 'src-alpha-saturate') return isAlpha ? 1 : b.fmin(colors.src[3], b.fsub(1, colors.dst[3]))
    const [, inverse, source, part] = /^(one-minus-)?(\w+)-(\w+)$/.exec(name) ?? []
    const value = source ? colors[source][part === 'alpha' ? 3 : channel] : +(name === 'one')
    return inverse ? b.fsub(1, value) : value
  }
  const weigh = (value: Inst, by: Value): Value => by && b.fmul(value, by)
  const incoming = weigh(src, factor(isAlpha ? blend.srcAlpha : blend.src))
  const weight = factor(isAlpha ? blend.dstAlpha : blend.dst)
  const kept = weigh(dst, weight)
  const results = {
    'func-add': b.fadd(incoming, kept),
    'func-subtract': b.fsub(incoming, kept),
    'func-reverse-subtract': b.fsub(kept, incoming),
    min: b.fmin(src, dst),
    max: b.fmax(src, dst),
  }
  return { incoming, weight, result: results[isAlpha ? blend.equationAlpha : blend.equation] }
}
