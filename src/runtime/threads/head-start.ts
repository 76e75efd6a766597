// Recording is the caller's own loop, so it cannot be shared out. But once that loop has gone on for a while, the workers
// start on what it has recorded so far.
import type { ContextState } from '../core/context.ts'
import type { Pass } from '../raster/pass.ts'
import { planFor } from './plan.ts'
import type { Scheduler } from './schedule.ts'

/** Each start takes the tiles through the cache once more, so it waits for this many draws. */
export const LEAST_DRAWS = 256

/** Has the tiles run on what is recorded by now, while later draws are shaded and binned. */
export function queueTiles(pass: Pass): void {
  pass.flushIfLarge()
  pass.work.add(() => Object.assign(pass.takeTiles(), { lingers: true }))
}

/** For a pool. */
export class HeadStart {
  readonly #context: ContextState
  readonly #scheduler: Scheduler
  /** Those that were recorded since the workers last got any. */
  #draws = 0
  /** The work that has been started, and how many of its tasks belong to that start. */
  #serial = 0
  #tasks = 0
  #notBefore = 0

  constructor(context: ContextState, scheduler: Scheduler) {
    this.#context = context
    this.#scheduler = scheduler
  }

  /** For when a caller asks for the work: the next draws are another frame's. */
  restart(): void {
    this.#draws = 0
  }

  /** Follows each draw or clear. It never waits for the workers. */
  step(): void {
    const pass = this.#context.pass as Pass
    const isUnderWay = pass.work.serial === this.#serial && pass.work.nextTask < this.#tasks
    if ((++this.#draws < LEAST_DRAWS && !isUnderWay) || !this.#scheduler.isFree()) return

    // Some tasks are work for this thread. A caller that only means to record gives them half of its time at most.
    const start = performance.now()
    if (start < this.#notBefore) return
    this.#feed(pass, isUnderWay)
    this.#notBefore = 2 * performance.now() - start
  }

  #feed(pass: Pass, isUnderWay: boolean): void {
    const { work } = pass
    for (const earlier of planFor(work.after)) {
      if (!this.#scheduler.feed(earlier, earlier.tasks.length)) return
      earlier.end()
    }
    if (!isUnderWay) {
      queueTiles(pass)
      this.#serial = work.serial
      this.#tasks = work.tasks.length
      this.#draws = 0
    }
    this.#scheduler.feed(work, this.#tasks)
  }
}
