// Queues a draw that has a geometry shader between its vertex shader and its binner.
import { DRAW } from '../../kernels/draw/record.ts'
import { storedPartOf } from '../../kernels/draw/varyings.ts'
import { buildGeometryKernel, LAYER_SHIFT } from '../../kernels/stages/geometry.ts'
import type { GeometryInputs } from '../../kernels/stages/geometry-inputs.ts'
import { counterOf } from '../buffer/query.ts'
import { createCall } from '../core/calls.ts'
import { kernelFor } from '../core/kernel-cache.ts'
import type { Job } from '../core/work.ts'
import { sizeOfBatch, vertexCalls, type RecordedDraw } from '../pipeline/batches.ts'
import { addPrimitives } from '../raster/primitives.ts'
import type { Bindings } from '../shader/uniforms.ts'
import { LayerBins } from './layers.ts'

/** Primitives are shaded together until the room for what they may emit comes to this. */
const BATCH_BYTES = 2 ** 20
const CALL_INVOCATIONS = 512

export function queueGeometry(inputs: GeometryInputs, draw: RecordedDraw, bindings: Bindings): void {
  const { work, varyings, record, instances, binner, capture } = draw
  const { context, arena } = work
  const { corners } = draw.assembly
  const counter = draw.emitted && counterOf(draw.emitted).internal.addressIn(context)
  const { heap } = context
  const { shader } = bindings.layout
  const { maxVertices, invocations, output } = shader.reflection.geometry!
  const kernel = kernelFor(context, {
    name: shader.name,
    build: buildGeometryKernel,
    state: { shader: bindings.shader, inputs, varyings: storedPartOf(varyings) },
  })
  heap.ints[(record + DRAW.geometry) >> 2] = bindings.record

  const isLayered = binner?.pass.target.internal.layers && 'gl_Layer' in shader.reflection.builtins
  const layers = isLayered ? new LayerBins(binner) : undefined
  const size = { points: 1, line_strip: 2, triangle_strip: 3 }[output]
  const perInstance = corners.length / inputs.size
  const together = Math.ceil(BATCH_BYTES / (invocations * (maxVertices + 1) * varyings.stride))
  const batch = sizeOfBatch(draw)
  const instanceBytes = batch.places * inputs.stride
  // These are read over several flushes, each of which empties the arena.
  const shaded = context.records.take(batch.together * instanceBytes)
  let tags: number
  let emitted: number

  function shade(first: number, count: number): Job {
    const total = count * invocations
    const primitives = arena.take(count * (inputs.size + 1) * 4)
    tags = arena.take(total * (maxVertices + 1) * 4)
    emitted = arena.take(total * maxVertices * varyings.stride)
    const { ints } = heap
    for (let i = first, at = primitives >> 2; i < first + count; i++) {
      const number = (ints[at++] = i % perInstance)
      const vertices = shaded + ((i - number) / perInstance) * instanceBytes
      for (let corner = 0; corner < inputs.size; corner++)
        ints[at++] = vertices + corners[number * inputs.size + corner] * inputs.stride
    }
    const calls = []
    for (let start = 0; start < total; start += CALL_INVOCATIONS) {
      const args = [record, start, Math.min(start + CALL_INVOCATIONS, total), primitives, tags, emitted]
      calls.push(createCall(work, kernel, args))
    }
    return calls
  }

  function bin(count: number): Job | void {
    const made = cutStrips(heap.ints, tags, count * invocations, maxVertices, size)
    if (counter) heap.ints[counter >> 2] += made.length / size
    capture?.(made, emitted)
    if (!layers) {
      if (binner) addPrimitives(binner, made, emitted)
      return binner?.flush()
    }
    for (let at = 0; at < made.length; at += size) {
      const last = made[at + size - 1]
      const tag = heap.ints[(tags >> 2) + last + Math.floor(last / maxVertices) + 1]
      const own = layers.binnerOf(tag >> LAYER_SHIFT)
      if (own) addPrimitives(own, made.subarray(at, at + size), emitted)
    }
    return layers.takeTiles()
  }

  for (let instance = 0; instance < instances; instance += batch.together) {
    const length = Math.min(batch.together, instances - instance)
    work.add(() => vertexCalls(draw, shaded, instance, length))
    for (let first = 0; first < length * perInstance; first += together) {
      const count = Math.min(together, length * perInstance - first)
      work.add(() => shade(first, count))
      work.add(() => bin(count))
      if (binner && !layers) binner.pass.flushIfLarge()
      else work.add(() => arena.reset())
    }
  }
}

/** Gives the corners of the primitives that the invocations emitted, as places among their vertices. */
function cutStrips(
  ints: Int32Array,
  tags: number,
  invocations: number,
  room: number,
  size: number,
): Int32Array {
  const corners = new Int32Array(invocations * Math.max(room - size + 1, 0) * size)
  let filled = 0
  for (let i = 0, at = tags >> 2; i < invocations; i++, at += room + 1) {
    for (let vertex = size - 1; vertex < ints[at]; vertex++) {
      const before = ints[at + vertex + 1] % (1 << LAYER_SHIFT)
      if (before < size - 1) continue
      const place = i * room + vertex
      // Every other triangle is turned over, so that all wind the same way.
      const turn = size > 2 ? before & 1 : 0
      if (size > 2) corners[filled++] = place - 2 + turn
      if (size > 1) corners[filled++] = place - 1 - turn
      corners[filled++] = place
    }
  }
  return corners.subarray(0, filled)
}
