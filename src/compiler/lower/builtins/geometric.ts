// Functions of whole vectors and matrices.
import type { Inst } from '../../../ir/ir.ts'
import { mapList, times } from '../../../ir/lists.ts'
import type { Emitter } from '../emitter.ts'
import { dot, isZero } from '../operators.ts'
import { COMMON } from './common.ts'
import { SIGN_BIT, type Whole } from './kinds.ts'

const length = (b: Emitter, x: Inst[]): Inst => (x.length === 1 ? b.fabs(x[0]) : b.fsqrt(dot(b, x, x)))

const scale = (b: Emitter, x: Inst[], factor: Inst): Inst[] =>
  mapList(x, (value) => (isZero(value) ? value : b.fmul(value, factor)))

const subtract = (b: Emitter, x: Inst[], y: Inst[]): Inst[] => mapList(x, (value, i) => b.fsub(value, y[i]))

/** Desktop GLSL has had these give 0 since version 4.40. */
const noise = (size: number): Whole => {
  return (b) => b.zeros(size)
}

export const GEOMETRIC: Record<string, Whole> = {
  length: (b, [x]) => [length(b, x)],
  distance: (b, [x, y]) => [length(b, subtract(b, x, y))],
  dot: (b, [x, y]) => [dot(b, x, y)],
  cross: (b, [x, y]) =>
    times(3, (i) => {
      const [j, k] = [(i + 1) % 3, (i + 2) % 3]
      return dot(b, [x[j], b.fneg(x[k])], [y[k], y[j]])
    }),
  normalize: (b, [x]) =>
    x.length === 1 ? [COMMON.sign(b, x, ['float'])] : scale(b, x, b.fdiv(1, length(b, x))),
  faceforward: (b, [normal, incident, reference]) => {
    const flip = b.andNot(SIGN_BIT, b.flt(dot(b, reference, incident), 0))
    return mapList(normal, (value) => b.xor(value, flip))
  },
  reflect: (b, [incident, normal]) => {
    const cosine = dot(b, normal, incident)
    return subtract(b, incident, scale(b, normal, b.fadd(cosine, cosine)))
  },
  refract: (b, [incident, normal, [eta]]) => {
    const cosine = dot(b, normal, incident)
    const k = b.fsub(1, b.fmul(b.fmul(eta, eta), b.fsub(1, b.fmul(cosine, cosine))))
    const bend = b.fadd(b.fmul(eta, cosine), b.fsqrt(k))
    return mapList(subtract(b, scale(b, incident, eta), scale(b, normal, bend)), (value) =>
      b.andNot(value, b.flt(k, 0)),
    )
  },
  any: (b, [x]) => [x.reduce((any, one) => b.or(any, one))],
  all: (b, [x]) => [x.reduce((all, one) => b.and(all, one))],
  outerProduct: (b, [column, row]) => row.flatMap((factor) => scale(b, column, factor)),
  transpose: (_, [m], { rows, columns }) =>
    times(m.length, (i) => m[(i % columns) * rows + Math.floor(i / columns)]),
  determinant: (b, [m], { rows }) => [determinant(b, m, rows)],
  inverse: (b, [m], { rows }) => {
    const adjugate = times(m.length, (i) => cofactor(b, m, rows, i % rows, Math.floor(i / rows)))
    return scale(b, adjugate, b.fdiv(1, determinant(b, m, rows)))
  },
  noise1: noise(1),
  noise2: noise(2),
  noise3: noise(3),
  noise4: noise(4),
}

/** Expands along the first column. The builder shares the minors that recur. */
function determinant(b: Emitter, m: Inst[], size: number): Inst {
  if (size === 1) return m[0]
  const cofactors = times(size, (row) => cofactor(b, m, size, 0, row))
  return dot(b, m.slice(0, size), cofactors)
}

function cofactor(b: Emitter, m: Inst[], size: number, column: number, row: number): Inst {
  const minor = m.filter((_, i) => i % size !== row && Math.floor(i / size) !== column)
  const value = determinant(b, minor, size - 1)
  return (column + row) % 2 ? b.fneg(value) : value
}
