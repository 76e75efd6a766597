// Queues a draw's work, a batch of instances at a time: shading their vertices, then capturing and binning primitives.
import { roundUp } from '../../kernels/align.ts'
import type { Varyings } from '../../kernels/draw/varyings.ts'
import type { Query } from '../buffer/query.ts'
import { createCall } from '../core/calls.ts'
import type { Kernel } from '../core/kernel-cache.ts'
import type { Job, Work } from '../core/work.ts'
import type { Assembly } from '../raster/assemble.ts'
import type { Binner } from '../raster/bin.ts'
import { binNumbered, binPrimitives } from '../raster/primitives.ts'

/** A draw that has been checked, and whose record is written. */
export interface RecordedDraw {
  work: Work
  record: number
  vertexKernel: Kernel
  assembly: Assembly
  instances: number
  /** Those of the vertices that are captured and binned. */
  varyings: Varyings
  binner: Binner | null
  capture: ((corners: Int32Array, vertices: number) => void) | undefined
  emitted: Query | undefined
}

/** Instances are shaded together up to this many vertices, and a thread takes this many at a time. */
const BATCH_VERTICES = 2 ** 16
const CALL_VERTICES = 2048
/** With a pool, a task bins this many corners: a whole number of any primitive. */
const SLICE_CORNERS = 6 * 2048

/** How many places an instance has for its vertices, and how many instances make a batch. */
export function sizeOfBatch({ assembly, instances }: RecordedDraw): { places: number; together: number } {
  const places = roundUp(assembly.count, 4)
  return { places, together: Math.min(Math.max(Math.floor(BATCH_VERTICES / places), 1), instances) }
}

/** For a draw without a geometry shader, whose primitives have `size` corners. */
export function queueBatches(draw: RecordedDraw, size: number): void {
  const { work, assembly, instances, varyings, binner, capture } = draw
  const { corners } = assembly
  const { places, together } = sizeOfBatch(draw)
  const instanceBytes = places * varyings.stride
  const slice = work.context.queue && !varyings.primitiveId ? SLICE_CORNERS : Infinity
  const binPart = varyings.primitiveId ? binNumbered : binPrimitives
  for (let first = 0; first < instances; first += together) {
    const batch = Math.min(together, instances - first)
    let vertices: number
    work.add(() => vertexCalls(draw, (vertices = work.arena.take(batch * instanceBytes)), first, batch))
    const total = batch * corners.length
    for (let start = 0; start < total; start += slice) {
      const bin = (): void => {
        for (let at = start, end = Math.min(start + slice, total); at < end;) {
          const from = at % corners.length
          const address = vertices + ((at - from) / corners.length) * instanceBytes
          const part = from || end - at < corners.length ? corners.subarray(from, from + end - at) : corners
          capture?.(part, address)
          if (binner) binPart(binner, size, part, address)
          at += part.length
        }
      }
      if (binner) binner.pass.enqueueBinning(bin)
      else work.add(bin)
    }
    if (binner) binner.pass.flushIfLarge()
    else work.add(() => work.arena.reset())
  }
}

/** The job that shades some instances into the memory at `vertices`. */
export function vertexCalls(
  { work, vertexKernel, assembly: { count, first, listed }, record }: RecordedDraw,
  vertices: number,
  firstInstance: number,
  instances: number,
): Job {
  const places = roundUp(count, 4)
  const source = listed ? work.arena.take(listed.byteLength) : first
  if (listed) work.context.heap.ints.set(listed, source >> 2)
  const calls: number[] & Job = []
  calls.overtakes = true
  for (let start = 0; start < places * instances; start += CALL_VERTICES) {
    const args = [
      record,
      start,
      Math.min(start + CALL_VERTICES, places * instances),
      vertices,
      source,
      count,
      places,
      firstInstance,
    ]
    calls.push(createCall(work, vertexKernel, args))
  }
  return calls
}
