// The kernel that runs a function on each element of some arrays.
import type { Inst } from '../../ir/ir.ts'
import { canonical } from '../../ir/math.ts'
import * as Op from '../../ir/opcodes.ts'
import { forEachQuad, type KernelBuilder } from '../builder.ts'
import { expandShader, type BoundShader } from '../shader/expand.ts'

/** A scalar, a vector or a matrix among a function's arguments and results. */
export interface Leaf {
  /** Its count of scalars. */
  width: number
  /** The first letter of `float`, `int`, `uint` or `bool`. */
  base: string
}

export interface FunctionState {
  shader: BoundShader
  inputs: Leaf[]
  outputs: Leaf[]
  /** By input, whether each element has a value of its own. */
  varies: boolean[]
}

/**
 * Its arguments: the shader's record, the count of elements, and an address for each leaf, inputs first.
 * An input that `varies` and every output is an array, with room for whole batches. Booleans are 0 or not.
 */
export function buildFunctionKernel(
  b: KernelBuilder,
  { shader, inputs, outputs, varies }: FunctionState,
): void {
  const count = b.argument(1)
  forEachQuad(b, 0, count, 4, (first) => {
    const addressOf = (leaf: number, width: number): Inst =>
      b.iadd(b.argument(leaf + 2), b.imul(first, width * 4))

    const slots = inputs.flatMap(({ width, base }, leaf) => {
      const words = Array.from({ length: width }, (_, i) =>
        varies[leaf]
          ? b.emit(Op.LoadQuad, i * 16, addressOf(leaf, width))
          : b.load(b.argument(leaf + 2), i * 4),
      )
      const scalars = varies[leaf] ? regroup(b, words, (i, lane) => lane * width + i) : words
      return base === 'b' ? scalars.map((scalar) => b.ult(0, scalar)) : scalars
    })
    const { outputs: results } = expandShader(b, {
      ...shader,
      record: (builder) => builder.argument(0),
      live: b.ilt(b.iadd(first, b.laneIndex), count),
      input: (slot) => slots[slot],
    })

    let slot = 0
    outputs.forEach(({ width, base }, leaf) => {
      const scalars = Array.from({ length: width }, () => {
        const value = results[slot++] ?? b.int(0)
        return base === 'f' ? canonical(b, value) : b.and(value, base === 'b' ? 1 : -1)
      })
      const word = (i: number, lane: number): number =>
        ((i * 4 + lane) % width) * 4 + Math.floor((i * 4 + lane) / width)
      regroup(b, scalars, word).forEach((vector, i) =>
        b.emit(Op.StoreQuad, i * 16, vector, addressOf(inputs.length + leaf, width)),
      )
    })
  })
}

/** Gives as many vectors again. `source` says which word a lane of one takes, counting through all that are given. */
function regroup(
  b: KernelBuilder,
  vectors: Inst[],
  source: (vector: number, lane: number) => number,
): Inst[] {
  if (vectors.length === 1) return vectors
  return vectors.map((_, i) => {
    const [w, x, y, z] = [0, 1, 2, 3].map((lane) => source(i, lane))
    if (vectors.length === 2) return b.shuffle((w << 12) | (x << 8) | (y << 4) | z, vectors[0], vectors[1])
    const pair = (low: number, high: number): Inst =>
      b.shuffle((low & 3) * 0x1100 + (high & 3) * 0x11 + 0x44, vectors[low >> 2], vectors[high >> 2])
    return b.shuffle(0x0246, pair(w, x), pair(y, z))
  })
}
