// All work is a queue of tasks, and all heavy work is lists of kernel calls in memory, which any thread can run.
import type { Context } from './context.ts'
import type { Run } from './engines/engine.ts'
import type { Kernel } from './kernels.ts'

/**
 * Runs on the context's own thread. The job that it may give is done before the next task starts, unless it `lingers`.
 * `isIdle` says that there are workers, and that they have nothing to do.
 */
export type Task = ((isIdle?: boolean) => Job | void) & { undo?: () => void }

/** The addresses of first calls. Each starts a list that runs in order, and the lists run in any order. */
export interface Job extends ArrayLike<number> {
  /** Uses the results of the first `done` lists, on the context's own thread, while others may run the rest. */
  follow?: (done: number) => void
  /** Workers may run it during later tasks. The next job, even an empty one, waits for it unless that `overtakes`. */
  lingers?: boolean
  overtakes?: boolean
}

// A call's words: the next call or 0, a kernel, a second kernel or 0, a spare, and the arguments.
export const ARGUMENTS = 16

const MAX_KERNELS = 256

export function writeCall(
  ints: Int32Array,
  address: number,
  args: number[],
  first: number,
  second = 0,
): number {
  let at = address >> 2
  ints[at] = 0
  ints[at + 1] = first
  ints[at + 2] = second
  at += ARGUMENTS >> 2
  for (let i = 0; i < args.length; i++) ints[at + i] = args[i]
  return address
}

export function createCall({ heap, records }: Context, kernel: Kernel, args: number[]): number {
  const address = records.take(ARGUMENTS + args.length * 4)
  return writeCall(heap.ints, address, args, kernel.id)
}

/** Runs one list. If a kernel traps, the error names its shader. Workers get its text: see threads/serve.ts. */
export function runCalls(
  ints: Int32Array,
  kernels: Map<number, { name: string; run: Run }>,
  scratch: number,
  call: number,
): void {
  let kernel
  try {
    for (; call; call = ints[call >> 2]) {
      ;(kernel = kernels.get(ints[(call >> 2) + 1])!).run(scratch, call)
      const second = ints[(call >> 2) + 2]
      if (second) (kernel = kernels.get(second)!).run(scratch, call)
    }
  } catch (cause) {
    if (!/unreachable/i.test(String(cause))) throw cause
    throw new Error(
      `${kernel!.name}: a loop did not end. If it only needs more rounds, raise \`loopBudget\`.`,
      { cause },
    )
  }
}

/** Without a pool the task runs at once. It must not enqueue others. */
export function enqueue(context: Context, task: Task): void {
  if (context.deferred) context.queue.push(task)
  else runTask(context, task)
}

/** Queues a task that needs what was drawn so far, or changes what that reads. */
export function enqueueAfterDraws(context: Context, task: Task): void {
  context.pass?.end()
  enqueue(context, task)
}

/** For state that counts on the work queued so far: `undo` is called if that is aborted or fails. */
export function ifAbandoned(context: Context, undo: () => void): void {
  enqueue(
    context,
    Object.assign(() => {}, { undo }),
  )
}

/** Does all recorded work on this thread. It frees `records` and may drop kernels, so hold neither across it. */
export function finish(context: Context): void {
  context.pass?.end()
  for (const task of context.queue) runTask(context, task)
  release(context)
}

function runTask(context: Context, task: Task): void {
  try {
    const job: Job = task() ?? []
    for (let i = 0; i < job.length;) {
      runCalls(context.heap.ints, context.kernelsById, context.scratch, job[i++])
      job.follow?.(i)
    }
  } catch (error) {
    abandon(context)
    throw error
  }
}

/** Forgets the work that is left. */
export function abandon(context: Context): void {
  for (const task of context.queue) task.undo?.()
  release(context)
}

/** Gives back what the work held. */
export function release(context: Context): void {
  const { kernels } = context
  context.pass = undefined
  context.queue.length = 0
  context.recent.clear()
  context.records.reset()
  context.work.reset()
  for (const [key, { id, owned }] of kernels) {
    if (kernels.size <= MAX_KERNELS) break
    kernels.delete(key)
    context.kernelsById.delete(id)
    for (const block of owned) context.heap.free(block)
  }
}
