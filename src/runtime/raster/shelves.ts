// The memory for a pass's chunks: a shelf for each list of bin calls that may run at once.
import { TRIANGLE_BYTES } from '../../kernels/raster/chunks.ts'
import { CURSOR, FULL, LAST_CHUNKS, marginFor } from '../../kernels/raster/shelf.ts'
import type { Arena, Heap } from '../core/heap.ts'

/** A new shelf grows with the pass, up to this much more than it was asked for. */
const MOST_SPARE = 2 ** 18

export class Shelves {
  private readonly heap: Heap
  private readonly arena: Arena
  private readonly tiles: number
  private readonly addresses: number[] = []

  constructor(heap: Heap, arena: Arena, tiles: number) {
    this.heap = heap
    this.arena = arena
    this.tiles = tiles
  }

  /** Gives a list's shelf, with what so many triangles usually need. The kernel stops if that is too little. */
  withRoom(list: number, triangles: number): number {
    const { heap, arena, tiles } = this
    const needed = triangles * TRIANGLE_BYTES
    let shelf = this.addresses[list]
    if (shelf && heap.ints[(shelf + FULL) >> 2] - heap.ints[(shelf + CURSOR) >> 2] >= needed) return shelf

    const header = LAST_CHUNKS + tiles * 4
    const margin = marginFor(tiles)
    const full = header + 2 * needed + Math.max(Math.min(4 * arena.used, MOST_SPARE), margin)
    this.addresses[list] = shelf = arena.take(full + margin)
    const { ints } = heap
    ints.fill(0, shelf >> 2, (shelf + header) >> 2)
    ints[(shelf + CURSOR) >> 2] = shelf + header
    ints[(shelf + FULL) >> 2] = shelf + full
    return shelf
  }

  /** For when the arena is reset. */
  forget(): void {
    this.addresses.length = 0
  }
}
