// What the binner hands to the scan kernel.
import { ARGUMENTS } from '../builder.ts'

/**
 * A chunk is a call whose arguments are the draw's record, the tile's x and y, the count of its triangles,
 * and those. Each has the addresses of three vertices, counterclockwise from the one that gives flat values;
 * its bounds in the tile, a byte for each side; and 1 over twice its area in pixels, negative if it faces back.
 */
export const TRIANGLES = ARGUMENTS + 16
export const TRIANGLE_BYTES = 20
export const CHUNK_TRIANGLES = 128
/** The bounds of a chunk's triangles hold at most this many quads. */
export const CHUNK_QUADS = 4096
