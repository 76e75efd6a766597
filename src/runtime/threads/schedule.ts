// Runs a context's queue on a crew. It is a generator that yields whenever the event loop is due a turn, so a
// short frame runs straight through, with no promise or timer between its jobs.
import type { Context } from '../context.ts'
import { runCalls, type Job } from '../queue.ts'
import { claim, settle } from './board.ts'
import type { Crew } from './crew.ts'

/** How many milliseconds the pool's own thread works before others get a turn. */
const SLICE = 8

type Steps = Generator<Promise<unknown>, void>

export class Scheduler {
  /** Roughly how much of the queue is done, from 0 to 1. */
  progress = 0
  private readonly context: Context
  private readonly crew: Crew | undefined
  /** False on a page's main thread, which neither waits nor, given workers, shades. */
  private readonly mayBlock: boolean
  private sliceEnd = 0
  /** What the last queue left of its slice. With a fresh one each, a loop of short frames would starve the event loop. */
  private sliceLeft = SLICE
  private task = 0

  constructor(context: Context, crew: Crew | undefined, mayBlock: boolean) {
    this.context = context
    this.crew = crew
    this.mayBlock = mayBlock
  }

  *run(): Steps {
    const { context, crew } = this
    const { queue } = context
    this.progress = 0
    this.sliceEnd = performance.now() + this.sliceLeft
    let lingering: Job | undefined
    // They wake while the first tasks run.
    crew?.ring()
    for (this.task = 0; this.task < queue.length; this.task++) {
      if (this.task % 8 === 7 && performance.now() > this.sliceEnd) yield* this.pause(0)
      const job = queue[this.task](crew?.isIdle())
      if (!job) continue
      const isAlone = !crew || (job.length < 2 && this.mayBlock && !job.lingers)
      if (lingering && !(isAlone && job.overtakes)) {
        yield* this.share(crew!, lingering)
        lingering = undefined
      }
      if (isAlone) yield* this.runAlone(job)
      else {
        crew.post(context, job)
        if (job.lingers) lingering = job
        else yield* this.share(crew, job)
      }
    }
    this.sliceLeft = this.sliceEnd - performance.now()
  }

  /** After a failure, waits for the lists that workers are in the middle of. */
  *drain(): Steps {
    const { crew } = this
    if (!crew) return
    crew.cancel()
    const { unfinished, failures } = crew.board
    while (!crew.end && (Atomics.load(unfinished, 0) || Atomics.load(failures, 0) > crew.errors.length))
      yield new Promise((resolve) => setTimeout(resolve, 1))
    Atomics.store(failures, 0, (crew.errors.length = 0))
  }

  private *runAlone(job: Job): Steps {
    for (let i = 0; i < job.length; i++) {
      if (performance.now() > this.sliceEnd) yield* this.pause(i / job.length)
      this.runList(job[i])
      job.follow?.(i + 1)
    }
  }

  /** Sees the job that the crew has to its end. */
  private *share(crew: Crew, job: Job): Steps {
    const { heap } = this.context
    const { board } = crew
    const table = board.tableEnd[0] - job.length
    let followed = 0
    let idleSince = 0
    for (;;) {
      const left = Atomics.load(board.unfinished, 0)
      if (job.follow) {
        const before = followed
        while (followed < job.length && !Atomics.load(heap.ints, table + followed)) followed++
        if (followed > before) job.follow(followed)
      }
      if (!left) break
      const now = performance.now()
      if (now > this.sliceEnd) yield* this.pause(1 - left / job.length)

      const entry = this.mayBlock && claim(board)
      if (entry) {
        try {
          this.runList(heap.ints[entry])
          heap.ints[entry] = 0
        } finally {
          settle(board, 1)
        }
      } else if (now - (idleSince ||= now) >= crew.spin) {
        if (this.mayBlock) Atomics.wait(board.unfinished, 0, left, this.sliceEnd - now)
        else yield* this.pause(1 - left / job.length, waitAsync(board.unfinished, left))
      }
    }
    if (!Atomics.load(board.failures, 0)) return
    while (!crew.errors.length) yield nextTurn()
    throw crew.errors[0]
  }

  private runList(call: number): void {
    const { heap, kernelsById, scratch } = this.context
    runCalls(heap.ints, kernelsById, scratch, call)
  }

  private *pause(share: number, until = nextTurn()): Steps {
    this.progress = Math.max((this.task + share) / this.context.queue.length, this.progress)
    yield until
    this.sliceEnd = performance.now() + SLICE
  }
}

/** A timer may be held back for milliseconds, so it is the last resort: for jsdom, and for older dates of workerd. */
function nextTurn(): Promise<unknown> {
  if (typeof setImmediate === 'function') return new Promise((resolve) => setImmediate(resolve))
  if (typeof MessageChannel !== 'function') return new Promise((resolve) => setTimeout(resolve))
  const { port1, port2 } = new MessageChannel()
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close())
    port2.postMessage(0)
  })
}

function waitAsync(word: Int32Array, value: number): Promise<unknown> {
  const wait = Atomics.waitAsync(word, 0, value, SLICE)
  return wait.async ? wait.value : nextTurn()
}
