// Makes the calls of the kernels that compute texels without a shader.
import { roundUp } from '../../kernels/align.ts'
import { buildPaintKernel, type Paint } from '../../kernels/texture/paint.ts'
import { createCall } from '../core/calls.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import type { Work } from '../core/work.ts'

/** Its rows must have room for a multiple of four texels. */
export interface Area {
  address: number
  stride: number
  width: number
  height: number
}

/** Gives the calls that fill an area, which any thread may run. Use it inside a task of its work. */
export type Painter = (area: Area, args: number[]) => number[]

const CALL_TEXELS = 2 ** 15

export function createPainter(work: Work, paint: Paint): Painter {
  const kernel = kernelFor(work.context, { name: 'paint', build: buildPaintKernel, state: paint })
  return ({ address, stride, width, height }, args) => {
    const rows = Math.ceil(CALL_TEXELS / width)
    return Array.from({ length: Math.ceil(height / rows) }, (_, i) =>
      createCall(work, kernel, [
        i * rows,
        Math.min(i * rows + rows, height),
        roundUp(width, 4),
        address,
        stride,
        ...args,
      ]),
    )
  }
}
