// The memory for a pass's chunks: a shelf for each list of bin calls that may run at once.
import { TRIANGLE_BYTES } from '../../kernels/raster/chunks.ts'
import { CURSOR, FULL, LAST_CHUNKS, marginFor, mostAskedFor } from '../../kernels/raster/shelf.ts'
import type { Arena, Heap } from '../core/heap.ts'

/** Each shelf is larger than the last, up to this much more than twice what it was asked for. */
const MOST_SPARE = 2 ** 18

export class Shelves {
  readonly #heap: Heap
  readonly #arena: Arena
  readonly #tiles: number
  readonly #largestTriangle: number
  readonly #addresses: number[] = []
  #spare = 0

  /** The target is so many tiles across and up. */
  constructor(heap: Heap, arena: Arena, columns: number, rows: number) {
    this.#heap = heap
    this.#arena = arena
    this.#tiles = columns * rows
    this.#largestTriangle = mostAskedFor(columns, rows)
  }

  /** A shelf with what so many triangles usually need. The kernel stops if that is too little, maybe at the first. */
  forList(list: number, triangles: number): number {
    return this.#withRoom(list, triangles * TRIANGLE_BYTES)
  }

  /** Like `forList`, for the context's own thread. It takes one triangle at least. */
  forOwnThread(triangles: number): number {
    return this.#withRoom(0, triangles * TRIANGLE_BYTES + this.#largestTriangle)
  }

  #withRoom(list: number, bytes: number): number {
    const heap = this.#heap
    let shelf = this.#addresses[list]
    if (shelf && heap.ints[(shelf + FULL) >> 2] - heap.ints[(shelf + CURSOR) >> 2] >= bytes) return shelf

    const header = LAST_CHUNKS + this.#tiles * 4
    const full = header + 2 * bytes + this.#spare
    this.#spare = Math.min(2 * full, MOST_SPARE)
    this.#addresses[list] = shelf = this.#arena.take(full + marginFor(this.#tiles))
    const { ints } = heap
    ints.fill(0, shelf >> 2, (shelf + header) >> 2)
    ints[(shelf + CURSOR) >> 2] = shelf + header
    ints[(shelf + FULL) >> 2] = shelf + full
    return shelf
  }

  /** How many bytes their arena holds, in shelves or not. */
  get used(): number {
    return this.#arena.used
  }

  /** Empties the whole arena. */
  reset(): void {
    this.#arena.reset()
    this.#addresses.length = 0
  }
}
