// Finds out whether draws cover a whole target, which mends one whose contents were lost. Only such a target pays for it.
import { sampleOffsets, SUBPIXELS } from '../../kernels/draw/window.ts'
import { chunkBytes, COUNT, TILE_X, TILE_Y } from '../../kernels/raster/chunks.ts'
import type { TargetState } from './target.ts'

export class Coverage {
  private readonly width: number
  private readonly offsets: number[][]
  /** A byte for each sample, which is 1 once it is covered. Each row of pixels has a row for each of its samples. */
  private readonly covered: Uint8Array

  constructor({ width, height, samples }: TargetState) {
    this.width = width
    this.offsets = sampleOffsets(samples)
    this.covered = new Uint8Array(width * height * samples)
  }

  addChunk(ints: Int32Array, chunk: number): void {
    const [x, y, count] = [TILE_X, TILE_Y, COUNT].map((offset) => ints[(chunk + offset) >> 2])
    for (let i = 0; i < count; i++) {
      const at = (chunk + chunkBytes(i)) >> 2
      this.add(
        Array.from(ints.subarray(at, at + 3), (vertex) => [ints[vertex >> 2] >> 1, ints[(vertex >> 2) + 1]]),
        [0, 1, 2, 3].map((side) => (side & 1 ? y : x) + ((ints[at + 3] >> (side * 8)) & 255)),
      )
    }
  }

  /** Takes a triangle's corners counterclockwise, each as x and y in subpixels, and the pixels that it may touch. */
  private add(corners: number[][], [left, bottom, right, top]: number[]): void {
    for (let row = bottom; row < top; row++) {
      this.offsets.forEach(([offsetX, offsetY], sample) => {
        const y = (row + 0.5) * SUBPIXELS + offsetY
        let [start, end] = [left, right]
        // As in the scan kernel, a left or a bottom edge owns the samples that lie on it.
        corners.forEach(([fromX, fromY], i) => {
          const [toX, toY] = corners[(i + 1) % 3]
          const crossing = fromX + ((toX - fromX) * (y - fromY)) / (toY - fromY)
          const column = Math.ceil((crossing - offsetX) / SUBPIXELS - 0.5)
          if (toY < fromY) start = Math.max(start, column)
          else if (toY > fromY) end = Math.min(end, column)
          else if (toX > fromX ? y < fromY : y >= fromY) end = left
        })
        const first = (row * this.offsets.length + sample) * this.width
        if (start < end) this.covered.fill(1, first + start, first + end)
      })
    }
  }

  isWhole(): boolean {
    return !this.covered.includes(0)
  }
}
