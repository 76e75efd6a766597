// The runtime's words for GL's numbers.
import { BLEND_EQUATIONS, BLEND_FACTORS, STENCIL_OPERATIONS } from '../kernels/draw/state.ts'
import { COMPARES } from '../kernels/texture/compare.ts'
import { FILTERS, WRAPS } from '../kernels/texture/sampling.ts'
import { GL, type ConstantName } from './constants.ts'
import { invalidEnum } from './errors.ts'

/** The runtime spells each as GL does, in lower case and with hyphens. */
const byNumber = <Word extends string>(words: readonly Word[]): Map<number, Word> =>
  new Map(words.map((word) => [GL[word.toUpperCase().replaceAll('-', '_') as ConstantName], word]))

export const COMPARE = byNumber(COMPARES)
export const FILTER = byNumber(FILTERS)
export const WRAP = byNumber(WRAPS)
export const BLEND_FACTOR = byNumber(BLEND_FACTORS)
export const BLEND_EQUATION = byNumber(BLEND_EQUATIONS)
export const STENCIL_OPERATION = byNumber(STENCIL_OPERATIONS)
export const FACE = byNumber(['front', 'back', 'front-and-back'] as const)
export const WINDING = byNumber(['cw', 'ccw'] as const)
export const MODE = byNumber([
  'points',
  'lines',
  'line-loop',
  'line-strip',
  'triangles',
  'triangle-strip',
  'triangle-fan',
] as const)

/** Gives the value back, if the table has it. */
export const checkIn = (table: Map<number, unknown>, name: string, value: number): number =>
  table.has(value) ? value : invalidEnum(name, value)
