// Writes the state that a draw's kernels read as data.
import { DRAW } from '../../kernels/draw/record.ts'
import type { StateValues } from '../../kernels/draw/state.ts'
import { SUBPIXELS } from '../../kernels/draw/window.ts'
import { counterOf } from '../buffer/query.ts'
import type { ContextState } from '../core/context.ts'
import { checkNumbers } from '../core/errors.ts'
import type { Rectangle } from '../raster/bounds.ts'
import type { TargetState } from '../raster/target.ts'
import type { DrawOptions } from './draw.ts'

export function writeRecord(
  context: ContextState,
  record: number,
  { polygonOffset, blendColor, stencilRefs }: StateValues,
  options: DrawOptions<unknown>,
  viewport: Rectangle,
  target: TargetState | null,
): void {
  const { ints, floats } = context.heap
  const range = options.depthRange && checkNumbers('depthRange', options.depthRange, 2)
  const near = range ? Math.min(Math.max(range[0], 0), 1) : 0
  const far = range ? Math.min(Math.max(range[1], 0), 1) : 1
  const scale = (record + DRAW.scale) >> 2
  const offset = (record + DRAW.offset) >> 2
  for (let axis = 0; axis < 2; axis++) {
    floats[scale + axis] = (viewport[axis + 2] / 2) * SUBPIXELS
    floats[offset + axis] = (viewport[axis] + viewport[axis + 2] / 2) * SUBPIXELS
  }
  floats[scale + 2] = (far - near) / 2
  floats[offset + 2] = (far + near) / 2
  const depthRange = (record + DRAW.depthRange) >> 2
  floats[depthRange] = near
  floats[depthRange + 1] = far
  floats[depthRange + 2] = far - near
  if (polygonOffset) {
    const unit = target?.internal.depth?.surface.format.name === 'depth16' ? 1 / 0xffff : 2 ** -23
    floats.set([polygonOffset[0], polygonOffset[1] * unit], (record + DRAW.polygonOffset) >> 2)
  }
  if (blendColor) floats.set(blendColor, (record + DRAW.blendColor) >> 2)
  if (stencilRefs) ints.set(stencilRefs, (record + DRAW.stencilRefs) >> 2)
  if (options.query) ints[(record + DRAW.counter) >> 2] = counterOf(options.query).internal.addressIn(context)
}
