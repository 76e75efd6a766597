// Checks a draw, binds what it reads and writes, and adds its tasks to a pass.
import { ATTRIBUTE_BYTES, DRAW } from '../../kernels/draw/record.ts'
import { PRIMITIVE_MODES, type State } from '../../kernels/draw/state.ts'
import { counterOf, type Query } from '../buffer/query.ts'
import { reportOwnFailure } from '../core/contents.ts'
import { useContext, type Context } from '../core/context.ts'
import { checkInteger, checkOptions } from '../core/errors.ts'
import { makeRoom, recordWork, submit, type Work } from '../core/work.ts'
import { Binner } from '../raster/bin.ts'
import { boundsOf, type Rectangle } from '../raster/bounds.ts'
import { passFor, type Pass } from '../raster/pass.ts'
import { checkTarget, type Target, type TargetState } from '../raster/target.ts'
import { bindUniforms, useBindings, type Bindings } from '../shader/uniforms.ts'
import { bindAttributes, type Attributes } from './attributes.ts'
import { queueBatches, type RecordedDraw } from './batches.ts'
import { prepareCapture, type Capture } from './capture.ts'
import { writeRecord } from './draw-record.ts'
import { assemblyOf, type Range } from './indices.ts'
import { kernelsFor, type DrawState } from './kernels.ts'
import type { Pipeline, PipelineInternal, PipelineState } from './pipeline.ts'

export interface DrawOptions<Uniforms = Record<string, unknown>> extends Range {
  attributes?: Attributes
  /** Default 1. */
  instances?: number
  /** For every stage, blocks too. What is left out is zero. */
  uniforms?: Partial<Uniforms>
  /** Like `scissor`, counted from the bottom left. By default, the whole target. */
  viewport?: Rectangle
  scissor?: Rectangle
  depthRange?: [near: number, far: number]
  capture?: Capture
  query?: Query
  /** Counts the primitives that the geometry shader emits. */
  emitted?: Query
  loopBudget?: number
  /** For a draw without a target. */
  context?: Context
}

const DRAW_OPTIONS =
  'attributes indices first count instances uniforms viewport scissor depthRange capture query emitted loopBudget context'

/** With a `null` target nothing is rasterized, which is for capturing. */
export function draw<Uniforms>(
  destination: Target | null,
  pipeline: Pipeline<Uniforms>,
  options: DrawOptions<NoInfer<Uniforms>>,
): void {
  const target = destination === null ? null : checkTarget(destination)
  const linked = (pipeline as PipelineState)?.internal
  if (!linked?.plan) throw new TypeError('Expected a pipeline from `createPipeline`.')
  checkOptions('draw', options, DRAW_OPTIONS)
  const context = useContext(target?.context ?? options.context)
  const { inputs, layouts, mode } = linked
  const { varyings, geometry, writesEarly } = linked.plan()
  if (options.emitted && !geometry) throw new TypeError('`emitted` needs a geometry shader.')
  const instances = checkInteger('instances', options.instances ?? 1, 0, 2 ** 30)
  const assembly = assemblyOf(context, mode, options, writesEarly)
  const { corners } = assembly

  makeRoom(context)
  const { width = 1, height = 1 } = target ?? {}
  const viewport = options.viewport ?? [0, 0, width, height]
  const bounds = boundsOf(width, height, options.viewport, options.scissor)
  const bindings = bindUniforms(context, layouts, options, [viewport[2], viewport[3]])
  for (const stage of bindings) if (target && stage.textures.length) checkFeedback(target, stage)
  const record = context.records.take(DRAW.attributes + inputs.length * ATTRIBUTE_BYTES)
  const formats = bindAttributes(
    bindings[0],
    linked,
    options.attributes ?? {},
    record,
    instances ? [assembly.limit, instances] : [0, 0],
  )
  const capture =
    options.capture &&
    prepareCapture(bindings[0], options.capture, varyings, geometry ? 0 : corners.length * instances)
  for (const query of [options.query, options.emitted]) {
    if (!query) continue
    const counter = counterOf(query).internal
    counter.contents.resource.check(context)
    bindings[0].writes.push(counter)
  }
  writeRecord(context, record, linked.values, options, viewport, target)
  const { query, emitted } = options
  queueDraw(target, linked, {
    bindings,
    record,
    formats,
    assembly,
    instances,
    bounds,
    capture,
    counts: !!query,
    emitted,
  })
}

/** A draw that has been checked, with all that it reads written into the context's records. */
export interface BoundDraw extends Pick<
  RecordedDraw,
  'record' | 'assembly' | 'instances' | 'capture' | 'emitted'
> {
  /** By stage. */
  bindings: Bindings[]
  formats: DrawState['formats']
  /** The pixels that may be touched: left, bottom, right, top. */
  bounds: number[]
  /** Whether the record has a query's counter. */
  counts: boolean
}

/** The second half of `draw`, for a caller that binds by itself. It must have made room before it took records. */
export function queueDraw(target: TargetState | null, linked: PipelineInternal, bound: BoundDraw): void {
  const { bindings, record, formats, assembly, instances, bounds, capture, counts, emitted } = bound
  const { context } = bindings[0]
  const { fragment, state } = linked
  const { varyings, geometry, writesEarly, writesMemory } = linked.plan()
  const lastBindings = fragment && bindings.at(-1)
  const { vertex: vertexKernel, tiles: kernels } = kernelsFor(context, linked, {
    vertex: bindings[0].shader,
    formats,
    listed: !!assembly.listed,
    instanced: instances > 1,
    fragment: lastBindings?.shader,
    planes: target?.internal.planes,
    ragged: bounds.some((side) => side % 2),
    counts,
  })
  if (!assembly.count || !instances) return

  const { ints } = context.heap
  ints[(record + DRAW.vertex) >> 2] = bindings[0].record
  ints[(record + DRAW.fragment) >> 2] = lastBindings?.record ?? 0
  const addTasks = (work: Work, binner: Binner | null): void => {
    for (const stage of bindings) useBindings(work, stage)
    const recorded = { work, record, vertexKernel, assembly, instances, varyings, binner, capture, emitted }
    if (geometry) geometry.queue(recorded, bindings[1])
    else queueBatches(recorded, writesEarly)
  }
  if (!target) {
    const work = recordWork(context, (own) => addTasks(own, null))
    submit(work)
    return reportOwnFailure(work)
  }

  // Tiles that wait must not see what this draw writes, nor come after it: a layered draw runs its own tiles.
  if (capture || writesEarly || writesMemory || target.internal.layers) context.pass?.end()
  const pass = passFor(target)
  context.heap.ints[(record + DRAW.planes) >> 2] = pass.planes
  const front = state.frontFace === 'ccw' ? 1 : -1
  const [frontBit, backBit] = front > 0 ? [1, 2] : [2, 1]
  const culls = (state.cull.startsWith('front') ? frontBit : 0) | (state.cull.endsWith('back') ? backBit : 0)
  const size = PRIMITIVE_MODES[state.primitive][0]
  const binner = new Binner(pass, { record, varyings, size, bounds, front, culls, kernels: kernels! })
  usePlanes(pass, state, !!fragment)
  if (kernels!.isOpaque && !target.internal.layers)
    pass.work.add(() => void (binner.coverage = pass.coverageToTrack()))
  addTasks(pass.work, binner)
  pass.advance()
  if (writesMemory) {
    context.pass?.end()
    reportOwnFailure(pass.work)
  }
}

/** Notes which of the target's planes a draw depends on, and which it changes. */
function usePlanes(pass: Pass, state: State, hasFragmentShader: boolean): void {
  const { work, target } = pass
  const { depthTest, depthWrite, stencil, colorMask } = state
  pass.hasDraws = true
  for (const layer of target.internal.layers ?? [target]) {
    const { colors, depth } = layer.internal
    if (hasFragmentShader && colorMask.includes(true))
      for (const color of colors) color?.contents.changedBy(work)
    if (depthTest && depthTest !== 'always') depth?.contents.readBy(work)
    if (depthTest && depthWrite) depth?.contents.changedBy(work)
    if (!stencil) continue
    depth?.stencil?.readBy(work)
    depth?.stencil?.changedBy(work)
  }
}

function checkFeedback(target: TargetState, { textures, layout }: Bindings): void {
  textures.forEach((texture, slot) => {
    if (
      !target.internal.all.some(
        (attached) => attached.texture === texture && attached.texture.shows(attached.level),
      )
    )
      return
    throw new Error(
      `\`${layout.slots[slot].name}\` of ${layout.shader.name} samples a texture that the draw is drawing into.`,
    )
  })
}
