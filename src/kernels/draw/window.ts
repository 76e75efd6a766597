/**
 * A shaded vertex starts with its position, in one of two forms.
 *
 * - In the window: twice x, and y, as integers in subpixels; depth; and 1 / w.
 * - In clip space, if it lies outside the depth range, the guard band or a plane of `gl_ClipDistance`: x, y, z and w,
 *   with the lowest bit of x set.
 */

import { checkInteger } from '../../runtime/core/errors.ts'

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

/** In pixels, from the bottom left. */
export type Rectangle = readonly [x: number, y: number, width: number, height: number]

/** The pixels of a target that lie within a viewport and a scissor: left, bottom, right, top. */
export function boundsOf(width: number, height: number, viewport?: Rectangle, scissor?: Rectangle): number[] {
  const bounds = [0, 0, width, height]
  if (viewport) cutTo(bounds, 'viewport', viewport)
  if (scissor) cutTo(bounds, 'scissor', scissor)
  return bounds
}

function cutTo(bounds: number[], name: string, rectangle: Rectangle): void {
  for (let axis = 0; axis < 2; axis++) {
    const start = checkInteger(`${name}[${axis}]`, rectangle[axis], -(2 ** 24), 2 ** 24)
    const size = checkInteger(`${name}[${axis + 2}]`, rectangle[axis + 2], 0, 2 ** 24)
    bounds[axis] = Math.max(bounds[axis], start)
    bounds[axis + 2] = Math.min(bounds[axis + 2], start + size)
  }
}
