// Runs a fragment shader over a whole picture. It needs no rasterizer, so an app that only calls this ships none.
import type { Shader } from '../../ir/module.ts'
import { roundUp } from '../../kernels/align.ts'
import { layoutOf, type Layout } from '../../kernels/shader/layout.ts'
import { buildRenderKernel, CALL_HEIGHT, CALL_WIDTH, checkOutput } from '../../kernels/stages/render.ts'
import { arrayKindOf, bytesOf } from '../core/arrays.ts'
import { createCall } from '../core/calls.ts'
import { useContext, type Context, type ContextState } from '../core/context.ts'
import { checkEngine, type EngineOption } from '../core/engines.ts'
import { checkChoice, checkOptions } from '../core/errors.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, runNow, type Job, type Work } from '../core/work.ts'
import type { Attachment, Drawable } from '../raster/target.ts'
import { bindUniforms, useBindings } from '../shader/uniforms.ts'
import type { Texture } from '../texture/texture.ts'
import { checkRegion, pixelsFor, type FloatPicture, type Picture, type PictureOptions } from './picture.ts'

export interface RenderOptions<Uniforms = Record<string, unknown>> extends PictureOptions<Uniforms> {
  type?: 'bytes'
  engine?: EngineOption
  context?: Context
}

type Shared<Uniforms> = Omit<RenderOptions<Uniforms>, 'type' | 'into'>

export type FloatRenderOptions<Uniforms = Record<string, unknown>> = Shared<Uniforms> &
  ({ type: 'floats'; into?: Float32Array } | { type?: 'floats'; into: Float32Array })

/** The size and the context are the texture's. */
export interface TextureRenderOptions<Uniforms = Record<string, unknown>> extends Partial<Shared<Uniforms>> {
  into: Attachment
}

export type AnyRenderOptions =
  RenderOptions<unknown> | FloatRenderOptions<unknown> | TextureRenderOptions<unknown>
export type Rendered = Picture | FloatPicture | Texture

/** `render`, as a pool has it too: `More` is added to the options, and with `IsAsync` it gives promises. */
export interface Render<More = unknown, IsAsync = false> {
  <Uniforms>(
    shader: Shader<Uniforms>,
    options: RenderOptions<NoInfer<Uniforms>> & More,
  ): Result<Picture, IsAsync>
  <Uniforms>(
    shader: Shader<Uniforms>,
    options: FloatRenderOptions<NoInfer<Uniforms>> & More,
  ): Result<FloatPicture, IsAsync>
  <Uniforms>(
    shader: Shader<Uniforms>,
    options: TextureRenderOptions<NoInfer<Uniforms>> & More,
  ): Result<Texture, IsAsync>
}

export type Result<Value, IsAsync> = IsAsync extends true ? Promise<Value> : Value

/** A thread draws this many pixels and copies them out while they are still in the cache. */
const BAND_PIXELS = 2 ** 16

/** The texture that `into` names, if it names one. */
function textureOf(into: unknown): Drawable | undefined {
  const texture = ((into as { texture?: unknown } | undefined)?.texture ?? into) as Drawable | undefined
  return texture?.internal?.recordRender && texture
}

export const render = ((shader: Shader<unknown>, options: AnyRenderOptions): Rendered => {
  const context = useContext(options?.context ?? textureOf(options?.into)?.context)
  const [work, result] = recordRender(context, shader, options)
  runNow(work)
  return result
}) as Render

/** The result is whole once the work has run. */
export function recordRender(
  context: ContextState,
  shader: Shader<unknown>,
  options: AnyRenderOptions,
): [Work, Rendered] {
  const layout = layoutOf(shader, 'fragment')
  checkOptions('render', options, 'width height uniforms region type into loopBudget engine context')
  const engine = checkEngine(options.engine ?? context.engine)
  const texture = textureOf(options.into)
  // A texture brings its own code for this, so that an app without any ships none.
  return texture
    ? [
        texture.internal.recordRender(context, layout, options as TextureRenderOptions<unknown>, engine),
        texture,
      ]
    : recordPicture(context, layout, options as RenderOptions<unknown>, engine)
}

function recordPicture(
  context: ContextState,
  layout: Layout,
  options: RenderOptions<unknown> | FloatRenderOptions<unknown>,
  engine: EngineOption,
): [Work, Picture | FloatPicture] {
  const { shader } = layout
  const { x, y, width, height } = checkRegion(options)
  const size = [options.width, options.height]
  const { into, type = arrayKindOf(into) === 'Float32Array' ? 'floats' : 'bytes' } = options
  const floats = checkChoice('type', type, ['bytes', 'floats']) === 'floats'
  const data = pixelsFor<Picture['data'] | FloatPicture['data']>(
    width * height,
    into,
    floats ? Float32Array : Uint8ClampedArray,
  )
  const [output, pixelBytes] = [bytesOf(data), 4 * data.BYTES_PER_ELEMENT]
  checkOutput(shader)

  makeRoom(context)
  const [bindings] = bindUniforms(context, [layout], options, size)
  const recipe = { name: shader.name, build: buildRenderKernel, state: { ...bindings.shader, floats } }
  const kernel = kernelFor(context, recipe, engine)

  // Bands are in OpenGL's coordinates, and hold whole quads of the whole picture.
  const [left, right, top] = [x & ~1, x + width, size[1] - y]
  const bottom = top - height
  const stride = roundUp(right - left, 16) * pixelBytes
  const bandRows = roundUp((BAND_PIXELS * (4 * context.threads - 3) * 4) / stride, CALL_HEIGHT)
  const across = Math.ceil((right - left) / CALL_WIDTH)
  const rowBytes = width * pixelBytes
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
            band - low * stride - left * pixelBytes,
            stride,
          ]),
        )
      }
    }
    let row = Math.max(low, bottom)
    const rowOf = (list: number): number => Math.floor(list / across)
    const follow = (done: number): void => {
      for (const end = Math.min(low + rowOf(done) * CALL_HEIGHT, high); row < end; row++) {
        const start = band + (row - low) * stride + (x - left) * pixelBytes
        output.set(context.heap.bytes.subarray(start, start + rowBytes), (top - 1 - row) * rowBytes)
      }
    }
    return Object.assign(calls, { follow, rowOf })
  }

  const recorded = recordWork(context, (work) => {
    useBindings(work, bindings)
    for (let low = bottom & ~1; low < top; low += bandRows) work.add(() => shadeBand(work, low))
  })
  return [recorded, { width, height, data } as Picture]
}
