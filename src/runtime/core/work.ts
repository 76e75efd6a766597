// A piece of work is what succeeds or fails as one: a `render`, a dispatch, an upload, a read, or a pass of draws into
// one target. It is recorded as a list of tasks. Without a pool it runs as soon as it is recorded.
import { runCalls } from './calls.ts'
import type { Version } from './contents.ts'
import type { ContextState } from './context.ts'
import { Arena } from './heap.ts'
import { freeKernel } from './kernel-cache.ts'
import type { Resource } from './resource.ts'

/**
 * Runs on the context's own thread. The job that it may give is done before the next task starts, unless it `lingers`.
 * `isIdle` says that there are workers, and that they have nothing to do.
 */
export type Task = (isIdle?: boolean) => Job | void

/** The addresses of first calls. Each starts a list that runs in order, and the lists run in any order. */
export interface Job extends ArrayLike<number> {
  /** Uses the results of the first `done` lists, on the context's own thread, while others may run the rest. */
  follow?: (done: number) => void
  /** The row of a picture that a list draws in, if it does. Lists are in the order of their rows. */
  rowOf?: (list: number) => number
  /** Each list holds the clears and chunks of one tile. */
  drawsTiles?: boolean
  /** Workers may run it during later tasks. The next job, even an empty one, waits for it unless that `overtakes`. */
  lingers?: boolean
  overtakes?: boolean
}

/** Anything can be thrown, `undefined` too, so it is wrapped. */
export interface Failure {
  cause: unknown
}

/** Where a pool keeps recorded work until a caller asks for it. */
export interface WorkQueue {
  add: (work: Work) => void
  /** Runs, on this thread, all that must come before a piece of work, and takes that piece back from the workers. */
  clearWayFor: (work: Work) => void
  /** Is told that the open pass has grown, and may start on it. */
  afterDraw: () => void
  /** Frees memory if too much is held by work that nobody has asked for. */
  limitMemory: () => void
}

export class Work {
  /** Counts up in the order of recording. */
  readonly serial: number
  readonly context: ContextState
  /** Holds what was written for it when it was recorded, such as uniforms. Other work may share it. */
  readonly records: Arena
  /** Holds what running tasks make for later ones, such as shaded vertices. */
  readonly arena: Arena
  readonly tasks: Task[] = []
  nextTask = 0
  isOver = false
  failure: Failure | undefined
  /** The resources that it uses, and whether it changes each. */
  readonly resources = new Map<Resource, boolean>()
  /** What it makes of the contents that it changes. */
  readonly outputs: Version[] = []
  /** The work that must run first, because it uses the same resources. */
  readonly after = new Set<Work>()
  /** Uploads, mipmaps and the like serve every user of a resource, so no caller's abort drops them. */
  isUpkeep = false
  readonly #cleanups: (() => void)[] = []

  constructor(context: ContextState) {
    context.pass?.end()
    const { records } = context
    this.serial = ++context.lastWorkSerial
    this.context = context
    this.records = records
    this.arena = new Arena(context.heap)
    context.pending.add(this)
    records.users++
    this.onEnd(() => {
      if (!--records.users && records !== context.records) records.reset()
    })
  }

  add(task: Task): void {
    this.tasks.push(task)
  }

  onEnd(cleanup: () => void): void {
    this.#cleanups.push(cleanup)
  }

  /** Runs the tasks that it has so far, on this thread. If one fails, the work ends and keeps the failure. */
  advance(): void {
    const { context, tasks } = this
    try {
      while (this.nextTask < tasks.length) {
        const job = tasks[this.nextTask++]()
        for (let done = 0; job && done < job.length;) {
          runCalls(context.heap.ints, context.kernelsById, context.scratch, job[done++])
          job.follow?.(done)
        }
      }
    } catch (cause) {
      this.end({ cause })
    }
    tasks.length = this.nextTask = 0
  }

  /** Gives back what it held. With a failure, the tasks that are left are dropped. Does nothing the second time. */
  end(failure?: Failure): void {
    if (this.isOver) return
    this.isOver = true
    this.failure = failure
    this.tasks.length = 0
    // Work that was dropped may have had others ahead of it, which whatever comes after it must still wait for.
    for (const earlier of this.after)
      if (!failure || (earlier.isOver && !earlier.after.size)) this.after.delete(earlier)
    this.context.pending.delete(this)
    this.arena.reset()
    for (const cleanup of this.#cleanups.splice(0)) cleanup()
    this.resources.clear()
    this.outputs.length = 0
  }
}

/** Makes a piece of work, which `record` fills with tasks. The caller must then submit it or run it. */
export function recordWork(context: ContextState, record: (work: Work) => void): Work {
  const work = new Work(context)
  try {
    record(work)
  } catch (cause) {
    work.end({ cause })
    throw cause
  }
  return work
}

/** Leaves the work to the pool, or runs it if there is none. A failure shows when what it wrote is read. */
export function submit(work: Work): void {
  if (work.context.queue) work.context.queue.add(work)
  else complete(work)
}

/** Runs the work and all that must come before it, on this thread. */
export function complete(work: Work): void {
  work.context.queue?.clearWayFor(work)
  work.advance()
  work.end()
}

/** For a caller that needs the result at once. Throws if the work fails. */
export function runNow(work: Work): void {
  complete(work)
  if (work.failure) throw work.failure.cause
}

/** Without a pool, a pass that holds this much memory is run before more is recorded. */
export const HELD_LIMIT = 2 ** 23
const MAX_KERNELS = 256

/** Every public function that records work calls this first, while nothing is half recorded. It keeps memory flat. */
export function makeRoom(context: ContextState): void {
  if (context.queue) context.queue.limitMemory()
  else if (context.records.used + context.heldBytes > HELD_LIMIT) context.pass?.end()
  if (context.pass) return

  if (context.records.users) context.records = new Arena(context.heap)
  else context.records.reset()
  for (const kernel of context.kernels.splice(0, context.kernels.length - MAX_KERNELS))
    afterPendingWork(context, () => freeKernel(context, kernel))
}

/** Calls `action` once all the work that is recorded by now has ended. */
function afterPendingWork({ pending }: ContextState, action: () => void): void {
  let left = pending.size
  if (!left) action()
  for (const work of pending) work.onEnd(() => --left || action())
}
