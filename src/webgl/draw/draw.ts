// Checks a draw against all the state that it uses, and hands it to the runtime.
import { ATTRIBUTE_BYTES, DRAW } from '../../kernels/draw/record.ts'
import type { Primitive } from '../../kernels/draw/state.ts'
import { counterOf } from '../../runtime/buffer/query.ts'
import { makeRoom } from '../../runtime/core/work.ts'
import { writeRecord } from '../../runtime/pipeline/draw-record.ts'
import { queueDraw } from '../../runtime/pipeline/draw.ts'
import type { Assembly } from '../../runtime/raster/assemble.ts'
import type { Rectangle } from '../../runtime/raster/bounds.ts'
import type { Bindings } from '../../runtime/shader/uniforms.ts'
import type { View } from '../../runtime/texture/view.ts'
import { GL } from '../constants.ts'
import { invalidOperation } from '../errors.ts'
import type { Executable } from '../link/executable.ts'
import { bytesInRange } from '../objects/buffer.ts'
import type { Planes } from '../objects/planes.ts'
import type { State } from '../state.ts'
import { bindCapture } from './capture.ts'
import { viewsFor } from './textures.ts'
import { bindArrays, checkArrays } from './vertices.ts'

/** What is known of a draw before its vertices are. */
export interface CheckedDraw {
  executable: Executable
  primitive: Primitive
  views: (View | null)[]
  planes: Planes
}

export const planesToDraw = (gl: State): Planes =>
  gl.drawFramebuffer?.planes() ?? gl.drawingBuffer.planesToDraw()
export const planesToRead = (gl: State): Planes =>
  gl.readFramebuffer?.planes() ?? gl.drawingBuffer.planesToRead()

export function checkDraw(gl: State, mode: number): CheckedDraw {
  const executable = gl.program?.executable ?? invalidOperation('no linked program is in use')
  gl.drawFramebuffer?.planes()
  checkArrays(gl, executable)
  checkBlocks(gl, executable)
  // Finding the views may move images, so the planes are found after that.
  const views = viewsFor(gl, executable.uniforms.slots)
  const planes = planesToDraw(gl)
  checkOutputs(gl, executable, planes)
  const primitive = mode === GL.POINTS ? 'points' : mode < GL.TRIANGLES ? 'lines' : 'triangles'
  gl.fixed.resolve(primitive, planes)
  return { executable, primitive, views, planes }
}

function checkBlocks(gl: State, { uniforms }: Executable): void {
  for (const { block, binding } of uniforms.blocks) {
    const range = gl.uniformBuffers[binding]
    if (!range || bytesInRange(range) < block.byteLength)
      invalidOperation(`the block \`${block.name}\` needs a buffer of ${block.byteLength} bytes`)
    if (gl.feedback.uses(range.buffer))
      invalidOperation(`the buffer of \`${block.name}\` is bound for transform feedback`)
  }
}

function checkOutputs(gl: State, { outputScalars }: Executable, { colors }: Planes): void {
  const { fixed } = gl
  if (
    !gl.hasPromoted('WEBGL_draw_buffers') ||
    !fixed.colorMask.includes(true) ||
    fixed.isEnabled(GL.RASTERIZER_DISCARD)
  )
    return
  for (let i = 0; i < colors.length; i++) {
    if (colors[i] && colors[i]!.format.scalar !== outputScalars[i])
      invalidOperation(`the fragment shader has no output that suits draw buffer ${i}`)
  }
}

export function draw(
  gl: State,
  { executable, primitive, views, planes }: CheckedDraw,
  assembly: Assembly,
  instances: number,
): void {
  const { runtime, fixed } = gl
  const bounds = boundsOf(gl, planes)
  const isSeen = bounds[0] < bounds[2] && bounds[1] < bounds[3] && !fixed.isEnabled(GL.RASTERIZER_DISCARD)
  const target = (isSeen && planes.target) || null
  const { isCapturing } = gl.feedback
  if (!assembly.count || !(target || isCapturing)) return
  const { state, values } = fixed.resolve(primitive, planes)
  const pipeline = executable.pipelineFor(state, isCapturing)

  makeRoom(runtime)
  const bindings = [bindStage(gl, executable, 0), bindStage(gl, executable, 1)]
  executable.uniforms.slots.forEach(({ stage, slot }, i) => views[i]?.bind(bindings[stage], slot))
  const record = runtime.records.take(DRAW.attributes + executable.inputs.length * ATTRIBUTE_BYTES)
  const formats = bindArrays(gl, executable, record)
  const query = (gl.queries.get(GL.ANY_SAMPLES_PASSED) ?? gl.queries.get(GL.ANY_SAMPLES_PASSED_CONSERVATIVE))
    ?.counter
  if (query) bindings[0].writes.push(counterOf(query).internal)
  writeRecord(
    runtime,
    record,
    values,
    { depthRange: gl.depthRange, query },
    gl.viewport as unknown as Rectangle,
    target,
  )
  const capture = isCapturing
    ? bindCapture(gl, executable, bindings[0], pipeline.plan().varyings, assembly.corners.length * instances)
    : undefined
  queueDraw(target, pipeline, {
    bindings,
    record,
    formats,
    assembly,
    instances,
    bounds,
    capture,
    counts: !!query,
    emitted: undefined,
  })
  gl.drawable.watchPass()
}

function boundsOf(gl: State, { width, height }: Planes): number[] {
  const bounds = gl.scissorBounds(width, height)
  for (let axis = 0; axis < 2; axis++) {
    bounds[axis] = Math.max(bounds[axis], gl.viewport[axis])
    bounds[axis + 2] = Math.min(bounds[axis + 2], gl.viewport[axis] + gl.viewport[axis + 2])
  }
  return bounds
}

/** Copies a stage's uniforms and blocks into the records, so that the program and its buffers are free to change. */
function bindStage(gl: State, { layouts, uniforms }: Executable, stage: number): Bindings {
  const context = gl.runtime
  const { heap, records } = context
  const layout = layouts[stage]
  const record = records.take(layout.bytes)
  heap.ints.set(uniforms.records[stage], record >> 2)
  for (const { binding, indices } of uniforms.blocks) {
    const block = layout.shader.reflection.blocks[indices[stage]]
    if (!block?.used) continue
    const { buffer, offset } = gl.uniformBuffers[binding]!
    const copy = records.take(block.byteLength)
    heap.bytes.copyWithin(copy, buffer.address + offset, buffer.address + offset + block.byteLength)
    heap.ints[(record + layout.blocks + indices[stage] * 8) >> 2] = copy
  }
  return {
    context,
    layout,
    record,
    textures: [],
    shader: { layout, samplers: [] },
    whole: [],
    reads: [],
    writes: [],
  }
}
