// Writes the state that a draw's kernels read as data.
import type { Context } from '../context.ts'
import { checkNumbers } from '../errors.ts'
import { counterOf } from '../query.ts'
import { SUBPIXELS, type Rectangle } from '../raster/window.ts'
import type { Target } from '../target.ts'
import type { DrawOptions } from './draw.ts'
import { DRAW } from './record.ts'
import type { State } from './state.ts'

export function writeRecord(
  context: Context,
  record: number,
  state: State,
  options: DrawOptions<unknown>,
  [x, y, width, height]: Rectangle,
  target: Target | null,
): void {
  const { ints, floats } = context.heap
  const put = (words: Int32Array | Float32Array, offset: number, values: readonly number[] = []): void => {
    for (let i = 0; i < values.length; i++) words[((record + offset) >> 2) + i] = values[i]
  }
  const [near, far] = options.depthRange
    ? checkNumbers('depthRange', options.depthRange, 2).map((end) => Math.min(Math.max(end, 0), 1))
    : [0, 1]
  put(floats, DRAW.scale, [(width / 2) * SUBPIXELS, (height / 2) * SUBPIXELS, (far - near) / 2])
  put(floats, DRAW.offset, [(x + width / 2) * SUBPIXELS, (y + height / 2) * SUBPIXELS, (far + near) / 2])
  put(floats, DRAW.depthRange, [near, far, far - near])
  if (state.polygonOffset) {
    const unit = target?.internal.depth?.surface.format.name === 'depth16' ? 2 ** -16 : 2 ** -23
    put(floats, DRAW.polygonOffset, [state.polygonOffset[0], state.polygonOffset[1] * unit])
  }
  put(floats, DRAW.blendColor, state.blend?.color)
  put(
    ints,
    DRAW.stencilRefs,
    state.stencil?.map(({ ref }) => ref),
  )
  if (options.query) put(ints, DRAW.counter, [counterOf(options.query).internal.addressIn(context)])
}
