// Keeps a shader's loops from running for ever.
//
// A round of any loop only counts down a number that the whole batch shares. When that runs out, the lanes that are in
// the loop are charged for all the rounds since the last time. So each lane pays for its own rounds, by sampling.
import type { GuardLoop } from '../../ir/decode.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { QUAD_BYTES } from '../batch.ts'
import type { KernelBuilder } from '../builder.ts'

/** Without a `loopBudget`: the rounds of all of a lane's loops, and those of one run of a loop that may never end. */
const ALL_ROUNDS = 2 ** 26
const OPEN_ROUNDS = 2 ** 20
/** The most rounds between two checks. It is a prime, so that it keeps no step with a shader's own loops. */
const LONGEST_PERIOD = 251
/** A small budget is checked more often: after this share of it, as a power of two. */
const PERIOD_SHIFT = 12
/** How many rounds in a row may run only for lanes whose results are no more than a neighbour's derivatives. */
const HELPER_ROUNDS = 4096

// The words of the state, which lies in scratch memory so that all of a kernel's functions share it.
const COUNTDOWN = 0
const HELPERS_ALONE = 4
/** A word for each lane: the rounds that it has been charged. */
const SPENT = 16

export const loopStateBytes = (quads: number): number => SPENT + quads * QUAD_BYTES

/** `state` is an offset in scratch memory. */
export function resetLoopState(b: KernelBuilder, state: number, budget: Inst): void {
  b.emit(Op.Store, state + COUNTDOWN, periodOf(b, budget), b.scratch)
  b.emit(Op.Store, state + HELPERS_ALONE, 0, b.scratch)
  b.emit(Op.StoreQuad, state + SPENT, 0, ownQuad(b))
}

/** `budget` is 0 for the default. `live` gives the lanes whose results count, if there are any others. */
export function loopGuard(
  b: KernelBuilder,
  state: number,
  budget: Inst,
  live: (() => Inst) | undefined,
): GuardLoop {
  const read = (word: number): Inst => b.emit(Op.Reload, state + word, b.scratch)
  const write = (word: number, value: Inst): unknown => b.emit(Op.Store, state + word, value, b.scratch)
  const any = (mask: Inst): Inst => b.emit(Op.Any, 1, mask)
  const limit = (byDefault: number): Inst => b.select(b.ieq(budget, 0), byDefault, budget)

  /** `rounds` is how many this run of the loop has taken, if it may never end. */
  function check(loop: Inst, rounds: Inst | undefined): void {
    const period = periodOf(b, budget)
    const active = b.add(Op.Active)
    const lanes = live?.()
    const paying = b.and(active, lanes ?? -1)
    const spent = b.iadd(b.emit(Op.ReloadQuad, state + SPENT, ownQuad(b)), b.and(paying, period))
    b.emit(Op.StoreQuad, state + SPENT, spent, ownQuad(b))
    const isOver = b.or(b.ult(limit(ALL_ROUNDS), spent), rounds ? b.ult(limit(OPEN_ROUNDS), rounds) : 0)
    const traps = any(b.and(paying, isOver))
    const [isWanted, helps] = lanes ? [any(paying), any(b.and(active, b.add(Op.LaneBits, [lanes])))] : []
    b.if(traps, () => b.add(Op.Trap))
    if (isWanted && helps) {
      // Giving up leaves the countdown as it is, so that the loops around this one are checked at once too.
      const alone = b.andNot(b.iadd(read(HELPERS_ALONE), period), isWanted)
      write(HELPERS_ALONE, alone)
      b.break(loop, b.or(b.not(helps), b.ult(HELPER_ROUNDS, alone)))
    }
    write(COUNTDOWN, period)
  }

  return (isFinite) => {
    const counter = isFinite ? undefined : b.emit(Op.Var, 1, 0)
    return (loop) => {
      const rounds = counter && b.iadd(b.get(counter), 1)
      if (rounds) b.set(counter, rounds)
      const left = b.isub(read(COUNTDOWN), 1)
      write(COUNTDOWN, left)
      b.if(b.ilt(left, 1), () => check(loop, rounds))
    }
  }
}

const ownQuad = (b: KernelBuilder): Inst => b.iadd(b.scratch, b.imul(b.quadIndex, QUAD_BYTES))

function periodOf(b: KernelBuilder, budget: Inst): Inst {
  const share = b.or(b.ushr(b.isub(budget, 1), PERIOD_SHIFT), 1)
  return b.select(b.ilt(share, LONGEST_PERIOD), share, LONGEST_PERIOD)
}
