// Picks the terms that are worth skipping.
import type { Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { BUDGETS } from '../../lower/budgets.ts'
import { maskOf } from '../branch.ts'
import { costOf } from '../cost.ts'
import type { UsersOf } from '../positions.ts'
import type { Blend } from './blends.ts'
import { swapped, type Step } from './contests.ts'
import { beats, isIdentity, isNaNTerm, type Condition } from './values.ts'

/** A contest, or a chain of blends. */
export type Chain = Step[] | Blend[]

export const isBlend = (link: Step | Blend): link is Blend => 'members' in link

export const resultOf = (chain: Chain): Inst => chain.at(-1)!.result

/** Decides whether one term is worked out, and joined to those before it. */
export interface Gate {
  chain: Chain
  /** Missing for the first term. */
  link: Step | Blend | undefined
  /** It is closed if any of these holds. */
  closers: Condition[]
  /** What closing it saves. */
  work: number
}

/** Gives a chain's gates in order. `isFree` tells what is worked out whatever the gates say. */
export function findGates(
  stretch: Inst[],
  chains: Chain[],
  usersOf: UsersOf,
  isFree: (inst: Inst) => boolean,
): Gate[] {
  const byResult = new Map(chains.map((chain) => [resultOf(chain), chain]))
  const tests = new Set(chains.flat().map((link) => !isBlend(link) && link.test))
  /** Tests go with their steps, and with bounds there are no NaNs to pass on. */
  const counts = (inst: Inst): boolean =>
    !tests.has(inst) && !isNaNTerm(inst) && (inst.op !== Op.And || !!maskOf(inst))

  /** The work behind each value, and the part of that which each of its users bears. */
  const shares = new Map<Inst, number>()
  const shareOf = (value: Inst): number => shares.get(value) ?? 0
  const parts = new Map<Inst, number>()
  const soleShareOf = (value: Inst): number => (parts.get(value) === shareOf(value) ? shareOf(value) : 0)

  const gates: Gate[] = []
  for (const inst of stretch) {
    if (isFree(inst) || !counts(inst)) continue
    let share = costOf(inst)
    const { args } = inst
    for (let i = 0; i < args.length; i++) if (args.indexOf(args[i]) === i) share += parts.get(args[i]) ?? 0
    shares.set(inst, share)
    let users = 0
    for (const user of usersOf(inst)) if (counts(user)) users++
    parts.set(inst, share / Math.max(users, 1))
    const chain = byResult.get(inst)
    if (!chain) continue
    const own = isBlend(chain[0])
      ? gatesOfBlends(chain as Blend[], shareOf)
      : gatesOfSteps(chain as Step[], soleShareOf)
    if (own.reduce((sum, { work }) => sum + work, 0) >= BUDGETS.pruneChain)
      for (const gate of own) gates.push(gate)
  }
  return gates
}

const isCostly = ({ work }: Gate): boolean => work >= BUDGETS.pruneTerm

/** A term can be left out if it is worse than the contest's result, whichever term gives that. */
function gatesOfSteps(chain: Step[], shareOf: (term: Inst) => number): Gate[] {
  const best = resultOf(chain)
  const gateOf = (term: Inst, link: Step | undefined): Gate => ({
    chain,
    link,
    closers: [isIdentity(term, best.op) ? [] : [beats(best.op, best, term)]],
    work: shareOf(term),
  })
  const all = [gateOf(chain[0].kept, undefined), ...chain.map((step) => gateOf(step.term, step))]
  // A cheap term had better start the contest, which then needs no gate for its first.
  if (isCostly(all[0]) && !isCostly(all[1])) all.splice(0, 2, { ...all[0], link: swapped(chain[0]) })
  // One between two costly terms has a sweep of its own in any case.
  return all.some(isCostly) ? all.slice(all.findIndex(isCostly), all.findLastIndex(isCostly) + 1) : []
}

/** A blend can be left out if it keeps what it is given, or if a later one replaces that. */
function gatesOfBlends(chain: Blend[], shareOf: (value: Inst) => number): Gate[] {
  const replacing = (from: number): Condition[] => chain.slice(from).map(({ replaces }) => replaces)
  const first = { chain, link: undefined, closers: replacing(0), work: shareOf(chain[0].kept) }
  const others = chain.map((link, i) => ({
    chain,
    link,
    closers: [link.keeps, ...replacing(i + 1)],
    work: shareOf(link.result) - shareOf(link.kept),
  }))
  return isCostly(first) ? [first, ...others] : others
}
