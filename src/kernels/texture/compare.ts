// The comparisons of depth tests, stencil tests and shadow samplers.
import type { Builder } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'

export const COMPARES = [
  'never',
  'less',
  'equal',
  'lequal',
  'greater',
  'notequal',
  'gequal',
  'always',
] as const
/** Compares floats. */
export function compare(b: Builder, how: Compare, x: Inst, y: Inst): Inst {
  if (how === 'never' || how === 'always') return b.int(how === 'never' ? 0 : -1)
  if (how === 'equal' || how === 'notequal') return (how === 'equal' ? b.feq : b.fne).call(b, x, y)
  const [low, high] = how[0] === 'l' ? [x, y] : [y, x]
  return how.endsWith('equal') ? b.fle(low, high) : b.flt(low, high)
}

export type Compare = (typeof COMPARES)[number]
