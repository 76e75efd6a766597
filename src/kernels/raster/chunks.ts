// What the bin kernel hands to the scan kernel.
import { ARGUMENTS } from '../builder.ts'

/**
 * A chunk is a call whose arguments are the draw's record, the tile's x and y, the count of its triangles,
 * and those. Each has the addresses of three vertices, counterclockwise from the one that gives flat values,
 * or as corners.ts has them for a point or a line; its bounds in the tile, a byte for each side; and 1 over twice
 * its area in pixels, negative if it faces back.
 */
export const TILE_X = ARGUMENTS + 4
export const TILE_Y = ARGUMENTS + 8
export const COUNT = ARGUMENTS + 12
export const TRIANGLES = ARGUMENTS + 16
export const TRIANGLE_BYTES = 20
export const CHUNK_TRIANGLES = 128
/** The bounds of a chunk's triangles hold at most this many quads. */
export const CHUNK_QUADS = 4096

// Until a chunk is given its kernels and joins its tile's list, the words for those say what it is, and where it ends.
export const KIND = 4
export const END = 8

// The kinds.
export const PARTIAL = 0
/** Each of its triangles is broad, and so fills most of the blocks that it touches. With `PARTIAL`, `and` gives that. */
export const BROAD = 3
/** One triangle that covers its tile. */
export const WHOLE = 1
/** One triangle, in no tile, that is left to JavaScript: mostly because it has a vertex in clip space. */
export const DEFERRED = 2

export const chunkBytes = (triangles: number): number => TRIANGLES + triangles * TRIANGLE_BYTES
