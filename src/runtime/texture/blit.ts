// Copies a rectangle from one image to another, converting, resolving or stretching it on the way.
import { WORD, type Format } from '../../kernels/texture/format.ts'
import { paintStretch } from '../../kernels/texture/stretch.ts'
import { makeRoom, recordWork, runNow, type Work } from '../core/work.ts'
import { createPainter, type Area } from './paint.ts'
import { copier } from './read.ts'
import type { Store } from './store.ts'
import { bandRowsOf, takeBand } from './transfer.ts'
import type { Surface } from './types.ts'

/** One layer of one level. */
export interface Slice {
  store: Store
  level: number
  layer: number
}

export interface BlitOptions {
  /** Two opposite corners each, as x0, y0, x1, y1. They may lie outside, and in either order. */
  source: number[]
  destination: number[]
  /** The texels that may be written: left, bottom, right, top. */
  bounds?: number[]
  isLinear?: boolean
  plane?: 'stencil'
}

/** Along one axis: the texels that are written, where in the source the first one's centre falls, and how that moves. */
interface Span {
  first: number
  count: number
  start: number
  step: number
}

/** Texels that would come from outside the source stay as they are. A multisampled source cannot be stretched. */
export function blit(from: Slice, to: Slice, options: BlitOptions): void {
  const { plane } = options
  const { context } = from.store
  const [source, target] = [from, to].map(({ store, level, layer }) => {
    const surface = store.surface(level, layer)
    return plane ? { ...surface, format: WORD, address: surface.stencil } : surface
  })
  const spans = [
    spanOf(options, 0, source.width, target.width),
    spanOf(options, 1, source.height, target.height),
  ]
  if (!spans.every(({ count }) => count > 0)) return
  makeRoom(context)
  runNow(
    recordWork(context, (work) => {
      from.store.contents(from.level, from.layer, plane).readBy(work)
      to.store.contents(to.level, to.layer, plane).changedBy(work)
      const [across, up] = spans
      const area = areaOf(target, across.first, up.first, spans)
      if (spans.some(({ step }) => step !== 1)) stretch(work, source, target, area, spans, !!options.isLinear)
      else copy(work, source, target, area, spans)
    }),
  )
  to.store.touch(to.level)
}

function spanOf(
  { source, destination, bounds }: BlitOptions,
  axis: number,
  sourceSide: number,
  side: number,
): Span {
  const [from, to] = [destination[axis], destination[axis + 2]]
  const step = (source[axis + 2] - source[axis]) / (to - from)
  const positionOf = (index: number): number => source[axis] + (index + 0.5 - from) * step
  const hasSource = (index: number): boolean => positionOf(index) >= 0 && positionOf(index) < sourceSide
  let first = Math.max(Math.min(from, to), bounds?.[axis] ?? 0, 0)
  let end = step ? Math.min(Math.max(from, to), bounds?.[axis + 2] ?? side, side) : first
  while (first < end && !hasSource(first)) first++
  while (first < end && !hasSource(end - 1)) end--
  return { first, count: end - first, start: positionOf(first), step }
}

const areaOf = ({ address, stride, format }: Surface, x: number, y: number, [across, up]: Span[]): Area => ({
  address: address + y * stride + x * format.words * 4,
  stride,
  width: across.count,
  height: up.count,
})

function copy(work: Work, source: Surface, target: Surface, area: Area, spans: Span[]): void {
  const { address, stride } = areaOf(source, Math.floor(spans[0].start), Math.floor(spans[1].start), spans)
  if (source.format === target.format && source.samples === 1)
    return work.add(() => copyRows(work, { ...area, address, stride }, area, target.format))
  const convert = copier(work, source.format, source.samples, target.format, 'plain')
  paintArea(work, target, area, (band, top) =>
    convert(band, [address + top * stride, stride, source.sampleStride]),
  )
}

function stretch(
  work: Work,
  source: Surface,
  target: Surface,
  area: Area,
  [across, up]: Span[],
  isLinear: boolean,
): void {
  const paint = createPainter(work, paintStretch(source.format, target.format, isLinear))
  paintArea(work, target, area, (band, top) => {
    const mapping = [
      across.start,
      across.step,
      source.width - 1,
      up.start + top * up.step,
      up.step,
      source.height - 1,
    ]
    const address = work.arena.take(mapping.length * 4)
    work.context.heap.floats.set(mapping, address >> 2)
    return paint(band, [source.address, source.stride, address])
  })
}

/** Painters write four texels at a time, so an area that has no room for that is painted in a band and copied. */
function paintArea(
  work: Work,
  target: Surface,
  area: Area,
  paint: (band: Area, top: number) => number[],
): void {
  if (area.width % 4 === 0 || area.width === target.width) return work.add(() => paint(area, 0))
  const band = takeBand(work, area, target.format.words * 4)
  for (let top = 0; top < area.height; top += bandRowsOf(area)) {
    const rows = { ...band, height: Math.min(band.height, area.height - top) }
    work.add(() => paint(rows, top))
    work.add(() =>
      copyRows(work, rows, { ...area, address: area.address + top * area.stride }, target.format),
    )
  }
}

function copyRows({ context }: Work, from: Area, to: Area, { words }: Format): void {
  for (let row = 0; row < from.height; row++) {
    const start = from.address + row * from.stride
    context.heap.bytes.copyWithin(to.address + row * to.stride, start, start + from.width * words * 4)
  }
}
