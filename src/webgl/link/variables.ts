// What GL calls the variables of a shader, and how many registers they take.
import type { Variable } from '../../ir/module.ts'
import { shapeOfType } from '../../kernels/shader/layout.ts'
import { GL, type ConstantName } from '../constants.ts'

/** Ends a link, with the text of its log. */
export class LinkError extends Error {}

const SCALARS: Record<string, string> = { f: 'FLOAT', i: 'INT', u: 'UNSIGNED_INT', b: 'BOOL' }

/** Takes a GLSL type such as `mat2x3` or `isampler2DArray`. */
export function typeNumberOf(type: string): number {
  const { base, columns, rows } = shapeOfType(type)
  const scalar = SCALARS[base]
  let name =
    columns > 1
      ? `FLOAT_MAT${columns}${rows === columns ? '' : `x${rows}`}`
      : rows > 1
        ? `${scalar}_VEC${rows}`
        : scalar
  if (!rows) {
    const words = type.match(/\dD|Cube|Array|Shadow/g)!.map((word) => word.toUpperCase())
    name = [...(base === 'f' ? [] : [scalar]), 'SAMPLER', ...words].join('_')
  }
  return GL[name as ConstantName]
}

export const infoOf = ({ name, type, size, array }: Variable): WebGLActiveInfo => ({
  name: array ? `${name}[0]` : name,
  type: typeNumberOf(type),
  size,
})

/** Splits `lamps[2]` into its stem and its element. A name with no last subscript has none. */
export function splitSubscript(name: string): [stem: string, element?: number] {
  const [, stem, element] = /^(.*)\[(\d+)\]$/.exec(name) ?? []
  return stem ? [stem, Number(element)] : [name]
}

/** Whether they fit a grid of four columns, by the packing rules in appendix A of GLSL ES 1.00. */
export function fitsRegisters(variables: Variable[], registers: number): boolean {
  /** By width, the heights of the variables. */
  const heights: number[][] = [[], [], [], [], []]
  for (const { type, size } of variables) {
    const { columns, rows } = shapeOfType(type)
    const side = Math.max(columns, rows)
    if (columns > 1) heights[side === 3 ? 3 : 4].push(side * size)
    else heights[rows].push(size)
  }
  const [, ones, twos, threes, fours] = heights.map((list) => list.toSorted((a, b) => b - a))
  const total = (list: number[]): number => list.reduce((sum, height) => sum + height, 0)
  const left = registers - total(fours) - total(threes)
  if (left < 0) return false
  const pairs = [left, left]
  for (const height of twos) {
    const pair = pairs.findIndex((room) => room >= height)
    if (pair < 0) return false
    pairs[pair] -= height
  }
  const columns = [pairs[0], pairs[0], pairs[1], pairs[1] + total(threes)]
  return ones.every((height) => {
    const tightest = columns.indexOf(Math.min(...columns.filter((room) => room >= height)))
    if (tightest >= 0) columns[tightest] -= height
    return tightest >= 0
  })
}
