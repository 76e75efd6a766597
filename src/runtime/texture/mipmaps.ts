import type { Work } from '../core/work.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import { filterLinear, filterNearest } from '../../kernels/texture/filter.ts'
import {
  addressOf,
  field,
  FLOAT_SIZES,
  RECORD_BYTES,
  type Level,
  type Shape,
} from '../../kernels/texture/levels.ts'
import { createPainter } from './paint.ts'
import { CLAMPED } from '../../kernels/texture/sampler.ts'

/**
 * Records the making of a level from the one before, whose record is at `source`. Each texel is a linear look-up at
 * its own centre, which for even sizes is the mean of the texels that it covers.
 */
export function generateLevel(work: Work, { kind, format }: Shape, level: Level, source: number): void {
  const axes = kind === '3d' ? 3 : 2
  const paint = createPainter(work, `mipmap ${format.name} ${axes}`, (b, x, y, [record, slice]) => {
    const own = b.iadd(record, RECORD_BYTES)
    const coordinates = [b.iadd(x, b.laneIndex), y, slice]
      .slice(0, axes)
      .map((index, axis) => b.fdiv(b.fadd(b.itof(index), 0.5), field(b, own, FLOAT_SIZES + axis)))
    const lookup = { format, wrap: CLAMPED, coordinates, offsets: coordinates.map(() => b.int(0)), slice }
    return format.pack(b, (isInteger(format.kind) ? filterNearest : filterLinear)(b, lookup, record))
  })
  const [width, height, slices] = level.size
  work.add(() =>
    Array.from({ length: slices }, (_, slice) =>
      paint({ address: addressOf(level, 0, 0, slice), stride: level.steps[1], width, height }, [
        source,
        slice,
      ]),
    ).flat(),
  )
}
