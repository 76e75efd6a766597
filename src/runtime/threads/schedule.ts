// Runs work on a crew. It is a generator that yields whenever the event loop is due a turn, so a short frame runs
// straight through, with no promise or timer between its jobs.
import { runCalls } from '../core/calls.ts'
import type { ContextState } from '../core/context.ts'
import type { Job, Task, Work } from '../core/work.ts'
import { claim, settle } from './board.ts'
import type { Crew } from './crew.ts'
import { inStrips } from './strips.ts'

/** How many milliseconds the pool's own thread works before others get a turn. */
const SLICE = 8
/** How many milliseconds of tasks one `feed` runs. */
const FEEDING = 1
/** Reading the clock costs as much as a small task. */
const TASKS_PER_CLOCK_READING = 8

type Steps = Generator<Promise<unknown>, void>

/** A job that a task has given, and that is not done. */
interface OpenJob {
  job: Job
  /** The first call of a list that has yet to run, or 0. */
  restOf: (list: number) => number
}

export class Scheduler {
  /** Roughly how much of the plan is done, from 0 to 1. */
  progress = 0
  private readonly context: ContextState
  private readonly crew: Crew | undefined
  /** False on a page's main thread, which neither waits nor, given workers, shades. */
  private readonly mayBlock: boolean
  private sliceEnd = 0
  /** What the last plan left of its slice. With a fresh one each, a loop of short frames would starve the event loop. */
  private sliceLeft = SLICE
  private tasksInPlan = 0
  private tasksDone = 0
  /** Whether a caller's work is being run or suspended, if only paused. */
  private isTaken = false
  /** The work under way, the job of it that the crew has, and the job that this thread has in hand. */
  private work: Work | undefined
  private posted: OpenJob | undefined
  private inHand: OpenJob | undefined

  constructor(context: ContextState, crew: Crew | undefined, mayBlock: boolean) {
    this.context = context
    this.crew = crew
    this.mayBlock = mayBlock
  }

  /** Ends each piece of work in turn. One that fails keeps its failure, and the rest go on. */
  *run(plan: Work[]): Steps {
    this.progress = this.tasksDone = 0
    this.tasksInPlan = plan.reduce((sum, work) => sum + work.tasks.length - work.nextTask, 0)
    this.sliceEnd = performance.now() + this.sliceLeft
    // They wake while the first tasks run.
    this.crew?.ring()
    for (const work of plan) yield* this.whileTaken(this.runWork(work))
    this.sliceLeft = this.sliceEnd - performance.now()
  }

  private *whileTaken(steps: Steps): Steps {
    this.isTaken = true
    try {
      yield* steps
    } finally {
      this.isTaken = false
    }
  }

  private *runWork(work: Work): Steps {
    // The workers may have been fed other work, of which this caller only waits for the calls that they are at.
    if (this.work && this.work !== work) yield* this.stop()
    if (work.isOver) return
    this.work = work
    try {
      yield* this.runTasks(work)
      this.work = undefined
      work.end()
    } catch (cause) {
      yield* this.stop()
      work.end({ cause })
    }
  }

  /** Whether there are workers, and neither they nor a caller have anything under way. */
  isFree(): boolean {
    return !this.isTaken && !!this.crew?.isIdle() && !this.crew.end
  }

  /**
   * Runs a free crew's next tasks, of the first `count`, until one gives a job, and leaves that to the workers. Gives true if
   * nothing is left. A failure is kept for whoever runs the work to its end.
   */
  feed(work: Work, count: number): boolean {
    if (this.work !== work) this.takeBack()
    this.work = work
    const deadline = performance.now() + FEEDING
    try {
      // The job is done, so this does not yield.
      if (this.posted) this.finishPosted(this.crew!).next()
      for (let run = 1; work.nextTask < count; run++) {
        if (run % TASKS_PER_CLOCK_READING === 0 && performance.now() > deadline) return false
        const job = work.tasks[work.nextTask++]()
        if (!job) continue
        this.post(job)
        return false
      }
    } catch (cause) {
      failLater(work, cause)
      return false
    }
    this.work = undefined
    return true
  }

  /** Releases any work that the crew was left with, and that no caller waits for. */
  takeBack(): void {
    if (this.work && !this.isTaken) this.release(this.work)
  }

  /** Like `Work.advance`, with the crew's help. It blocks, and gives the event loop no turn. An open pass's tiles may go on. */
  advance(work: Work): void {
    if (this.work !== work) this.takeBack()
    this.sliceEnd = Infinity
    this.work = work
    try {
      // Without an end to the slice, neither yields.
      this.runTasks(work).next()
      if (!this.posted) this.work = undefined
    } catch (cause) {
      this.release(work)
      work.end({ cause })
    }
    work.tasks.length = work.nextTask = 0
  }

  /** Like `release` for whatever is under way, but the event loop runs while the workers end their calls. */
  suspend(): Steps {
    return this.whileTaken(this.stop())
  }

  private *stop(): Steps {
    this.withdraw()
    while (this.crew?.isBusy()) yield new Promise((resolve) => setTimeout(resolve, 1))
    if (this.work) this.release(this.work)
  }

  /** If that work is under way, this stops it and turns what is left back into tasks, which any runner can go on with. */
  release(work: Work): void {
    if (work !== this.work) return
    const { crew, context } = this
    this.withdraw()
    while (crew?.isBusy()) if (this.mayBlock) crew.waitForLists(SLICE)
    const rest = [this.posted, this.inHand].flatMap((open) => (open ? [taskForRest(open)] : []))
    work.tasks.splice(work.nextTask, 0, ...rest)
    this.work = this.posted = this.inHand = undefined

    const error = crew?.takeError()
    if (error) failLater(work, error)
    if (!crew?.end) return
    // Workers that were cut short may go on writing for a moment, so nothing more can be trusted to this memory.
    context.lost = `This context was lost in the middle of drawing. ${crew.end.message}`
    work.end({ cause: crew.end })
  }

  private withdraw(): void {
    if (this.posted) this.crew!.cancel()
  }

  private *runTasks(work: Work): Steps {
    const { crew } = this
    if (this.posted && !this.posted.job.lingers) yield* this.finishPosted(crew!)
    for (; work.nextTask < work.tasks.length; this.tasksDone++) {
      if (this.tasksDone % TASKS_PER_CLOCK_READING === 1 && performance.now() > this.sliceEnd)
        yield* this.pause(0)
      const given = work.tasks[work.nextTask++](crew?.isIdle())
      if (!given) continue
      const job = crew ? inStrips(work, given) : given
      this.inHand = { job, restOf: (list) => job[list] }
      const isAlone = !crew || (job.length < 2 && this.mayBlock && !job.lingers)
      if (this.posted && !(isAlone && job.overtakes)) yield* this.finishPosted(crew!)
      if (isAlone) yield* this.runAlone(job)
      else this.post(job)
      this.inHand = undefined
      if (!isAlone && !job.lingers) yield* this.finishPosted(crew)
    }
  }

  private post(job: Job): void {
    const { context } = this
    const entries = this.crew!.post(context, job)
    this.posted = { job, restOf: (list) => Atomics.load(context.heap.ints, entries[list]) }
  }

  private *runAlone(job: Job): Steps {
    let done = 0
    this.inHand = { job, restOf: (list) => (list < done ? 0 : job[list]) }
    while (done < job.length) {
      if (performance.now() > this.sliceEnd) yield* this.pause(done / job.length)
      this.runList(job[done++])
      job.follow?.(done)
    }
  }

  /** Sees the job that the crew has to its end, and takes a share of it. */
  private *finishPosted(crew: Crew): Steps {
    const { heap } = this.context
    const { board } = crew
    const { job, restOf } = this.posted!
    let followed = 0
    let idleSince = 0
    for (;;) {
      const left = Atomics.load(board.unfinished, 0)
      if (job.follow) {
        const before = followed
        while (followed < job.length && !restOf(followed)) followed++
        if (followed > before) job.follow(followed)
      }
      if (!left) break
      const now = performance.now()
      if (now > this.sliceEnd) yield* this.pause(1 - left / job.length)

      const entry = this.mayBlock && claim(board, 0)
      if (entry) {
        try {
          this.runList(heap.ints[entry])
          heap.ints[entry] = 0
        } finally {
          settle(board, 1)
        }
      } else if (now - (idleSince ||= now) >= crew.spin) {
        if (this.mayBlock) crew.waitForLists(this.sliceEnd - now)
        else yield* this.pause(1 - left / job.length, waitAsync(board.unfinished, left))
      }
    }
    this.posted = undefined
    const error = crew.takeError()
    if (error) throw error
  }

  private runList(call: number): void {
    const { heap, kernelsById, scratch } = this.context
    runCalls(heap.ints, kernelsById, scratch, call)
  }

  /** `share` is how much of the current task is done. */
  private *pause(share: number, until = nextTurn()): Steps {
    this.progress = Math.max(Math.min((this.tasksDone + share) / this.tasksInPlan, 1), this.progress)
    yield until
    this.sliceEnd = performance.now() + SLICE
    // This only unwinds to `run`: the work has ended already, with an outcome of its own.
    if (!this.work) throw new Error('Another call finished or dropped the work meanwhile.')
  }
}

/** Makes the work fail as soon as it goes on. */
function failLater(work: Work, cause: unknown): void {
  work.tasks.splice(work.nextTask, 0, () => {
    throw cause
  })
}

/** A task that gives what is left of the lists by now, as a job of their own. */
function taskForRest({ job, restOf }: OpenJob): Task {
  const left = Array.from(job, (_, list) => list).filter(restOf)
  const rests = left.map(restOf)
  const follow = (done: number): void => job.follow?.(left[done] ?? job.length)
  return () => {
    follow(0)
    return Object.assign(rests, { follow })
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
