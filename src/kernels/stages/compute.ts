// The kernel that runs work groups. A large group takes several batches, and small ones share a batch.
import { SHARED, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { roundUp } from '../align.ts'
import type { KernelBuilder } from '../builder.ts'
import { expandShader, slotTable, type BoundShader } from '../shader/expand.ts'
import { accessMemory, isMutableAccess } from '../shader/storage.ts'
import { surveyOf } from '../shader/survey.ts'
import { splitAtBarriers } from './barriers.ts'

const MAX_SHARED_TOGETHER = 2 ** 20

/**
 * Its arguments: the shader's record; the counts of groups along x, y and z; the first and the end of the groups
 * along x; and the first and the end of the rows, which count along y and then z.
 */
export function buildComputeKernel(kernel: KernelBuilder, shader: BoundShader): void {
  const { reflection } = shader.layout.shader
  const { sharedBytes, hasBarriers } = surveyOf(shader.layout)
  const sides = reflection.workGroupSize!
  const size = sides[0] * sides[1] * sides[2]
  const { quads } = kernel.kernel
  const lanes = quads * 4
  /** How many groups, neighbours along x, run together, and how many quads they take. */
  const together = Math.max(Math.floor(Math.min(lanes / size, MAX_SHARED_TOGETHER / sharedBytes)), 1)
  const groupQuads = roundUp(size, lanes) / 4
  const shared = kernel.reserve(sharedBytes * together)

  /** Runs the invocations from quad `first` on, of the groups from `group` on. */
  function runShader(b: KernelBuilder, first: Inst, group: Inst[]): void {
    const place = placeOf(b, first)
    const member = together > 1 ? divide(b, place, size) : [b.int(0)]
    const index = subtractMultiple(b, place, member, size)
    const row = sides[0] < size ? divide(b, index, sides[0]) : [b.int(0)]
    const slice = sides[2] > 1 ? divide(b, row, sides[1]) : [b.int(0)]
    const [local, groupId] = [
      [subtractMultiple(b, index, row, sides[0]), subtractMultiple(b, row, slice, sides[1]), slice],
      [[group[0], ...member], [group[1]], [group[2]]],
    ].map((axes) => axes.map((terms) => sum(b, terms)))
    const { input } = slotTable(b, reflection, {
      gl_NumWorkGroups: [1, 2, 3].map((i) => b.argument(i)),
      gl_WorkGroupID: groupId,
      gl_LocalInvocationID: local,
      gl_LocalInvocationIndex: [sum(b, index)],
      gl_GlobalInvocationID: local.map((id, axis) => b.iadd(b.imul(groupId[axis], sides[axis]), id)),
    })
    const isReal = b.and(
      together * size < groupQuads * 4 ? b.ilt(sum(b, place), together * size) : -1,
      together > 1 ? b.ilt(groupId[0], b.argument(5)) : -1,
    )
    b.if(isReal, () =>
      expandShader(b, {
        ...shader,
        record: (builder) => builder.argument(0),
        input,
        expand(inner, op, args, imm, { active }) {
          if (op === Op.Barrier) return inner.add(op)
          if (!isMutableAccess(op) || imm !== SHARED) return undefined
          // The lanes that are left over borrow the last group's variables, which they only read.
          const own = together > 1 ? sum(inner, divide(inner, placeOf(inner, 0), size)) : 0
          const offset = inner.iadd(inner.imul(inner.imin(own, together - 1), sharedBytes), shared)
          return accessMemory(inner, op, args, inner.iadd(inner.scratch, offset), active, false)
        },
      }),
    )
  }

  /** A lane's number, as a term for its batch, one for its quad and one for itself. */
  const placeOf = (b: KernelBuilder, first: Inst | 0): Inst[] => [
    b.shl(first, 2),
    b.shl(b.quadIndex, 2),
    b.laneIndex,
  ]

  /** Leaves out the terms that cannot change the quotient, so that it is known to be uniform wherever it is. */
  function divide(b: KernelBuilder, terms: Inst[], divisor: number): Inst[] {
    const kept = terms.length < 3 || divisor % 4 ? 3 : divisor % lanes || b !== kernel ? 2 : 1
    // Exact for numbers up to 1024.
    return [b.ushr(b.imul(sum(b, terms.slice(0, kept)), Math.ceil(2 ** 20 / divisor)), 20)]
  }

  const b = kernel
  const [, , height, , left, right, firstRow, endRow] = [0, 1, 2, 3, 4, 5, 6, 7].map((i) => b.argument(i))
  b.repeat(firstRow, endRow, 1, (row) => {
    const z = b.udiv(row, height)
    const y = b.isub(row, b.imul(z, height))
    b.repeat(left, right, together, (x) => {
      // What the last group left must not show, since that depends on the count of threads.
      if (sharedBytes)
        b.repeat(0, sharedBytes * together, 16, (at) =>
          b.emit(Op.StoreQuad, shared, 0, b.iadd(b.scratch, at)),
        )
      if (groupQuads === quads) {
        b.narrow(b.ushr(b.iadd(b.imul(b.isub(right, x), size), 3), 2), () =>
          runShader(b, b.int(0), [x, y, z]),
        )
      } else if (hasBarriers) {
        splitAtBarriers(b, groupQuads, [x, y, z], (wide, group) => runShader(wide, wide.int(0), group))
      } else b.repeat(0, groupQuads, quads, (first) => runShader(b, first, [x, y, z]))
    })
  })
}

const sum = (b: KernelBuilder, terms: Inst[]): Inst => terms.reduce((total, term) => b.iadd(total, term))

const subtractMultiple = (
  b: KernelBuilder,
  [first, ...rest]: Inst[],
  [count]: Inst[],
  size: number,
): Inst[] => [b.isub(first, b.imul(count, size)), ...rest]
