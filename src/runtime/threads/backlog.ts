// A pool's recorded work, and whose it is. Each call of the pool claims the work that it needs, and runs only that,
// so one caller's failure or abort leaves the work of the others alone.
import type { ContextState } from '../core/context.ts'
import type { Failure, Work, WorkQueue } from '../core/work.ts'
import { HeadStart } from './head-start.ts'
import { planFor } from './plan.ts'
import type { Scheduler } from './schedule.ts'

/** How much memory may be held by work that nobody waits for. It is high, since reaching it stalls the caller. */
const HELD_LIMIT = 2 ** 28
/** What any piece of work counts for, which also bounds how many there are. */
const LEAST_WEIGHT = 2 ** 18
/** How many kernels may have left the cache and still wait for shelved work to end. */
const EVICTED_KERNEL_LIMIT = 256

export class Backlog implements WorkQueue {
  /** Work that no caller has asked for yet. */
  private readonly fresh = new Set<Work>()
  /** Work whose caller gave up, but whose results others may still want. It goes on when one does. */
  private readonly shelved = new Set<Work>()
  private readonly context: ContextState
  private readonly scheduler: Scheduler
  private readonly headStart: HeadStart
  /** What `heldBytes` was at the last claim. The work that holds that much is on its way. */
  private heldAtClaim = 0

  constructor(context: ContextState, scheduler: Scheduler) {
    this.context = context
    this.scheduler = scheduler
    this.headStart = new HeadStart(context, scheduler)
  }

  add(work: Work): void {
    if (work.isOver) return
    this.fresh.add(work)
    work.onEnd(() => this.take(work))
  }

  clearWayFor(work: Work): void {
    this.runHere(work.after)
    this.scheduler.release(work)
  }

  afterDraw(): void {
    this.headStart.step()
  }

  limitMemory(): void {
    const { context } = this
    this.heldAtClaim = Math.min(this.heldAtClaim, context.heldBytes)
    if (context.records.used + context.heldBytes - this.heldAtClaim <= HELD_LIMIT) return
    context.pass?.end()
    this.dropUnwanted()
    this.runHere(this.fresh)
    this.heldAtClaim = context.heldBytes
  }

  /** The work that no caller has asked for yet. */
  unclaimed(): Work[] {
    return [...this.fresh]
  }

  /** Gives the goals and all that they need, as far as no other caller waits for it already. */
  claim(goals: Work[]): Work[] {
    this.headStart.restart()
    for (const goal of goals) this.take(goal)
    this.dropUnwanted()
    this.heldAtClaim = this.context.heldBytes
    return planFor(goals, (work) => this.take(work))
  }

  /** Work that is recorded and forgotten would hold its memory for ever. Once there is too much, this claims it. */
  claimOverdue(): Work[] {
    return weightOf(this.fresh) > HELD_LIMIT ? this.claim([...this.fresh]) : []
  }

  /** For a caller that stops waiting. Its own work is dropped, unless other work uses the results. */
  giveUp(claimed: Work[], own: Set<Work>, failure: Failure): void {
    for (const work of claimed.toReversed())
      if (own.has(work) && !work.isUpkeep && !isDependedOn(work)) this.drop(work, failure)
    for (const work of claimed) if (!work.isOver) this.shelved.add(work)
    this.dropUnwanted()
  }

  private take(work: Work): boolean {
    return this.fresh.delete(work) || this.shelved.delete(work)
  }

  private drop(work: Work, failure: Failure): void {
    this.scheduler.release(work)
    work.end(failure)
  }

  private runHere(works: Iterable<Work>): void {
    for (const work of planFor(works)) {
      this.scheduler.release(work)
      work.advance()
      work.end()
    }
  }

  /** Drops the work whose results can never be seen, and the shelved work too if that holds too much. */
  private dropUnwanted(): void {
    const { fresh, shelved, context } = this
    if (!fresh.size && !shelved.size) return
    // Most calls drop nothing, and an error's stack takes as long as a tenth of a small frame.
    let failure: Failure | undefined
    const isCrowded =
      weightOf(shelved) > HELD_LIMIT ||
      context.kernelsById.size > context.kernels.length + EVICTED_KERNEL_LIMIT
    // Later work goes first, since dropping it may leave earlier work with no dependents.
    for (const work of [...shelved, ...fresh].reverse()) {
      if (isDependedOn(work)) continue
      const isShelved = shelved.has(work)
      const isUnseen = work.outputs.every(
        (version) =>
          version.contents.resource.isDisposed || (isShelved && version.contents.latest !== version),
      )
      if (isUnseen || (isCrowded && isShelved && !work.isUpkeep))
        this.drop(work, (failure ??= { cause: new Error('Its caller gave up waiting for it.') }))
    }
    if (isCrowded) this.runHere([...shelved].filter((work) => planFor([work]).length === 1 && work.isUpkeep))
  }
}

const isDependedOn = (work: Work): boolean => work.outputs.some(({ dependents }) => dependents > 0)

/** Roughly how much memory some work keeps from being freed. */
function weightOf(works: Set<Work>): number {
  const holders = new Set([...works].flatMap((work) => [...work.resources.keys()]))
  let bytes = 0
  for (const work of works) bytes += LEAST_WEIGHT + work.arena.used + work.records.used / work.records.users
  for (const resource of holders) bytes += resource.bytes
  return bytes
}
