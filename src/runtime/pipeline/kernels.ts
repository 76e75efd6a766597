// Decides what a draw's kernels are specialised for. Those for tiles are fetched when the binner asks.
import type { PixelState } from '../../kernels/draw/record.ts'
import { PRIMITIVE_MODES, type State } from '../../kernels/draw/state.ts'
import { storedPartOf } from '../../kernels/draw/varyings.ts'
import { buildBinKernel } from '../../kernels/raster/bin.ts'
import { axesOf, RECIPROCAL_W } from '../../kernels/raster/planes.ts'
import { buildScanKernel } from '../../kernels/raster/scan.ts'
import { buildSetUpKernel } from '../../kernels/raster/set-up.ts'
import type { BoundShader } from '../../kernels/shader/expand.ts'
import { shapeOfType } from '../../kernels/shader/layout.ts'
import { buildBlockKernel, buildQueueKernel, buildTileKernel } from '../../kernels/stages/fragment.ts'
import { buildVertexKernel, type VertexState } from '../../kernels/stages/vertex.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import type { ContextState } from '../core/context.ts'
import { kernelFor, type Kernel } from '../core/kernel-cache.ts'
import { isSameState } from '../core/same-state.ts'
import type { TileKernels } from '../raster/bin.ts'
import type { KernelPair } from '../raster/pass.ts'
import type { PlaneFormats } from '../raster/target.ts'
import type { PipelineInternal } from './pipeline.ts'

/** All that a draw's kernels depend on besides its pipeline. */
export interface DrawState
  extends Omit<VertexState, 'shader' | 'varyings'>, Pick<PixelState, 'ragged' | 'counts'> {
  vertex: BoundShader
  fragment: BoundShader | undefined
  /** Those of the target, if there is one. */
  planes: PlaneFormats | undefined
}

export interface DrawKernels {
  state: DrawState
  vertex: Kernel
  tiles: TileKernels | undefined
}

interface Recent {
  lastKernelId: number
  cached: number
  byPipeline: WeakMap<PipelineInternal, DrawKernels[]>
}

const recentByContext = /* @__PURE__ */ new WeakMap<ContextState, Recent>()

/** What draws have chosen since a kernel last entered or left the cache. */
function recentKernels(context: ContextState, pipeline: PipelineInternal): DrawKernels[] {
  const { lastKernelId, kernels } = context
  let recent = recentByContext.get(context)
  if (recent?.lastKernelId !== lastKernelId || recent.cached !== kernels.length)
    recentByContext.set(
      context,
      (recent = { lastKernelId, cached: kernels.length, byPipeline: new WeakMap() }),
    )
  if (!recent.byPipeline.has(pipeline)) recent.byPipeline.set(pipeline, [])
  return recent.byPipeline.get(pipeline)!
}

/** Most draws are like an earlier one, which spares them from looking up each kernel. */
export function kernelsFor(context: ContextState, pipeline: PipelineInternal, state: DrawState): DrawKernels {
  const recent = recentKernels(context, pipeline)
  for (const kernels of recent) if (isSameState(kernels.state, state)) return kernels

  const { geometry, varyings, writesEarly } = pipeline.plan()
  const { vertex: shader, formats, listed, instanced } = state
  const vertex = kernelFor(context, {
    name: shader.layout.shader.name,
    build: buildVertexKernel,
    state: { shader, formats, varyings: storedPartOf(geometry?.inputs ?? varyings), listed, instanced },
  })
  // A word that is the same across an instance changes along neither axis of any triangle.
  const axes =
    geometry || pipeline.state.primitive === 'points'
      ? ''
      : vertex.findings.differs
          .map((differs, word) => (differs || word < RECIPROCAL_W || writesEarly ? 3 : 0))
          .join('')
  const hasUnitW = !geometry && vertex.findings.hasUnitW
  const tiles = state.planes && tileKernels(context, pipeline, state, axes, hasUnitW)
  const kernels = { state, vertex, tiles }
  recent.push(kernels)
  return kernels
}

function tileKernels(
  context: ContextState,
  pipeline: PipelineInternal,
  draw: DrawState,
  axes: string,
  hasUnitW: boolean,
): TileKernels {
  const pixels = pixelStateOf(pipeline, draw)
  // Perspective would only multiply by 1.
  if (hasUnitW) pixels.varyings.linear = 0
  const { shades, state, samples, counts } = pixels
  const { varyings, writesMemory } = pipeline.plan()
  const shader = draw.fragment!
  const [size] = PRIMITIVE_MODES[pipeline.state.primitive]
  const primitives = { size, pointSize: varyings.pointSize, pointCoord: varyings.pointCoord }

  const scanKernel = (build: typeof buildScanKernel): number =>
    kernelFor(context, { name: 'scan', isSerial: true, build, state: { ...primitives, ...pixels } }).id
  const shaderKernel = (build: typeof buildBlockKernel, known: string): number =>
    kernelFor(context, {
      name: shades ? shader.layout.shader.name : 'scan',
      build,
      state: { shader, axes: known, words: varyings.words, ...primitives, ...pixels },
    }).id

  let scanned: KernelPair | undefined
  let inBlocks: KernelPair | undefined
  const wholeByAxes = new Map<string, KernelPair>()
  function whole(vertices: number[]): KernelPair {
    const own = size < 3 ? '' : axesOf(context.heap.ints, varyings, vertices)
    if (!wholeByAxes.has(own))
      wholeByAxes.set(own, {
        first: scanKernel(buildSetUpKernel),
        second: shaderKernel(buildTileKernel, own),
      })
    return wholeByAxes.get(own)!
  }

  const allowsBlocks = !counts && !writesMemory && !pixels.perSample
  const isPlain = allowsBlocks && shades && !state.depthTest && !state.stencil && samples === 1
  return {
    isOpaque: isOpaque(pipeline, pixels),
    bin: kernelFor(context, { name: 'bin', isSerial: true, build: buildBinKernel, state: primitives }),
    partial: (isBroad) =>
      isBroad && allowsBlocks
        ? (inBlocks ??= { first: scanKernel(buildSetUpKernel), second: shaderKernel(buildBlockKernel, axes) })
        : (scanned ??= {
            first: scanKernel(buildScanKernel),
            second: shades ? shaderKernel(buildQueueKernel, axes) : 0,
          }),
    whole: isPlain ? whole : undefined,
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
    'sampleMask' in state ||
    'gl_SampleMask' in builtins
  return (
    !mayReject &&
    !state.blend &&
    state.colorMask.every(Boolean) &&
    formats.every((format, location) => !format || isWritten(location))
  )
}

function pixelStateOf(pipeline: PipelineInternal, { planes, ragged, counts }: DrawState): PixelState {
  const { formats, depthFormat, hasStencil, samples } = planes!
  const { varyings, discards, writesMemory } = pipeline.plan()
  const shader = pipeline.fragment?.shader
  const { builtins = {}, inputs = [], outputs = [], earlyFragmentTests } = shader?.reflection ?? {}
  const state: State = {
    ...pipeline.state,
    // The binner has dealt with these, so they must not make another kernel.
    primitive: 'triangles',
    cull: 'none',
    frontFace: 'ccw',
    depthTest: depthFormat && pipeline.state.depthTest,
    stencil: hasStencil ? pipeline.state.stencil : undefined,
    polygonOffset: pipeline.state.primitive.startsWith('triangle') && pipeline.state.polygonOffset,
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

  const isMultisampled = samples > 1
  const writesDepth = 'gl_FragDepth' in builtins && !earlyFragmentTests
  const changesCoverage =
    discards ||
    (isMultisampled &&
      !!shader &&
      (state.alphaToCoverage || 'sampleMask' in state || 'gl_SampleMask' in builtins))
  const early = !!earlyFragmentTests || !(changesCoverage || writesDepth || writesMemory)
  const writesColor = formats.some(Boolean) && state.colorMask.includes(true) && outputs.length > 0
  return {
    state,
    varyings: { linear: varyings.linear, flat: varyings.flat, end: varyings.end },
    formats,
    depthFormat,
    samples,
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
