// `min` and `max`. As on a GPU, they give the number when one argument is NaN. The IR's `FMin` and `FMax` are one
// machine instruction each, and give their first argument when either is NaN. So a number has to come first.
import type { Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import type { Scalar } from '../../check/types.ts'
import { isNeverNaN, nanSourceOf } from '../../optimize/ranges.ts'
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
}

const chains = /* @__PURE__ */ new WeakMap<Inst, Chain>()

function extreme(b: Emitter, direction: Direction, x: Inst, y: Inst): Inst {
  const better = (first: Inst, second: Inst): Inst => b.add(direction.op, [first, second])
  const [left, right] = [x, y].map((value) => {
    const chain = chains.get(value)
    return chain?.direction === direction ? chain : undefined
  })
  if (isNeverNaN(x)) return better(x, right?.best ?? y)
  if (isNeverNaN(y)) return better(y, left?.best ?? x)
  if (nanSourceOf(x) === nanSourceOf(y)) return better(x, y)

  const identity = b.float(direction.identity)
  const shared = b.and(left?.shared ?? x, right?.shared ?? y)
  const best =
    right && !left ? better(right.best, x) : better(left?.best ?? better(identity, x), right?.best ?? y)
  // This is the identity, unless it is NaN, which then stays first to the end.
  const start = b.add(direction.opposite, [shared, identity])
  const result = left || right ? better(start, best) : better(better(start, x), y)
  chains.set(result, { direction, best, shared })
  return result
}
