// Turns a run of vertex numbers into a plain list of points, lines or triangles.

/** The vertices to a primitive, and how far on the next one starts. */
export const PRIMITIVE_MODES = {
  points: [1, 1],
  lines: [2, 2],
  'line-strip': [2, 1],
  'line-loop': [2, 1],
  triangles: [3, 3],
  'triangle-strip': [3, 1],
  'triangle-fan': [3, 1],
  'lines-adjacency': [4, 4],
  'line-strip-adjacency': [4, 1],
  'triangles-adjacency': [6, 6],
  'triangle-strip-adjacency': [6, 2],
}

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
 * Takes `length` indices, or else that many vertices from `first` on. An index of all ones starts anew.
 * With `exact`, no vertex is shaded that the indices do not name.
 */
export function assemble(
  mode: keyof typeof PRIMITIVE_MODES,
  length: number,
  first: number,
  indices?: Indices,
  exact?: boolean,
): Assembly {
  const [size, step] = PRIMITIVE_MODES[mode]
  const restart = indices ? 2 ** (8 * indices.BYTES_PER_ELEMENT) - 1 : -1
  const numbers = new Uint32Array(Math.ceil(length / step) * size)
  let filled = 0
  let lowest = Infinity
  let highest = -1
  const push = (at: number): void => {
    const number = (numbers[filled++] = indices ? indices[at] : first + at)
    if (number < lowest) lowest = number
    if (number > highest) highest = number
  }

  for (let start = 0, end; start < length; start = end + 1) {
    end = indices ? indices.indexOf(restart, start) : -1
    if (end < 0) end = length
    for (let at = start; at + size <= end; at += step) {
      if (size > 3) {
        for (let i = 0; i < size; i++) push(at + (step === 2 ? adjacentCorner(i, at - start, end - at) : i))
        continue
      }
      // Every other triangle of a strip is turned over, so that all wind the same way.
      const turn = mode === 'triangle-strip' ? (at - start) & 1 : 0
      push(mode === 'triangle-fan' ? start : at + turn)
      if (size > 1) push(at + 1 - turn)
      if (size > 2) push(at + 2)
    }
    if (mode === 'line-loop' && end - start > 1) [end - 1, start].forEach(push)
  }

  const corners = new Int32Array(numbers.buffer, 0, filled)
  const count = filled && highest - lowest + 1
  // Shading a whole range is fastest, unless the draw picks only a few vertices out of it.
  const listed = exact || count > filled * 2 ? corners.slice() : undefined
  for (let i = 0; i < filled; i++) corners[i] = listed ? i : corners[i] - lowest
  return { corners, first: filled && lowest, count: listed ? filled : count, listed, limit: highest + 1 }
}

/** Where a triangle of a strip with adjacency has its corner, given how many vertices lie before it and from it on. */
function adjacentCorner(corner: number, before: number, left: number): number {
  const [previous, next] = [before ? -2 : 1, left < 8 ? 5 : 6]
  return (before & 2 ? [2, previous, 0, 3, 4, next] : [0, previous, 2, next, 4, 3])[corner]
}
