import { addressOf, type Level, type Shape } from '../../kernels/texture/levels.ts'
import { paintMipmap } from '../../kernels/texture/mipmaps.ts'
import type { Work } from '../core/work.ts'
import { createPainter } from './paint.ts'

/** Records the making of a level from the one before, whose record is at `source`. */
export function generateLevel(work: Work, { kind, format }: Shape, level: Level, source: number): void {
  const axes = kind === '3d' ? 3 : 2
  const paint = createPainter(work, paintMipmap(format, axes))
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
