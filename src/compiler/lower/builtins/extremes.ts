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

/** What an outer call in the same direction takes in place of a result, so that `min(min(a, b), c)` handles NaN once. */
interface Chain {
  direction: Direction
  /** The extreme of the identity and the arguments, which is never NaN. */
  best: Inst
  /** The bits that all the arguments share, which are a NaN only if every argument is. */
  shared: Inst
  /** The arguments, while they are few. Their extreme can start from `shared`, which saves an instruction. */
  terms: Inst[] | undefined
}

/** More would stay in registers for too long. */
const FEW_TERMS = 3

const chains = /* @__PURE__ */ new WeakMap<Inst, Chain>()

/** Arithmetic makes NaNs that have a bit in common. Two from elsewhere may have none, and then give the identity. */
const isComputed = ({ op }: Inst): boolean =>
  op === Op.FAdd || op === Op.FSub || op === Op.FMul || op === Op.FDiv || op === Op.FSqrt

function extreme(b: Emitter, direction: Direction, x: Inst, y: Inst): Inst {
  const better = (first: Inst, second: Inst): Inst => b.add(direction.op, [first, second])
  const [left, right] = [x, y].map((value) => {
    const chain = chains.get(value)
    return chain?.direction === direction ? chain : undefined
  })
  const [mayLeadX, mayLeadY] = [isNaNOnlyWith(x, y), isNaNOnlyWith(y, x)]
  if (mayLeadX && !left) return better(x, right?.best ?? y)
  if (mayLeadY && !right) return better(y, left?.best ?? x)

  const identity = b.float(direction.identity)
  const shared = mayLeadX
    ? left!.shared
    : mayLeadY
      ? right!.shared
      : b.and(left?.shared ?? x, right?.shared ?? y)
  const best =
    right && !left ? better(right.best, x) : better(left?.best ?? better(identity, x), right?.best ?? y)
  const [before, after] = [left ? left.terms : [x], right ? right.terms : [y]]
  const terms =
    before && after && before.length + after.length <= FEW_TERMS ? [...before, ...after] : undefined
  // This is the identity, unless it is NaN, which then stays first to the end.
  const start = b.add(direction.opposite, [shared, identity])
  const result = (terms ?? [best]).reduce(better, start)
  chains.set(result, { direction, best, shared, terms })
  if ((left || isComputed(x)) && (right || isComputed(y)))
    assumeRange(result, union(floatFacts(x), floatFacts(y)), floatFacts(shared).nanCauses)
  return result
}
