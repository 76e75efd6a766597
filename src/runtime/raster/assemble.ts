// Turns a run of vertex numbers into a plain list of points, lines or triangles.
import { PRIMITIVE_MODES } from '../../kernels/draw/state.ts'

export interface Assembly {
  /** Each primitive's corners, as places among the vertices to shade. The last corner gives flat values. */
  corners: Int32Array
  /** The vertices to shade are `count` from `first` on, or else `listed`. */
  first: number
  count: number
  listed: Int32Array | undefined
  /** One more than the highest vertex number. */
  limit: number
}

export type Indices = Uint8Array | Uint16Array | Uint32Array

/**
 * Takes `length` indices, or else that many vertices from `first` on. An index of all ones starts anew, if it may.
 * With `exact`, no vertex is shaded that the indices do not name.
 */
export function assemble(
  mode: keyof typeof PRIMITIVE_MODES,
  length: number,
  first: number,
  indices?: Indices,
  exact?: boolean,
  mayRestart = true,
): Assembly {
  const [size, step] = PRIMITIVE_MODES[mode]
  const restart = 2 ** (8 * (indices?.BYTES_PER_ELEMENT ?? 0)) - 1
  let numbers = new Uint32Array(length)
  if (indices) numbers.set(indices)
  else countFrom(numbers, first)
  const restarts = mayRestart && !!indices?.includes(restart)
  // A plain list is its own corners.
  numbers =
    size === step && !restarts
      ? numbers.subarray(0, length - (length % size))
      : listCorners(mode, numbers, restarts ? restart : -1)

  const filled = numbers.length
  const corners = new Int32Array(numbers.buffer, 0, filled)
  const [lowest, highest] = extremesOf(numbers)
  const count = filled && highest - lowest + 1
  // Shading a whole range is fastest, unless the draw picks only a few vertices out of it.
  const listed = exact || count > filled * 2 ? corners.slice() : undefined
  if (listed) countFrom(numbers, 0)
  else if (lowest) for (let i = 0; i < filled; i++) numbers[i] -= lowest
  return { corners, first: lowest, count: listed ? filled : count, listed, limit: filled && highest + 1 }
}

function countFrom(numbers: Uint32Array, first: number): void {
  for (let i = 0; i < numbers.length; i++) numbers[i] = first + i
}

function extremesOf(numbers: Uint32Array): number[] {
  const extremes = [numbers[0] ?? 0, numbers[0] ?? 0]
  for (let i = 0; i < numbers.length; i++) {
    if (numbers[i] < extremes[0]) extremes[0] = numbers[i]
    if (numbers[i] > extremes[1]) extremes[1] = numbers[i]
  }
  return extremes
}

function listCorners(
  mode: keyof typeof PRIMITIVE_MODES,
  numbers: Uint32Array,
  restart: number,
): Uint32Array<ArrayBuffer> {
  const [size, step] = PRIMITIVE_MODES[mode]
  const { length } = numbers
  const corners = new Uint32Array(Math.ceil(length / step) * size)
  let filled = 0
  for (let start = 0, end; start < length; start = end + 1) {
    end = numbers.indexOf(restart, start)
    if (end < 0) end = length
    for (let at = start; at + size <= end; at += step) {
      if (size > 3) {
        for (let i = 0; i < size; i++)
          corners[filled++] = numbers[at + (step === 2 ? adjacentCorner(i, at - start, end - at) : i)]
        continue
      }
      // Every other triangle of a strip is turned over, so that all wind the same way.
      const turn = mode === 'triangle-strip' ? (at - start) & 1 : 0
      corners[filled++] = numbers[mode === 'triangle-fan' ? start : at + turn]
      if (size > 1) corners[filled++] = numbers[at + 1 - turn]
      if (size > 2) corners[filled++] = numbers[at + 2]
    }
    if (mode === 'line-loop' && end - start > 1) {
      corners[filled++] = numbers[end - 1]
      corners[filled++] = numbers[start]
    }
  }
  return corners.subarray(0, filled)
}

/** Where a triangle of a strip with adjacency has its corner, given how many vertices lie before it and from it on. */
function adjacentCorner(corner: number, before: number, left: number): number {
  const [previous, next] = [before ? -2 : 1, left < 8 ? 5 : 6]
  return (before & 2 ? [2, previous, 0, 3, 4, next] : [0, previous, 2, next, 4, 3])[corner]
}
