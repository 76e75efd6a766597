// A `render` whose `into` is a texture. The kernel writes the texels where they lie, so nothing is copied.
import type { Layout } from '../../kernels/shader/layout.ts'
import { surveyOf } from '../../kernels/shader/survey.ts'
import { buildRenderIntoKernel } from '../../kernels/stages/render-into.ts'
import { CALL_HEIGHT, CALL_WIDTH } from '../../kernels/stages/render.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import { SURFACE_ALIGNMENT } from '../../kernels/texture/levels.ts'
import { createCall } from '../core/calls.ts'
import type { ContextState } from '../core/context.ts'
import type { EngineOption } from '../core/engines.ts'
import { checkOptions } from '../core/errors.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import { makeRoom, recordWork, type Work } from '../core/work.ts'
import { bindUniforms, useBindings, type BindOptions } from '../shader/uniforms.ts'
import { placeBox, type Region } from './transfer.ts'
import type { Surface, TextureInternal } from './types.ts'

export interface RenderInto extends BindOptions {
  into: object | { texture: object; level?: number; layer?: number }
  width?: number
  height?: number
  region?: Region
}

function checkSurface(surface: Surface, { shader }: Layout, options: RenderInto): void {
  const { format, samples, width, height } = surface
  if (samples > 1 || format.kind === 'depth')
    throw new TypeError('`into` must be a colour texture with one sample: others need `draw`.')
  if ('type' in options && options.type)
    throw new TypeError('A texture as `into` has its own format, and takes no `type`.')
  if ((options.width ?? width) !== width || (options.height ?? height) !== height)
    throw new RangeError(`\`into\` is ${width}x${height}: give that size, or none.`)
  const output = shader.reflection.outputs.find(({ location }) => !location)
  if (output && (/^[iu]/.exec(output.type)?.[0] ?? '') !== (isInteger(format.kind) ? format.kind[0] : ''))
    throw new TypeError(
      `Output \`${output.name}\` of ${shader.name} is a ${output.type}, which \`${format.name}\` cannot hold.`,
    )
}

export function recordRenderInto(
  texture: TextureInternal,
  context: ContextState,
  layout: Layout,
  options: RenderInto,
  engine: EngineOption,
): Work {
  const { into, region } = options
  if ('texture' in into) checkOptions('into', into, 'texture level layer')
  const { level = 0, layer = 0 } = 'texture' in into ? into : {}
  const surface = texture.surface(level, layer)
  const { format, address, stride } = surface
  const size = [surface.width, surface.height]
  checkSurface(surface, layout, options)
  const [[left, bottom], [width, height]] = placeBox(region ?? {}, size, 'top-first')
  const [right, top] = [left + width, bottom + height]

  makeRoom(context)
  const [bindings] = bindUniforms(context, [layout], options, size)
  const slot = bindings.textures.indexOf(texture)
  const { name } = layout.shader
  if (slot >= 0 && texture.shows(level))
    throw new Error(`\`${layout.slots[slot].name}\` of ${name} samples the texture that it is drawing into.`)
  const hasBounds = width < size[0] || height < size[1]
  const state = { shader: bindings.shader, format, hasBounds }
  const kernel = kernelFor(context, { name, build: buildRenderIntoKernel, state }, engine)
  const args = [...size, bindings.record, address, stride, left, bottom, right, top]

  function callsOf(work: Work): number[] {
    const calls = []
    // A call writes whole blocks, which only stay inside the texture's memory if they start on its grid.
    for (let y = bottom - (bottom % CALL_HEIGHT); y < top; y += CALL_HEIGHT) {
      for (let x = left - (left % SURFACE_ALIGNMENT); x < right; x += CALL_WIDTH) {
        const rectangle = [x, y, Math.min(x + CALL_WIDTH, right), Math.min(y + CALL_HEIGHT, top)]
        calls.push(createCall(work, kernel, [...rectangle, ...args]))
      }
    }
    return calls
  }

  const recorded = recordWork(context, (work) => {
    useBindings(work, bindings)
    const contents = texture.contents(level, layer)
    if (hasBounds || surveyOf(layout).discards) contents.changedBy(work)
    else contents.replacedBy(work)
    work.add(() => callsOf(work))
  })
  texture.touch(level)
  return recorded
}
