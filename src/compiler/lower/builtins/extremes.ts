// `min` and `max`. As on a GPU, they give the number when one argument is NaN. The IR's `FMin` and `FMax` are one
// machine instruction each, and give their first argument when either is NaN. So a number has to come first.
import type { Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import type { Scalar } from '../../check/types.ts'
import { union } from '../../optimize/floats.ts'
import { assumeRange, floatFacts, isNaNOnlyWith } from '../../optimize/ranges.ts'
import type { Emitter } from '../emitter.ts'

interface Direction {
  op: number
  opposite: number
  /** The value that every other one beats. */
  identity: number
}

const LEAST: Direction = { op: Op.FMin, opposite: Op.FMax, identity: Infinity }
const GREATEST: Direction = { op: Op.FMax, opposite: Op.FMin, identity: -Infinity }

export function min(b: Emitter, scalar: Scalar, x: Inst, y: Inst): Inst {
  return scalar === 'float' ? extreme(b, LEAST, x, y) : scalar === 'int' ? b.imin(x, y) : b.umin(x, y)
}

export function max(b: Emitter, scalar: Scalar, x: Inst, y: Inst): Inst {
  return scalar === 'float' ? extreme(b, GREATEST, x, y) : scalar === 'int' ? b.imax(x, y) : b.umax(x, y)
}

/**
 * What an outer call in the same direction takes in place of a result, so that `min(min(a, b), c)` handles NaN once.
 * It holds only values that the result is made of, since no others are sure to be visible where that is.
 */
export interface Chain {
  direction: Direction
  /** The bits that all the arguments share, which are a NaN only if every argument is. */
  shared: Inst
  /** The arguments, or in a long chain only their extreme with the identity, which is never NaN. */
  terms: Inst[]
}

/** Up to this many arguments follow `shared` directly, which saves an instruction. More would be kept for too long. */
const FEW_TERMS = 3

const isLong = (chain: Chain | undefined): boolean => chain?.terms.length === 1

/** Arithmetic makes NaNs that have a bit in common. Two from elsewhere may have none, and then give the identity. */
const isComputed = ({ op }: Inst): boolean =>
  op === Op.FAdd || op === Op.FSub || op === Op.FMul || op === Op.FDiv || op === Op.FSqrt

function chainOf(b: Emitter, direction: Direction, value: Inst): Chain | undefined {
  const chain = b.chains.get(value)
  return chain?.direction === direction ? chain : undefined
}

function extreme(b: Emitter, direction: Direction, x: Inst, y: Inst): Inst {
  const identity = b.float(direction.identity)
  const better = (first: Inst, second: Inst): Inst => b.add(direction.op, [first, second])
  const bestOf = (chain: Chain): Inst =>
    isLong(chain) ? chain.terms[0] : chain.terms.reduce(better, identity)
  const left = chainOf(b, direction, x)
  const right = chainOf(b, direction, y)
  // An argument that is NaN only where the other is decides alone whether the result is.
  const xDecides = isNaNOnlyWith(x, y)
  if (xDecides && !left) return better(x, right ? bestOf(right) : y)
  const yDecides = isNaNOnlyWith(y, x)
  if (yDecides && !right) return better(y, left ? bestOf(left) : x)

  const sharedX = left?.shared ?? x
  const sharedY = right?.shared ?? y
  const shared = xDecides ? sharedX : yDecides ? sharedY : b.and(sharedX, sharedY)
  let terms = [...(left?.terms ?? [x]), ...(right?.terms ?? [y])]
  if (terms.length > FEW_TERMS || isLong(left) || isLong(right))
    terms = [left ? better(bestOf(left), right ? bestOf(right) : y) : better(bestOf(right!), x)]
  // This is the identity, unless it is NaN, which then stays first to the end.
  const start = b.add(direction.opposite, [shared, identity])
  const result = terms.reduce(better, start)
  b.chains.set(result, { direction, shared, terms })
  if ((left || isComputed(x)) && (right || isComputed(y)))
    assumeRange(result, union(floatFacts(x), floatFacts(y)), floatFacts(shared).nanCauses)
  return result
}
