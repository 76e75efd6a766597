// Cuts the last tiles of a job into strips, so that no thread idles for long while another ends its tile.
import { times } from '../../ir/lists.ts'
import { BATCH_SIDE } from '../../kernels/batch.ts'
import { ARGUMENTS } from '../../kernels/builder.ts'
import { TILE } from '../../kernels/draw/window.ts'
import { CLEAR_ARGUMENTS } from '../../kernels/output/clear.ts'
import { chunkBytes, COUNT, TRIANGLE_BYTES, TRIANGLES } from '../../kernels/raster/chunks.ts'
import type { Job, Work } from '../core/work.ts'

/** A strip is one row of batches. */
const STRIP_ROWS = 2 * BATCH_SIDE
const STRIPS = TILE / STRIP_ROWS
/** How many tiles are cut, for each thread. More would slow a frame of cheap tiles. */
const CUT_TILES = 2
/** A tile with more clears and triangles stays whole. Copying them is serial, and each strip would set them up again. */
const MOST_COPIED = 24

/** Where a triangle of a chunk has the bytes of its bottom and its top. */
const BOTTOM = 13
const TOP = 15

/** Gives a job that does the same, in more lists if that helps. */
export function inStrips(work: Work, job: Job): Job {
  if (!job.drawsTiles || job.lingers) return job
  const { length, rowOf, follow } = job
  const firstCut = Math.max(length - CUT_TILES * work.context.threads, 0)
  const lists = Array.prototype.slice.call(job, 0, firstCut) as number[]
  /** For each list that follows those: its tile, and the row by which it is dealt out. */
  const tiles: number[] = []
  const rows: number[] = []
  for (let tile = firstCut; tile < length; tile++) {
    const parts = isShort(work, job[tile]) ? stripsOf(work, job[tile]) : [job[tile]]
    parts.forEach((list, strip) => {
      lists.push(list)
      tiles.push(tile)
      rows.push(rowOf!(tile) + strip)
    })
  }
  return Object.assign(lists, {
    rowOf: (list: number) => (list < firstCut ? rowOf!(list) : rows[list - firstCut]),
    follow: follow && ((done: number) => follow(done < firstCut ? done : (tiles[done - firstCut] ?? length))),
  })
}

const stripsOf = (work: Work, list: number): number[] =>
  times(STRIPS, (strip) => copyStrip(work, list, strip)).filter(Boolean)

/** Any other call of a tile is a chunk. */
const isClear = ({ context }: Work, call: number): boolean =>
  context.kernelsById.get(context.heap.ints[(call >> 2) + 1])!.name === 'clear'

function isShort(work: Work, list: number): boolean {
  const { ints } = work.context.heap
  let count = 0
  for (let call = list; call && count <= MOST_COPIED; call = ints[call >> 2])
    count += isClear(work, call) ? 1 : ints[(call + COUNT) >> 2]
  return count <= MOST_COPIED
}

/** Gives a list that does a strip's part of a tile's list, or 0 if that is nothing. */
function copyStrip(work: Work, list: number, strip: number): number {
  const { heap } = work.context
  const bottom = strip * STRIP_ROWS
  let [first, last] = [0, 0]
  for (let call = list; call; call = heap.ints[call >> 2]) {
    const copy = (isClear(work, call) ? copyClear : copyChunk)(work, call, bottom, bottom + STRIP_ROWS)
    if (!copy) continue
    if (last) heap.ints[last >> 2] = copy
    else first = copy
    last = copy
  }
  if (last) heap.ints[last >> 2] = 0
  return first
}

// These two take rows within the tile, and give 0 for a call that has nothing to do there.

function copyClear(work: Work, call: number, bottom: number, top: number): number {
  const copy = duplicate(work, call, ARGUMENTS + CLEAR_ARGUMENTS * 4)
  const { ints } = work.context.heap
  const at = (copy + ARGUMENTS) >> 2
  ints[at + 3] = Math.min(ints[at + 3], ints[at + 1] + top)
  ints[at + 1] += bottom
  return ints[at + 1] < ints[at + 3] ? copy : 0
}

function copyChunk(work: Work, call: number, bottom: number, top: number): number {
  const bytesInUse = chunkBytes(work.context.heap.ints[(call + COUNT) >> 2])
  const copy = duplicate(work, call, bytesInUse)
  const { ints, bytes } = work.context.heap
  let kept = 0
  for (let at = copy + TRIANGLES; at < copy + bytesInUse; at += TRIANGLE_BYTES) {
    bytes[at + BOTTOM] = Math.max(bytes[at + BOTTOM], bottom)
    bytes[at + TOP] = Math.min(bytes[at + TOP], top)
    if (bytes[at + BOTTOM] < bytes[at + TOP])
      bytes.copyWithin(copy + chunkBytes(kept++), at, at + TRIANGLE_BYTES)
  }
  ints[(copy + COUNT) >> 2] = kept
  return kept && copy
}

function duplicate({ arena, context }: Work, call: number, bytes: number): number {
  const copy = arena.take(bytes)
  context.heap.bytes.copyWithin(copy, call, call + bytes)
  return copy
}
