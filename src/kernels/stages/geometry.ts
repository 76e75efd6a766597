// The kernel that runs a geometry shader, one invocation to a lane. Each has room of its own for all that it may emit.
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { forEachQuad, type KernelBuilder } from '../builder.ts'
import { depthRangeOf, DRAW } from '../draw/record.ts'
import type { StoredVertex } from '../draw/varyings.ts'
import { orNowhere } from '../shader/atomics.ts'
import { expandShader, slotTable, type BoundShader } from '../shader/expand.ts'
import { transpose } from '../texture/quads.ts'
import type { GeometryInputs } from './geometry-inputs.ts'
import { vertexWords } from './vertex.ts'

/** A vertex's tag holds how many came before it in its strip, and above that its layer. */
export const LAYER_SHIFT = 8
const NO_LAYER = 2 ** 20

export interface GeometryState {
  shader: BoundShader
  inputs: GeometryInputs
  varyings: StoredVertex
}

/**
 * Its arguments: the draw's record; the first and the end of the invocations; and the addresses of the primitives,
 * the tags and the emitted vertices. A primitive is its number and the address of each vertex.
 * An invocation's tags are the count of its vertices, and then one for each.
 */
export function buildGeometryKernel(
  b: KernelBuilder,
  { shader, inputs: { size, words }, varyings }: GeometryState,
): void {
  const { reflection } = shader.layout.shader
  const { maxVertices, invocations } = reflection.geometry!
  const [record, start, end, primitives, allTags, allVertices] = [0, 1, 2, 3, 4, 5].map((i) => b.argument(i))
  const nowhere = b.iadd(b.scratch, b.reserve(varyings.stride))

  forEachQuad(b, start, end, 4, (first) => {
    const wanted = b.iadd(first, b.laneIndex)
    b.if(b.ilt(wanted, end), () => {
      const own = b.imin(wanted, b.isub(end, 1))
      const number = invocations > 1 ? b.udiv(own, invocations) : own
      const primitive = b.iadd(primitives, b.imul(number, (size + 1) * 4))
      const tags = b.iadd(allTags, b.imul(own, (maxVertices + 1) * 4))
      const vertices = b.iadd(allVertices, b.imul(own, maxVertices * varyings.stride))
      const [count, inStrip] = [b.variable(0), b.variable(0)]

      function emitVertex(outputs: Inst[], active: Inst): Inst {
        const [at, before] = [b.get(count), b.get(inStrip)]
        const hasRoom = b.ilt(at, maxVertices)
        const stores = b.and(active, hasRoom)
        const address = b.select(stores, b.iadd(vertices, b.imul(at, varyings.stride)), nowhere)
        const all = vertexWords(b, record, reflection, outputs, varyings)
        for (let word = 0; word < all.length; word += 4) {
          transpose(b, all.slice(word, word + 4)).forEach((group, lane) =>
            b.emit(Op.StoreQuad, word * 4, group, b.extract(lane, address)),
          )
        }
        const layer = b.umin(outputs[reflection.builtins.gl_Layer] ?? 0, NO_LAYER)
        const tag = b.or(before, b.shl(layer, LAYER_SHIFT))
        b.emit(Op.Store, 4, tag, orNowhere(b, b.iadd(tags, b.shl(at, 2)), stores))
        b.set(inStrip, b.iadd(before, 1))
        return b.emit(Op.Set, 0, count, b.isub(at, hasRoom))
      }

      const { input } = slotTable(b, reflection, {
        gl_PrimitiveIDIn: [b.load(primitive)],
        gl_InvocationID: [b.isub(own, b.imul(number, invocations))],
        gl_DepthRange: depthRangeOf(b, record),
      })
      expandShader(b, {
        ...shader,
        record: (builder) => builder.load(builder.argument(0), DRAW.geometry),
        input(slot) {
          const place = words[slot]
          return place ? b.load(b.load(primitive, place.vertex * 4 + 4), place.word * 4) : input(slot)
        },
        expand(_, op, _args, _imm, { outputs, active }) {
          if (op === Op.Emit) return emitVertex(outputs, active())
          return op === Op.EndPrimitive ? b.emit(Op.Set, 0, inStrip, 0) : undefined
        },
      })
      b.emit(Op.Store, 0, b.get(count), orNowhere(b, tags, b.add(Op.Active)))
    })
  })
}
