// Decides whether a stretch is worth pruning, and how.
import type { Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { costOf } from '../cost.ts'
import type { UsersOf } from '../positions.ts'
import { findBlendChains } from './blends.ts'
import { formBlocks, type Blocks } from './blocks.ts'
import { findContests } from './contests.ts'
import { findGates, isBlend, resultOf, type Chain, type Gate } from './gates.ts'
import { findSources, type Sources } from './sources.ts'
import { Tasks } from './tasks.ts'

/** As work for each quad: measuring a value, and deriving the bounds of one. */
const MEASURE_PRICE = 5
const DERIVE_PRICE = 0.25
/** A point has three. With many more, the stretch is only a piece of a scene, and seldom gains. */
const MOST_MEASURED = 5
/** With fewer, one of the terms that cost most is nearly always needed. */
const LEAST_GATES = 4
/** What can be skipped must be this share of the work, and so many times the price. */
const LEAST_SHARE = 0.65
const LEAST_RETURN = 2

export interface Plan {
  /** The stretch in three parts, of which the core gets a second form. */
  ahead: Inst[]
  core: Inst[]
  after: Inst[]
  /** The values of the core that are used outside it. */
  results: Inst[]
  gates: Gate[]
  sources: Sources
  tasks: Tasks
  blocks: Blocks
  /** As work for each quad: what the core costs, and what working out its bounds does. */
  work: number
  price: number
}

/** Gives nothing if they have too few terms. */
export function findChains(stretch: Inst[], usersOf: UsersOf): Chain[] | undefined {
  const blends = findBlendChains(stretch, usersOf)
  const blending = new Set(blends.flat().flatMap(({ members }) => members))
  const others = stretch.filter((inst) => !blending.has(inst))
  const chains = [...blends, ...findContests(others, usersOf)]
  return chains.reduce((terms, links) => terms + links.length + 1, 0) < LEAST_GATES ? undefined : chains
}

export function planFor(
  stretch: Inst[],
  chains: Chain[],
  usersOf: UsersOf,
  isUniform: (value: Inst) => boolean,
): Plan | undefined {
  const chosen = chooseGates(stretch, chains, usersOf, isUniform)
  if (!chosen) return undefined
  const { gates, sources, ahead } = chosen
  const { measured, derived } = sources

  const rest = stretch.filter((inst) => !ahead.has(inst))
  const inCore = new Set([...new Set(gates.map(({ chain }) => chain))].flatMap(partsOf))
  addArguments(inCore, new Set(rest))
  const core = rest.filter((inst) => inCore.has(inst))
  const results = core.filter((inst) => usersOf(inst).some((user) => !inCore.has(user)))
  const tasks = new Tasks(gates, inCore, new Set(derived))
  const blocks = formBlocks(results, measured, tasks, gates)

  const work = core.reduce((sum, inst) => sum + costOf(inst), 0)
  const skippable = blocks.list.reduce((sum, block) => sum - (block.need ? 0 : block.work), work)
  const price = Math.round(MEASURE_PRICE * measured.length + DERIVE_PRICE * derived.length)
  if (skippable < Math.max(LEAST_SHARE * work, LEAST_RETURN * price)) return undefined
  const after = rest.filter((inst) => !inCore.has(inst))
  return {
    ahead: stretch.filter((inst) => ahead.has(inst)),
    core,
    after,
    results,
    gates,
    sources,
    tasks,
    blocks,
    work,
    price,
  }
}

/** What has to be measured cannot be skipped, and goes ahead. That may leave fewer gates, and so other values to measure. */
function chooseGates(
  stretch: Inst[],
  chains: Chain[],
  usersOf: UsersOf,
  isUniform: (value: Inst) => boolean,
): { gates: Gate[]; sources: Sources; ahead: Set<Inst> } | undefined {
  const inside = new Set(stretch)
  const ahead = new Set(stretch.filter((inst) => isUniform(inst) || inst.op === Op.Texture))
  const isAhead = (inst: Inst): boolean => ahead.has(inst)
  for (;;) {
    addArguments(ahead, inside)
    const open = chains.filter((chain) => !partsOf(chain).some(isAhead))
    const gates = findGates(stretch, open, usersOf, isAhead)
    if (gates.length < LEAST_GATES) return undefined
    const sources = findSources(stretch, gates.flatMap(wantedBy), isUniform)
    if (!sources.measured.length || sources.measured.length > MOST_MEASURED) return undefined
    const more = sources.opaque.filter((value) => inside.has(value) && !isAhead(value))
    if (!more.length) return { gates, sources, ahead }
    for (const value of more) ahead.add(value)
  }
}

/** Adds all that the values are made of, as far as that is `inside`. */
function addArguments(values: Set<Inst>, inside: Set<Inst>): void {
  for (const { args } of values) for (const arg of args) if (inside.has(arg)) values.add(arg)
}

const partsOf = (chain: Chain): Inst[] =>
  chain.flatMap((link) => (isBlend(link) ? [link] : [link, ...link.riders]).map(({ result }) => result))

/** The values whose bounds a gate needs. Those of its chain's result also show that none of the terms is NaN. */
const wantedBy = ({ chain, link, closers }: Gate): Inst[] => [
  resultOf(chain),
  ...closers.flat(2),
  ...(link && isBlend(link) ? [link.kept] : []),
]
