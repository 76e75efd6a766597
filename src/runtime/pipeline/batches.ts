// Queues a draw's work, a batch of instances at a time: shading their vertices, then capturing and binning primitives.
import { roundUp } from '../../kernels/align.ts'
import type { Varyings } from '../../kernels/draw/varyings.ts'
import type { Query } from '../buffer/query.ts'
import { createCall } from '../core/calls.ts'
import type { Kernel } from '../core/kernel-cache.ts'
import type { Job, Work } from '../core/work.ts'
import type { Assembly } from '../raster/assemble.ts'
import type { Binner, Triangles } from '../raster/bin.ts'
import { GROUP_TRIANGLES, type ThreadedContext } from '../raster/groups.ts'
import { addNumbered, addPrimitives } from '../raster/primitives.ts'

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
/** A task that numbers or captures primitives takes this many corners: a whole number of any. Fewer, with a pool. */
const SLICE_CORNERS = 6 * 2 ** 15
const POOL_SLICE_CORNERS = 6 * 2048

/** How many places an instance has for its vertices, and how many instances make a batch. */
export function sizeOfBatch({ assembly, instances }: RecordedDraw): { places: number; together: number } {
  const places = roundUp(assembly.count, 4)
  const fitting = Math.min(BATCH_VERTICES / places, (3 * GROUP_TRIANGLES) / assembly.corners.length)
  return { places, together: Math.min(Math.max(Math.floor(fitting), 1), instances) }
}

/** For a draw without a geometry shader. `writesEarly` says that its vertex shader writes to memory. */
export function queueBatches(draw: RecordedDraw, writesEarly: boolean): void {
  const { work, assembly, instances, varyings, binner, capture } = draw
  const { places, together } = sizeOfBatch(draw)
  const { joinGroups }: ThreadedContext = work.context
  const isPlain = binner && !capture && !varyings.primitiveId
  for (let first = 0; first < instances; first += together) {
    const count = Math.min(together, instances - first)
    const batch = { corners: assembly.corners, vertices: 0, stride: varyings.stride, places }
    const shade = (): Job =>
      vertexCalls(draw, (batch.vertices = work.arena.take(count * places * batch.stride)), first, count)
    if (isPlain && joinGroups && !writesEarly) {
      joinGroups(binner, batch, count, shade)
      continue
    }
    work.add(shade)
    if (isPlain) queueTriangles(binner, batch, count)
    else queuePrimitives(draw, batch, count)
    if (binner) binner.pass.flushIfLarge()
    else work.add(() => work.arena.reset())
  }
}

function queueTriangles(binner: Binner, triangles: Triangles, instances: number): void {
  const total = (instances * triangles.corners.length) / binner.options.size
  for (let from = 0; from < total; from += GROUP_TRIANGLES)
    binner.pass.enqueueBinning(() => binner.bin(triangles, from, Math.min(from + GROUP_TRIANGLES, total)))
}

/** For what needs JavaScript for each primitive: to number it, or to capture it. */
function queuePrimitives(
  { work, varyings, binner, capture }: RecordedDraw,
  batch: Triangles,
  instances: number,
): void {
  const { corners, places, stride } = batch
  const slice = work.context.queue ? POOL_SLICE_CORNERS : SLICE_CORNERS
  const total = instances * corners.length
  for (let start = 0; start < total; start += slice) {
    const bin = (): void => {
      for (let at = start, end = Math.min(start + slice, total); at < end;) {
        const from = at % corners.length
        const address = batch.vertices + ((at - from) / corners.length) * places * stride
        const part = from || end - at < corners.length ? corners.subarray(from, from + end - at) : corners
        capture?.(part, address)
        if (binner && varyings.primitiveId) addNumbered(binner, part, address, from)
        else if (binner) addPrimitives(binner, part, address)
        at += part.length
      }
      binner?.flush()
    }
    if (binner) binner.pass.enqueueBinning(bin)
    else work.add(bin)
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
