// Culls a draw's triangles, and sorts the rest into the tiles that they may touch.
import type { Varyings } from '../../kernels/draw/varyings.ts'
import { SUBPIXEL_BITS, SUBPIXELS, TILE, TILE_BITS } from '../../kernels/draw/window.ts'
import { CHUNK_QUADS, CHUNK_TRIANGLES, TRIANGLE_BYTES, TRIANGLES } from '../../kernels/raster/chunks.ts'
import type { Heap } from '../core/heap.ts'
import type { Coverage } from './coverage.ts'
import type { KernelPair, Pass } from './pass.ts'

/** A draw's first chunk in a tile is small, since most draws put few triangles there. */
const FIRST_CHUNK_TRIANGLES = 32
/** A chunk that starts with a triangle of this many quads would be full after a few, so it has few places. */
const LARGE_QUADS = 256
const LARGE_CHUNK_TRIANGLES = 4
const QUADS_PER_TRIANGLE = CHUNK_QUADS / CHUNK_TRIANGLES

/** A draw's kernels, each made when it is first needed. */
export interface TileKernels {
  /** Whether they overwrite every colour of each sample that a triangle covers. */
  isOpaque: boolean
  /** For chunks. */
  partial: () => KernelPair
  /** For a chunk of one triangle that covers its tile, where the state allows that shortcut. */
  whole: ((a: number, b: number, c: number) => KernelPair) | undefined
}

export interface BinOptions {
  record: number
  varyings: Varyings
  /** The pixels that may be touched: left, bottom, right, top. */
  bounds: number[]
  /** The sign of the area of a triangle that faces front. */
  front: number
  /** 1 if triangles of positive area are culled, plus 2 if the others are. */
  culls: number
  kernels: TileKernels
}

// The triangle's last word waits here: as an argument, a float would be boxed.
const scale = /* @__PURE__ */ new Float32Array(1)
const scaleBits = /* @__PURE__ */ (() => new Int32Array(scale.buffer))()

export class Binner {
  readonly heap: Heap
  readonly pass: Pass
  readonly options: BinOptions
  /** Is told of each triangle, if it is set. */
  coverage: Coverage | undefined
  private readonly left: number
  private readonly bottom: number
  private readonly right: number
  private readonly top: number
  /** How far samples lie from a pixel's centre, in subpixels. */
  private readonly spread: number

  constructor(pass: Pass, options: BinOptions) {
    this.heap = pass.context.heap
    this.pass = pass
    this.options = options
    this.left = options.bounds[0] | 0
    this.bottom = options.bounds[1] | 0
    this.right = options.bounds[2] | 0
    this.top = options.bounds[3] | 0
    this.spread = pass.target.samples > 1 ? 96 : 0
  }

  /**
   * Takes the addresses of vertices, the one that gives flat values first. `isFace` is 0 for a part of a point or a line.
   * Where `ragged` is set, `inset` subpixels are cut off the right and the top of the triangle's bounds.
   * Does nothing and gives true if a vertex is still in clip space. Sums end in `| 0` to save checks for overflow.
   */
  triangle(a: number, b: number, c: number, isFace: number, inset: number): boolean {
    const { ints } = this.heap
    const { options, spread } = this
    let ax = ints[a >> 2]
    let bx = ints[b >> 2]
    let cx = ints[c >> 2]
    if ((ax | bx | cx) & 1) return true
    ax >>= 1
    bx >>= 1
    cx >>= 1
    const ay = ints[(a >> 2) + 1]
    const by = ints[(b >> 2) + 1]
    const cy = ints[(c >> 2) + 1]
    const area = (bx - ax) * ((cy - ay) | 0) - (cx - ax) * ((by - ay) | 0)
    const isClockwise = +(area < 0)
    if (area === 0 || (options.culls >> isClockwise) & isFace) return false

    const low = (127 - spread) | 0
    const high = (127 + spread - inset) | 0
    const left = greater((lesser(lesser(ax, bx), cx) + low) >> SUBPIXEL_BITS, this.left)
    const right = lesser((greater(greater(ax, bx), cx) + high) >> SUBPIXEL_BITS, this.right)
    const bottom = greater((lesser(lesser(ay, by), cy) + low) >> SUBPIXEL_BITS, this.bottom)
    const top = lesser((greater(greater(ay, by), cy) + high) >> SUBPIXEL_BITS, this.top)
    if (((left - right) & (bottom - top)) >= 0) return false

    scale[0] = (SUBPIXELS * SUBPIXELS) / (isFace ? area * options.front : Math.abs(area))
    const swap = (b ^ c) & (0 - isClockwise)
    if (this.coverage && isFace) this.noteCoverage([a, b ^ swap, c ^ swap], [left, bottom, right, top])
    if (((left ^ (right - 1)) | (bottom ^ (top - 1))) < TILE && right - left < TILE / 2)
      this.add(a | 0, b ^ swap, c ^ swap, left, bottom, right, top)
    else this.spreadOverTiles(a, b ^ swap, c ^ swap, left, bottom, right, top)
    return false
  }

  private noteCoverage(vertices: number[], bounds: number[]): void {
    const { ints } = this.heap
    this.coverage!.add(
      vertices.map((vertex) => [ints[vertex >> 2] >> 1, ints[(vertex >> 2) + 1]]),
      bounds,
    )
  }

  private spreadOverTiles(
    a: number,
    b: number,
    c: number,
    left: number,
    bottom: number,
    right: number,
    top: number,
  ): void {
    const { whole } = this.options.kernels
    const { width, height } = this.pass.target
    // Testing the edges pays where it can rule a tile out, or show that one is covered.
    const isLarge = right - left >= TILE / 2 && top - bottom >= TILE / 2
    let shortcut: KernelPair | undefined
    for (let y = bottom & -TILE; y < top; y += TILE) {
      for (let x = left & -TILE; x < right; x += TILE) {
        const x0 = greater(x, left)
        const y0 = greater(y, bottom)
        const x1 = lesser(x + TILE, right)
        const y1 = lesser(y + TILE, top)
        const overlap = isLarge
          ? Math.min(
              this.overlap(a, b, x0, y0, x1, y1),
              this.overlap(b, c, x0, y0, x1, y1),
              this.overlap(c, a, x0, y0, x1, y1),
            )
          : 0
        if (overlap < 0) continue
        const isWhole =
          overlap > 0 &&
          x0 === x &&
          y0 === y &&
          x1 === lesser(x + TILE, width) &&
          y1 === lesser(y + TILE, height)
        if (!whole || !isWhole) {
          this.add(a, b, c, x0, y0, x1, y1)
          continue
        }
        const chunk = this.openChunk(x, y, 1, (shortcut ??= whole(a, b, c)))
        writeTriangle(this.heap.ints, chunk, a, b, c, ((x1 - x) << 16) | ((y1 - y) << 24))
      }
    }
  }

  /** Gives 1 if all of the pixels' samples are inside an edge, -1 if none is, and else 0. */
  private overlap(
    from: number,
    to: number,
    left: number,
    bottom: number,
    right: number,
    top: number,
  ): number {
    const { ints } = this.heap
    const x = ints[from >> 2] >> 1
    const y = ints[(from >> 2) + 1]
    const alongX = y - ints[(to >> 2) + 1]
    const alongY = (ints[to >> 2] >> 1) - x
    const middle = alongX * ((left + right) * 128 - x) + alongY * ((bottom + top) * 128 - y)
    const reach =
      Math.abs(alongX) * ((right - left - 1) * 128 + this.spread) +
      Math.abs(alongY) * ((top - bottom - 1) * 128 + this.spread)
    return middle > reach ? 1 : middle < -reach ? -1 : 0
  }

  /** The bounds lie in one tile. */
  private add(
    a: number,
    b: number,
    c: number,
    left: number,
    bottom: number,
    right: number,
    top: number,
  ): void {
    const { owners, rooms, lasts, columns } = this.pass
    const x = left & -TILE
    const y = bottom & -TILE
    const tile = Math.imul(bottom >> TILE_BITS, columns) + (left >> TILE_BITS)
    const cost = greater(
      Math.imul(((right + 1) >> 1) - (left >> 1), ((top + 1) >> 1) - (bottom >> 1)),
      QUADS_PER_TRIANGLE,
    )
    if (rooms[tile] < cost || owners[tile] !== this.options.record) this.makeRoom(tile, x, y, cost)
    rooms[tile] -= cost
    const bounds = (left - x) | ((bottom - y) << 8) | ((right - x) << 16) | ((top - y) << 24)
    writeTriangle(this.heap.ints, lasts[tile], a, b, c, bounds)
  }

  private makeRoom(tile: number, x: number, y: number, cost: number): void {
    const { owners, rooms } = this.pass
    const { record, kernels } = this.options
    const usual = owners[tile] === record ? CHUNK_TRIANGLES : FIRST_CHUNK_TRIANGLES
    const triangles = cost > LARGE_QUADS ? LARGE_CHUNK_TRIANGLES : usual
    this.openChunk(x, y, triangles, kernels.partial())
    owners[tile] = record
    rooms[tile] = Math.min(cost + (triangles - 1) * QUADS_PER_TRIANGLE, CHUNK_QUADS)
  }

  private openChunk(x: number, y: number, triangles: number, kernels: KernelPair): number {
    return this.pass.append(x, y, [this.options.record, x, y, 0], kernels, triangles * TRIANGLE_BYTES)
  }
}

function writeTriangle(
  ints: Int32Array,
  chunk: number,
  a: number,
  b: number,
  c: number,
  bounds: number,
): void {
  const first = (chunk + TRIANGLES) >> 2
  const at = first + Math.imul(ints[first - 1]++, TRIANGLE_BYTES >> 2)
  ints[at] = a
  ints[at + 1] = b
  ints[at + 2] = c
  ints[at + 3] = bounds
  ints[at + 4] = scaleBits[0]
}

// Without branches, which would be mispredicted half of the time.
const lesser = (a: number, b: number): number => (b + ((a - b) & ((a - b) >> 31))) | 0
const greater = (a: number, b: number): number => (a - ((a - b) & ((a - b) >> 31))) | 0
