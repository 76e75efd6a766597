// Has the bin kernel sort a draw's triangles into chunks, and adds those to their tiles' lists in order. Here and in the
// kernels, a point or a line counts as a triangle.
import type { Varyings } from '../../kernels/draw/varyings.ts'
import { BIN, CORNER_PADDING } from '../../kernels/raster/bin.ts'
import { BROAD, DEFERRED, END, KIND, TILE_X, TILE_Y, TRIANGLES, WHOLE } from '../../kernels/raster/chunks.ts'
import { createCall, runCalls } from '../core/calls.ts'
import type { Heap } from '../core/heap.ts'
import type { Kernel } from '../core/kernel-cache.ts'
import type { Coverage } from './coverage.ts'
import type { KernelPair, Pass } from './pass.ts'
import { addClipped } from './primitives.ts'
import type { Shelves } from './shelves.ts'

/** A loop copies this many corners faster than `set` does. */
const FEW_CORNERS = 96
const NO_CORNERS = /* @__PURE__ */ new Int32Array(0)

/** A draw's kernels. Those for tiles are made when they are first needed. */
export interface TileKernels {
  /** Whether they overwrite every colour of each sample that a triangle covers. */
  isOpaque: boolean
  bin: Kernel
  /** For any chunk. */
  partial: (isBroad: boolean) => KernelPair
  /** For a chunk of one triangle that covers its tile, where the state allows that shortcut. */
  whole: ((vertices: number[]) => KernelPair) | undefined
}

export interface BinOptions {
  record: number
  varyings: Varyings
  /** How many corners a primitive has. */
  size: number
  /** As in `CullOptions`, and only for triangles. */
  front: number
  culls: number
  bounds: number[]
  kernels: TileKernels
}

/** The same primitives for one instance after another. They are numbered on through the instances. */
export interface Triangles {
  /** Each primitive's places. The last gives flat values. */
  corners: Int32Array
  /** The address of place 0, the bytes from one to the next, and how many an instance has. */
  vertices: number
  stride: number
  places: number
}

export class Binner {
  readonly heap: Heap
  readonly pass: Pass
  readonly options: BinOptions
  /** Is told of each chunk, if it is set. */
  coverage: Coverage | undefined
  /** Where the chunks go that this thread makes. */
  shelves: Shelves
  /** The addresses that `add` was given, and how many there are. */
  #added = NO_CORNERS
  #count = 0

  constructor(pass: Pass, options: BinOptions) {
    this.heap = pass.context.heap
    this.pass = pass
    this.options = options
    this.shelves = pass.shelves
  }

  /** Keeps the address of a primitive's next vertex until `flush`. */
  add(vertex: number): void {
    if (this.#count === this.#added.length) {
      const larger = new Int32Array(4 * this.#count + 12)
      larger.set(this.#added)
      this.#added = larger
    }
    this.#added[this.#count++] = vertex
  }

  flush(): void {
    const triangles = this.#count / this.options.size
    this.#count = 0
    // `bin` has copied the corners by the time that clipping can add more.
    if (triangles) this.bin({ corners: this.#added, vertices: 0, stride: 1, places: 0 }, 0, triangles)
  }

  /** Does all the work on this thread. */
  bin(triangles: Triangles, from: number, to: number): void {
    const call = this.callFor(triangles, from, to, this.shelves.forOwnThread(to - from))
    this.#run(call)
    this.finish(call)
  }

  /** Makes a call of the bin kernel, which any thread may run. `finish` must follow, in the order of drawing. */
  callFor(triangles: Triangles, from: number, to: number, shelf: number): number {
    const { work, target } = this.pass
    const { record, size, front, culls, bounds, kernels } = this.options
    // In the order of `BIN`.
    // prettier-ignore
    return createCall(work, kernels.bin, [
      0, 0, 0, to - from,
      this.#copyCorners(triangles, from * size, to * size), triangles.vertices, triangles.stride,
      shelf, record,
      target.width, target.height, kernels.whole ? -1 : 0,
      size < 3 ? 0 : front, size < 3 ? 0 : culls,
      target.samples > 1 ? -1 : 0, 0,
      bounds[0], bounds[1], bounds[2], bounds[3],
    ])
  }

  /** Hands the chunks of a call that has run to their tiles. If its shelf was too small, it goes on with the rest. */
  finish(call: number): void {
    for (;;) {
      const hasDeferred = this.#linkChunks(call)
      const done = this.heap.ints[(call + BIN.done) >> 2]
      const left = this.heap.ints[(call + BIN.count) >> 2] - done
      if (!left) return
      const shelf = this.shelves.forOwnThread(left)
      const { ints } = this.heap
      ints[call >> 2] = 0
      ints[(call + BIN.shelf) >> 2] = shelf
      ints[(call + BIN.count) >> 2] = left
      ints[(call + BIN.corners) >> 2] += done * 4 * this.options.size
      // Each deferred triangle closes all chunks, so a mix wastes most of a shelf. Deferred together, they pack well.
      if (hasDeferred) ints[(call + BIN.defersAll) >> 2] = -1
      this.#run(call)
    }
  }

  #run(call: number): void {
    const { kernelsById, scratch } = this.pass.context
    runCalls(this.heap.ints, kernelsById, scratch, call)
  }

  /** Deferred triangles are clipped and binned in their turn. Gives true if there were any. */
  #linkChunks(call: number): boolean {
    const { heap, pass, coverage } = this
    const { kernels, size } = this.options
    const end = heap.ints[(call + BIN.chunksEnd) >> 2]
    // A triangle covers one tile after another, so its kernels are kept.
    let whole: KernelPair | undefined
    let wholeAt = 0
    let hasDeferred = false
    for (let chunk = heap.ints[(call + BIN.firstChunk) >> 2], next; chunk < end; chunk = next) {
      const kind = heap.ints[(chunk + KIND) >> 2]
      const at = (chunk + TRIANGLES) >> 2
      next = heap.ints[(chunk + END) >> 2]
      if (kind === DEFERRED) {
        addClipped(this, heap.ints[at + 1], heap.ints[at + 2], heap.ints[at])
        hasDeferred = true
        continue
      }
      this.flush()
      if (coverage && size === 3) coverage.addChunk(heap.ints, chunk)
      if (kind === WHOLE && !(whole && isSameTriangle(heap.ints, at, wholeAt))) {
        whole = kernels.whole!([...heap.ints.subarray(at, at + 3)])
        wholeAt = at
      }
      const pair = kind === WHOLE ? whole! : kernels.partial(kind === BROAD)
      pass.link(heap.ints[(chunk + TILE_X) >> 2], heap.ints[(chunk + TILE_Y) >> 2], chunk, pair, next - chunk)
    }
    this.flush()
    return hasDeferred
  }

  #copyCorners({ corners, places }: Triangles, from: number, to: number): number {
    const address = this.pass.arena.take((to - from + CORNER_PADDING) * 4)
    const { ints } = this.heap
    const at = address >> 2
    for (let i = 0; i < CORNER_PADDING; i++) ints[at + to - from + i] = 0
    if (to <= corners.length && to - from > FEW_CORNERS) ints.set(corners.subarray(from, to), at)
    else copyInstances(ints, at, corners, places, from, to)
    return address
  }
}

/** Nothing follows the loop: V8 may optimize it in its first call, and would then bail out at that code in every later one. */
function copyInstances(
  into: Int32Array,
  at: number,
  corners: Int32Array,
  places: number,
  from: number,
  to: number,
): void {
  const { length } = corners
  let first = Math.floor(from / length) * places
  for (let i = 0, corner = from % length; i < to - from; i++) {
    into[at + i] = first + corners[corner]
    if (++corner < length) continue
    corner = 0
    first += places
  }
}

const isSameTriangle = (ints: Int32Array, a: number, b: number): boolean =>
  ints[a] === ints[b] && ints[a + 1] === ints[b + 1] && ints[a + 2] === ints[b + 2]
