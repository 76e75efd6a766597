// The kernel that shades vertices, four to a quad, and stores each as `Varyings` describes.
import { PER_LANE, type Inst } from '../../ir/ir.ts'
import { nearestInt } from '../../ir/math.ts'
import type { Reflection } from '../../ir/module.ts'
import * as Op from '../../ir/opcodes.ts'
import { forEachQuad, type KernelBuilder } from '../builder.ts'
import { ATTRIBUTE_BYTES, depthRangeOf, DRAW } from '../draw/record.ts'
import type { StoredVertex } from '../draw/varyings.ts'
import { GUARD_CENTRE, GUARD_REACH } from '../draw/window.ts'
import { RECIPROCAL_W } from '../raster/planes.ts'
import { expandShader, slotTable, type BoundShader } from '../shader/expand.ts'
import { transpose } from '../texture/quads.ts'
import { fetchAttribute, type AttributeFormat } from './attributes.ts'

export interface VertexState {
  shader: BoundShader
  formats: (AttributeFormat | undefined)[]
  varyings: StoredVertex
  /** Whether vertex numbers come from a list in memory. Otherwise they run on from the first. */
  listed: boolean
  instanced: boolean
}

export interface VertexFindings {
  /** For each word of a vertex, whether it may differ within an instance. */
  differs: boolean[]
  hasUnitW: boolean
}

/**
 * Its arguments: the draw's record; the first and the end of the places to fill; the address of place 0;
 * the first vertex number or the list's address; the vertices and the places to an instance; the first instance.
 * An instance has a multiple of four places. The function that this gives is for when the kernel is made, and so its
 * shapes are known.
 */
export function buildVertexKernel(
  b: KernelBuilder,
  { shader, formats, varyings, listed, instanced }: VertexState,
): () => VertexFindings {
  const { reflection } = shader.layout.shader
  const [record, start, end, output, first, count, places, firstInstance] = [0, 1, 2, 3, 4, 5, 6, 7].map(
    (i) => b.argument(i),
  )

  let words: Inst[] = []
  forEachQuad(b, start, end, 4, (place) => {
    const round = instanced ? b.udiv(place, places) : b.int(0)
    const index = b.iadd(b.isub(place, b.imul(round, places)), b.laneIndex)
    // Lanes past the end shade the last vertex again, so they read nothing that they should not.
    const kept = b.imin(index, b.isub(count, 1))
    const vertex = listed ? b.load(b.iadd(first, b.shl(kept, 2))) : b.iadd(first, kept)
    const instance = b.iadd(round, firstInstance)

    const { give, input } = slotTable(b, reflection, {
      gl_VertexID: [vertex],
      gl_InstanceID: [instance],
      gl_DepthRange: depthRangeOf(b, record),
    })
    const { outputs } = expandShader(b, {
      ...shader,
      record: (builder) => builder.load(builder.argument(0), DRAW.vertex),
      live: b.ilt(index, count),
      input(slot) {
        const at = reflection.inputs.findLastIndex((port) => port.slot <= slot)
        const port = reflection.inputs[at]
        const entry = DRAW.attributes + at * ATTRIBUTE_BYTES
        if (port) give(port.slot, fetchAttribute(b, port, formats[at], record, entry, [vertex, instance]))
        return input(slot)
      },
    })

    const address = b.iadd(output, b.imul(place, varyings.stride))
    words = vertexWords(b, record, reflection, outputs, varyings)
    for (let word = 0; word < words.length; word += 4) {
      transpose(b, words.slice(word, word + 4)).forEach((group, lane) =>
        b.emit(Op.StoreQuad, lane * varyings.stride + word * 4, group, address),
      )
    }
    words[RECIPROCAL_W] = outputs[reflection.builtins.gl_Position + 3] ?? b.int(0)
  })
  // A quad's lanes are four vertices of one instance.
  return () => ({
    differs: words.map(({ shape }) => !!(shape & PER_LANE)),
    hasUnitW: words[RECIPROCAL_W] === b.float(1),
  })
}

/** The words of a vertex, from a shader's outputs. `draw/window.ts` describes the two forms of its position. */
export function vertexWords(
  b: KernelBuilder,
  record: Inst,
  { builtins }: Reflection,
  outputs: Inst[],
  { sources, stride, clipDistances = [] }: StoredVertex,
): Inst[] {
  const output = (slot: number | undefined): Inst => outputs[slot!] ?? b.int(0)
  const clip = [0, 1, 2, 3].map((i) => output(builtins.gl_Position + i))
  const reciprocal = b.fdiv(1, clip[3])
  const scaled = (axis: number, ndc: Inst): Inst =>
    b.fadd(b.fmul(ndc, b.load(record, DRAW.scale + axis * 4)), b.load(record, DRAW.offset + axis * 4))
  const [x, y] = [0, 1].map((axis) => b.fsub(scaled(axis, b.fmul(clip[axis], reciprocal)), GUARD_CENTRE))
  const inBand = (value: Inst): Inst => b.flt(b.fabs(value), GUARD_REACH)
  const inView = b.and(
    b.and(inBand(x), inBand(y)),
    b.and(b.fle(b.fabs(clip[2]), clip[3]), b.flt(0, reciprocal)),
  )
  const inside = clipDistances.reduce(
    (mask, word) => b.and(mask, b.fle(0, output(sources[word - 4]))),
    inView,
  )
  const snap = (value: Inst): Inst => b.iadd(nearestInt(b, value), GUARD_CENTRE)
  const inWindow = [b.shl(snap(x), 1), snap(y), scaled(2, b.fmul(clip[2], reciprocal)), reciprocal]
  const position = inWindow.map((word, i) => b.select(inside, word, i ? clip[i] : b.or(clip[0], 1)))
  return [...position, ...Array.from({ length: stride / 4 - 4 }, (_, i) => output(sources[i]))]
}
