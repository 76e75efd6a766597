// Runs a fragment shader over a whole picture. It needs no rasterizer, so an app that only calls this ships none.
import type { Shader } from '../../ir/module.ts'
import { roundUp } from '../../kernels/align.ts'
import { layoutOf } from '../../kernels/shader/layout.ts'
import { buildRenderKernel, checkOutput } from '../../kernels/stages/render.ts'
import { createCall } from '../core/calls.ts'
import {
  checkEngine,
  useContext,
  type Context,
  type ContextState,
  type EngineOption,
} from '../core/context.ts'
import { checkOptions } from '../core/errors.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, runNow, type Job, type Work } from '../core/work.ts'
import { bindUniforms, useBindings } from '../shader/uniforms.ts'
import { checkRegion, pixelsFor, type Picture, type PictureOptions } from './picture.ts'

export interface RenderOptions<Uniforms = Record<string, unknown>> extends PictureOptions<Uniforms> {
  engine?: EngineOption
  context?: Context
}

/** A thread draws this many pixels and copies them out while they are still in the cache. */
const BAND_PIXELS = 2 ** 16
const CALL_WIDTH = 128
const CALL_HEIGHT = 16

export function render<Uniforms>(
  shader: Shader<Uniforms>,
  options: RenderOptions<NoInfer<Uniforms>>,
): Picture {
  const [work, picture] = recordRender(useContext(options?.context), shader, options)
  runNow(work)
  return picture
}

/** The picture is whole once the work has run. */
export function recordRender(
  context: ContextState,
  shader: Shader<unknown>,
  options: RenderOptions<unknown>,
): [Work, Picture] {
  const layout = layoutOf(shader, 'fragment')
  checkOptions('render', options, 'width height uniforms region into loopBudget engine context')
  const { x, y, width, height } = checkRegion(options)
  const size = [options.width, options.height]
  const { engine = context.engine } = options
  checkOutput(shader)

  makeRoom(context)
  const [bindings] = bindUniforms(context, [layout], options, size)
  const recipe = { name: shader.name, build: buildRenderKernel, state: bindings.shader }
  const kernel = kernelFor(context, recipe, checkEngine(engine))
  const data = pixelsFor(width * height, options.into)

  // Bands are in OpenGL's coordinates, and hold whole quads of the whole picture.
  const [left, right, top] = [x & ~1, x + width, size[1] - y]
  const bottom = top - height
  const stride = roundUp(right - left, 16) * 4
  const bandRows = roundUp((BAND_PIXELS * (4 * context.threads - 3) * 4) / stride, CALL_HEIGHT)
  const across = Math.ceil((right - left) / CALL_WIDTH)
  let band = 0

  function shadeBand(work: Work, low: number): Job {
    const high = Math.min(low + bandRows, top)
    band ||= work.arena.take(stride * Math.min(bandRows, roundUp(height + 1, 16)))
    const calls = []
    for (let row = low; row < high; row += CALL_HEIGHT) {
      for (let column = left; column < right; column += CALL_WIDTH) {
        const rectangle = [
          column,
          row,
          Math.min(column + CALL_WIDTH, right),
          Math.min(row + CALL_HEIGHT, high),
        ]
        calls.push(
          createCall(work, kernel, [
            ...rectangle,
            ...size,
            bindings.record,
            band - low * stride - left * 4,
            stride,
          ]),
        )
      }
    }
    let row = Math.max(low, bottom)
    const follow = (done: number): void => {
      for (const end = Math.min(low + Math.floor(done / across) * CALL_HEIGHT, high); row < end; row++) {
        const start = band + (row - low) * stride + (x - left) * 4
        data.set(context.heap.bytes.subarray(start, start + width * 4), (top - 1 - row) * width * 4)
      }
    }
    return Object.assign(calls, { follow })
  }

  const recorded = recordWork(context, (work) => {
    useBindings(work, bindings)
    for (let low = bottom & ~1; low < top; low += bandRows) work.add(() => shadeBand(work, low))
  })
  return [recorded, { width, height, data }]
}
