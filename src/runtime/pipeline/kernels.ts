// Decides what a draw's kernels are specialised for. Those for tiles are fetched when the binner asks.
import { PER_LANE, type Inst } from '../../ir/ir.ts'
import type { KernelBuilder } from '../../kernels/builder.ts'
import type { PixelState } from '../../kernels/draw/record.ts'
import { axesOf, RECIPROCAL_W } from '../../kernels/raster/planes.ts'
import { buildScanKernel, buildSetUpKernel } from '../../kernels/raster/scan.ts'
import { shapeOfType } from '../../kernels/shader/layout.ts'
import { buildQueueKernel, buildTileKernel } from '../../kernels/stages/fragment.ts'
import { buildVertexKernel, type VertexState } from '../../kernels/stages/vertex.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import type { ContextState } from '../core/context.ts'
import { kernelFor, type Kernel } from '../core/kernel-cache.ts'
import type { TileKernels } from '../raster/bin.ts'
import type { KernelPair } from '../raster/pass.ts'
import type { TargetState } from '../raster/target.ts'
import type { Bindings } from '../shader/uniforms.ts'
import type { PipelineInternal, Plan } from './pipeline.ts'

/** Most draws are like an earlier one, and kernel keys are long. No `key` may be the start of another. */
function remember<T>({ recent }: ContextState, key: unknown[], make: () => T): T {
  const last = key.length - 1
  for (let i = 0; i < last; i++)
    recent = (recent.get(key[i]) ?? recent.set(key[i], new Map()).get(key[i])) as typeof recent
  return (recent.get(key[last]) ?? recent.set(key[last], make()).get(key[last])) as T
}

export interface VertexKernel extends Kernel {
  /** As `axesOf` gives them, for any of its triangles: 0 for a word that is the same across an instance, and else 3. */
  axes: string
}

export function vertexKernelFor(
  context: ContextState,
  plan: Plan,
  state: VertexState & { bindings: Bindings },
): VertexKernel {
  const { bindings, formats, varyings, listed, instanced } = state
  const key: unknown[] = [varyings, bindings.key, +listed + 2 * +instanced]
  for (const format of formats) key.push(format?.code ?? 0)
  return remember(context, key, () => {
    let words: Inst[] = []
    const kernel = kernelFor(context, `vertex ${plan.vertexKey} ${key.slice(1)}`, {
      name: bindings.layout.shader.name,
      build: (b) => void (words = buildVertexKernel(b, state)),
    }) as VertexKernel
    // A quad's lanes are four vertices of one instance, so the shapes tell.
    kernel.axes ??= words
      .map(({ shape }, word) => (shape & PER_LANE || word < RECIPROCAL_W || plan.writesEarly ? 3 : 0))
      .join('')
    return kernel
  })
}

/** `counts` says whether the draw has a query, and `axes` is the vertex kernel's. */
export function tileKernelsFor(
  pipeline: PipelineInternal,
  target: TargetState,
  bindings: Bindings | undefined,
  bounds: number[],
  counts: boolean,
  axes: string,
): TileKernels {
  const { context, width, height } = target
  const { state } = pipeline
  const hasEffects = counts || pipeline.plan().writesMemory
  // An odd side at the target's edge only lets quads into its padding, which is harmless unless they have effects.
  const ragged =
    state.primitive === 'points' ||
    (bounds[0] | bounds[1]) % 2 > 0 ||
    (bounds[2] % 2 > 0 && (bounds[2] < width || hasEffects)) ||
    (bounds[3] % 2 > 0 && (bounds[3] < height || hasEffects))
  return remember(context, [state, target.internal.key, +ragged + 2 * +counts, axes, bindings?.key], () =>
    tileKernels(
      context,
      pipeline,
      target,
      bindings,
      ragged,
      counts,
      state.primitive === 'points' || pipeline.plan().geometry ? '' : axes,
    ),
  )
}

function tileKernels(
  context: ContextState,
  pipeline: PipelineInternal,
  target: TargetState,
  bindings: Bindings | undefined,
  ragged: boolean,
  counts: boolean,
  axes: string,
): TileKernels {
  const pixels = pixelStateOf(pipeline, target, ragged, counts)
  const { early, seesHidden, shades, perSample, state } = pixels
  const { pixelKey, writesMemory } = pipeline.plan()
  const key = `${pixelKey} ${target.internal.key} ${[ragged, counts, early, seesHidden, shades, perSample]}`

  const scanKernel = (name: string, build: (b: KernelBuilder, state: PixelState) => void): number =>
    kernelFor(context, `${name} ${key}`, { name, isSerial: true, build: (b) => build(b, pixels) }).id
  const shaderKernel = (form: string, build: (b: KernelBuilder) => void): number => {
    const { shader } = bindings!.layout
    return kernelFor(context, `${form} ${bindings!.key} ${key}`, {
      name: shader.name,
      build,
    }).id
  }

  let partial: KernelPair | undefined
  const isPlain =
    shades && !state.depthTest && !state.stencil && target.samples === 1 && !counts && !writesMemory
  return {
    isOpaque: isOpaque(pipeline, pixels),
    partial: () =>
      (partial ??= {
        first: scanKernel('scan', buildScanKernel),
        second: shades
          ? shaderKernel(`queue ${axes}`, (b) => buildQueueKernel(b, pixels, bindings!, axes))
          : 0,
      }),
    whole: isPlain
      ? (...vertices) => {
          const own = axesOf(context.heap.ints, pixels.varyings, vertices)
          return remember(context, [pixels, own], () => ({
            first: scanKernel('set-up', buildSetUpKernel),
            second: shaderKernel(`tile ${own}`, (b) => buildTileKernel(b, pixels, bindings!, own)),
          }))
        }
      : undefined,
  }
}

function isOpaque(pipeline: PipelineInternal, { state, formats }: PixelState): boolean {
  const { outputs = [], builtins = {} } = pipeline.fragment?.shader.reflection ?? {}
  const isWritten = (location: number): boolean =>
    outputs.some(
      (output) =>
        output.used &&
        (output.name === 'gl_FragColor' ||
          (location >= output.location && location < output.location + output.size)),
    )
  const mayReject =
    pipeline.plan().discards ||
    state.stencil ||
    (state.depthTest ?? 'always') !== 'always' ||
    state.alphaToCoverage ||
    'gl_SampleMask' in builtins
  return (
    !mayReject &&
    !state.blend &&
    state.colorMask.every(Boolean) &&
    formats.every((format, location) => !format || isWritten(location))
  )
}

function pixelStateOf(
  pipeline: PipelineInternal,
  target: TargetState,
  ragged: boolean,
  counts: boolean,
): PixelState {
  const { colors, depth } = target.internal
  const { varyings, discards, writesMemory } = pipeline.plan()
  const shader = pipeline.fragment?.shader
  const { builtins = {}, inputs = [], outputs = [], earlyFragmentTests } = shader?.reflection ?? {}
  const formats = colors.map((attached) => attached?.surface.format)
  const state = {
    ...pipeline.state,
    depthTest: depth && pipeline.state.depthTest,
    stencil: depth?.surface.stencil ? pipeline.state.stencil : undefined,
    polygonOffset: pipeline.state.primitive.startsWith('triangle') ? pipeline.state.polygonOffset : undefined,
  }

  for (const { name, type, location, size, used } of state.colorMask.includes(true) ? outputs : []) {
    const wrong = formats
      .slice(location, location + size)
      .find((format) => format && (isInteger(format.kind) ? format.kind[0] : 'f') !== shapeOfType(type).base)
    if (wrong && used)
      throw new TypeError(
        `Output \`${name}\` of ${shader!.name} is a ${type}, which a ${wrong.name} target cannot hold.`,
      )
  }

  const isMultisampled = target.samples > 1
  const writesDepth = 'gl_FragDepth' in builtins && !earlyFragmentTests
  const changesCoverage =
    discards || (isMultisampled && (state.alphaToCoverage || 'gl_SampleMask' in builtins))
  const early = !!earlyFragmentTests || !(changesCoverage || writesDepth || writesMemory)
  const writesColor = formats.some(Boolean) && state.colorMask.includes(true) && outputs.length > 0
  return {
    state,
    varyings,
    formats,
    depthFormat: depth?.surface.format,
    samples: target.samples,
    ragged,
    counts,
    early,
    seesHidden: writesDepth || writesMemory,
    shades: writesColor || writesMemory || !early,
    perSample:
      isMultisampled &&
      ('gl_SampleID' in builtins ||
        'gl_SamplePosition' in builtins ||
        inputs.some(({ sampling, used }) => used && sampling === 'sample')),
  }
}
