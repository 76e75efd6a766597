// Runs a fragment shader over a whole picture. It needs no rasterizer, so an app that only calls this ships none.
import type { Shader } from '../../ir/module.ts'
import { roundUp } from '../../kernels/align.ts'
import { layoutOf } from '../../kernels/shader/layout.ts'
import { buildRenderKernel } from '../../kernels/stages/render.ts'
import { createCall } from '../core/calls.ts'
import {
  checkEngine,
  useContext,
  type Context,
  type ContextState,
  type EngineOption,
} from '../core/context.ts'
import { checkInteger, checkOptions } from '../core/errors.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, runNow, type Job, type Work } from '../core/work.ts'
import { bindUniforms, useBindings } from '../shader/uniforms.ts'
import type { Region } from '../texture/transfer.ts'

export interface RenderOptions<Uniforms = Record<string, unknown>> {
  width: number
  height: number
  uniforms?: Partial<Uniforms>
  /** Draws only this part, counted from the top left, with the same pixels as it has in the whole. */
  region?: Region
  /** Takes the pixels, in place of a fresh array. */
  into?: Uint8Array | Uint8ClampedArray
  /** How many rounds the loops of one batch of pixels may take in all. Default 1,048,576. */
  loopBudget?: number
  engine?: EngineOption
  context?: Context
}

/** RGBA bytes as the shader wrote them, top row first, like `ImageData`. */
export interface Picture {
  width: number
  height: number
  data: Uint8ClampedArray<ArrayBuffer>
}

/** Up to here, a float holds every pixel's centre. */
const MAX_SIDE = 2 ** 22
const MAX_PIXELS = 2 ** 29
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
  const size = (['width', 'height'] as const).map((side) => checkInteger(side, options[side], 1, MAX_SIDE))
  const { x, y, width, height } = options.region ?? { x: 0, y: 0, width: size[0], height: size[1] }
  checkInteger('region.width', width, 1, size[0] - checkInteger('region.x', x, 0, size[0] - 1))
  checkInteger('region.height', height, 1, size[1] - checkInteger('region.y', y, 0, size[1] - 1))
  const bytes = checkInteger('width * height', width * height, 1, MAX_PIXELS) * 4
  const { into, engine = context.engine } = options
  if (into && (into.length !== bytes || into.byteLength !== bytes))
    throw new RangeError(`\`into\` must be an array of ${bytes} bytes.`)

  const output = shader.reflection.outputs.find(({ location }) => !location)
  if (output && /^[iu]/.test(output.type))
    throw new TypeError(
      `Output \`${output.name}\` of ${shader.name} is a ${output.type}, and a picture needs floats.`,
    )

  makeRoom(context)
  const [bindings] = bindUniforms(context, [layout], options, size)
  const recipe = { name: shader.name, build: buildRenderKernel, state: bindings.shader }
  const kernel = kernelFor(context, recipe, checkEngine(engine))
  const data = into
    ? new Uint8ClampedArray(into.buffer as ArrayBuffer, into.byteOffset, bytes)
    : new Uint8ClampedArray(bytes)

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
