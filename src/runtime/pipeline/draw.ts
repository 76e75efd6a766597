// Records a draw: checks it, writes its data, and queues the tasks that shade its vertices and bin its primitives.
import { useContext, type Context } from '../context.ts'
import { checkInteger, checkNumbers, checkOptions } from '../errors.ts'
import { roundUp } from '../heap.ts'
import { kernelFor, type Kernel } from '../kernels.ts'
import { counterOf, type Query } from '../query.ts'
import { ARGUMENTS, enqueue, writeCall, type Job } from '../queue.ts'
import { PRIMITIVE_MODES, type Assembly } from '../raster/assemble.ts'
import { Binner } from '../raster/bin.ts'
import { makeRoom, passFor } from '../raster/pass.ts'
import { binNumbered, binPrimitives } from '../raster/primitives.ts'
import { boundsOf, SUBPIXELS, type Rectangle } from '../raster/window.ts'
import { bindUniforms, type Bindings } from '../shader/uniforms.ts'
import { checkTarget, type Target } from '../target.ts'
import { bindAttributes, type Attributes } from './attributes.ts'
import { prepareCapture, type Capture } from './capture.ts'
import { assemblyOf, type Range } from './indices.ts'
import { remember, tileKernels } from './kernels.ts'
import type { Pipeline } from './pipeline.ts'
import { ATTRIBUTE_BYTES, DRAW } from './record.ts'
import type { State } from './state.ts'
import { buildVertexKernel } from './vertex.ts'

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
/** Instances are shaded together up to this many vertices, and a thread takes this many at a time. */
const BATCH_VERTICES = 2 ** 16
const CALL_VERTICES = 2048
/** With a pool, a task bins this many corners: a whole number of any primitive. */
const SLICE_CORNERS = 6 * 2048

/** With a `null` target nothing is rasterized, which is for capturing. */
export function draw<Uniforms>(
  target: Target | null,
  pipeline: Pipeline<Uniforms>,
  options: DrawOptions<NoInfer<Uniforms>>,
): void {
  if (target !== null) checkTarget(target)
  if (!pipeline?.internal?.plan) throw new TypeError('Expected a pipeline from `createPipeline`.')
  checkOptions('draw', options, DRAW_OPTIONS)
  const context = useContext(target?.context ?? options.context)
  const { vertex, fragment, layouts, mode, state } = pipeline.internal
  const { varyings, geometry, vertexKey, writesEarly, writesMemory } = pipeline.internal.plan()
  const shaded = geometry?.inputs ?? varyings
  if (options.emitted && !geometry) throw new TypeError('`emitted` needs a geometry shader.')
  const instances = checkInteger('instances', options.instances ?? 1, 0, 2 ** 30)
  const assembly = assemblyOf(context, mode, options, writesEarly)
  const { corners, count } = assembly

  makeRoom(context)
  const { width = 1, height = 1 } = target ?? {}
  const viewport = options.viewport ?? [0, 0, width, height]
  const bounds = boundsOf(width, height, options.viewport, options.scissor)
  const bindings = bindUniforms(context, layouts, options, [viewport[2], viewport[3]])
  const lastBindings = fragment && bindings.at(-1)
  if (target) checkFeedback(target, bindings)
  const record = context.records.take(
    DRAW.attributes + vertex.shader.reflection.inputs.length * ATTRIBUTE_BYTES,
  )
  const formats = bindAttributes(
    context,
    vertex,
    options.attributes ?? {},
    record,
    instances ? [assembly.limit, instances] : [0, 0],
  )
  const capture =
    options.capture &&
    prepareCapture(context, options.capture, varyings, geometry ? 0 : corners.length * instances)
  writeRecord(context, record, state, options, viewport, target)
  const counts = !!options.query
  // An odd side at the target's edge only lets quads into its padding, which is harmless unless they have effects.
  const isOdd = (side: number, end: number): boolean => side % 2 > 0 && (side < end || counts || writesMemory)
  const ragged =
    state.primitive === 'points' ||
    (bounds[0] | bounds[1]) % 2 > 0 ||
    isOdd(bounds[2], width) ||
    isOdd(bounds[3], height)
  const kernels =
    target &&
    remember(context, state, `${target.internal.key} ${+ragged + 2 * +counts} ${lastBindings?.key}`, () =>
      tileKernels(context, pipeline.internal, target, lastBindings, ragged, counts),
    )
  if (!count || !instances) return

  const vertexState = {
    bindings: bindings[0],
    formats,
    varyings: shaded,
    listed: !!assembly.listed,
    instanced: instances > 1,
  }
  let key = `${bindings[0].key} ${+vertexState.listed + 2 * +vertexState.instanced}`
  for (const format of formats) key += ` ${format?.code ?? 0}`
  const kernel = remember(context, shaded, key, () =>
    kernelFor(context, `vertex ${vertexKey} ${key}`, {
      name: vertex.shader.name,
      build: (b) => buildVertexKernel(b, vertexState),
    }),
  )

  // Tiles that wait must not see what this draw writes.
  if (!target || capture || writesEarly || writesMemory) context.pass?.end()
  const pass = target && passFor(target)
  const { ints } = context.heap
  ints[(record + DRAW.vertex) >> 2] = bindings[0].record
  ints[(record + DRAW.fragment) >> 2] = lastBindings?.record ?? 0
  ints[(record + DRAW.planes) >> 2] = pass?.planes ?? 0

  const front = state.frontFace === 'ccw' ? 1 : -1
  const culls = (sign: number): boolean => state.cull.includes(sign === front ? 'front' : 'back')
  const binner =
    pass &&
    new Binner(pass, {
      record,
      varyings,
      bounds,
      front,
      cullsPositive: culls(1),
      cullsNegative: culls(-1),
      kernels: kernels!,
    })
  const places = roundUp(count, 4)
  const together = Math.max(Math.floor(BATCH_VERTICES / places), 1)
  const instanceBytes = places * shaded.stride
  // A geometry shader may read its vertices over several flushes.
  const kept = geometry ? context.records.take(Math.min(together, instances) * instanceBytes) : 0
  const runGeometry = geometry?.prepare({
    context,
    bindings: bindings[1],
    record,
    vertices: kept,
    instanceBytes,
    corners,
    varyings,
    binner,
    capture,
    counter: options.emitted && counterOf(options.emitted).internal.addressIn(context),
  })
  const slice = context.deferred && !varyings.primitiveId ? SLICE_CORNERS : Infinity
  for (let first = 0; first < instances; first += together) {
    const batch = Math.min(together, instances - first)
    let vertices: number
    enqueue(context, () => {
      vertices = kept || context.work.take(batch * instanceBytes)
      return vertexCalls(context, kernel, assembly, record, vertices, first, batch)
    })
    if (runGeometry) {
      runGeometry(batch)
      continue
    }
    const total = batch * corners.length
    for (let start = 0; start < total; start += slice) {
      const bin = (): void => {
        for (let at = start, end = Math.min(start + slice, total); at < end;) {
          const from = at % corners.length
          const address = vertices + ((at - from) / corners.length) * instanceBytes
          const part = from || end - at < corners.length ? corners.subarray(from, from + end - at) : corners
          capture?.(part, address)
          if (binner)
            (varyings.primitiveId ? binNumbered : binPrimitives)(
              binner,
              PRIMITIVE_MODES[mode][0],
              part,
              address,
            )
          at += part.length
        }
      }
      if (pass) pass.enqueueBinning(bin)
      else enqueue(context, bin)
    }
    if (!pass) enqueue(context, () => context.work.reset())
    pass?.flush(true)
  }
  if (writesMemory) context.pass?.end()
}

function vertexCalls(
  { work, heap }: Context,
  kernel: Kernel,
  { count, first, listed }: Assembly,
  record: number,
  vertices: number,
  firstInstance: number,
  instances: number,
): Job {
  const places = roundUp(count, 4)
  const source = listed ? work.take(listed.byteLength) : first
  if (listed) heap.ints.set(listed, source >> 2)
  const calls: number[] & Job = []
  calls.overtakes = true
  for (let start = 0; start < places * instances; start += CALL_VERTICES) {
    const args = [
      record,
      start,
      Math.min(start + CALL_VERTICES, places * instances),
      vertices,
      source,
      count,
      places,
      firstInstance,
    ]
    const call = work.take(ARGUMENTS + args.length * 4)
    calls.push(writeCall(heap.ints, call, args, kernel))
  }
  return calls
}

function checkFeedback(target: Target, bindings: Bindings[]): void {
  for (const { textures, layout } of bindings) {
    textures.forEach((texture, slot) => {
      if (
        !target.internal.all.some((attached) => attached.texture === texture && texture.shows(attached.level))
      )
        return
      throw new Error(
        `\`${layout.slots[slot].name}\` of ${layout.shader.name} samples a texture that the draw is drawing into.`,
      )
    })
  }
}

function writeRecord(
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
