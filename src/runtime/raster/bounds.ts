import { checkInteger } from '../core/errors.ts'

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
