/**
 * A shaded vertex starts with its position, in one of two forms.
 *
 * - In the window: twice x, and y, as integers in subpixels; depth; and 1 / w.
 * - In clip space, if it lies outside the depth range, the guard band or a plane of `gl_ClipDistance`: x, y, z and w,
 *   with the lowest bit of x set.
 */

export const SUBPIXEL_BITS = 8
export const SUBPIXELS = 256

/**
 * The guard band, in subpixels. It holds the largest target with room to spare, and is narrow enough
 * for an edge function to cross a tile in 32 bits.
 */
export const GUARD_CENTRE = 0x200000
export const GUARD_REACH = 0x3ff000

export const TILE_BITS = 6
export const TILE = 64

/** The standard pattern, in subpixels from the pixel's centre. */
export function sampleOffsets(samples: number): number[][] {
  return samples > 1
    ? [
        [-32, -96],
        [96, -32],
        [-96, 32],
        [32, 96],
      ]
    : [[0, 0]]
}
