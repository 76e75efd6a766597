// A pool's workers, as its own thread sees them. A crew holds no context, so that a forgotten pool can be collected.
import type { Engine } from '../../kernels/engine.ts'
import type { ContextState } from '../core/context.ts'
import type { Heap } from '../core/heap.ts'
import type { Job } from '../core/work.ts'
import type { Kernel } from '../core/kernel-cache.ts'
import { createBoard, settle, withdraw, type Board } from './board.ts'
import type { Update } from './serve.ts'
import { countCores, spawn, type Thread } from './spawn.ts'

/** Waking a thread takes as long as a small frame's share of work, so it first waits this many milliseconds awake. */
const SPIN = 0.25

/** A block of the heap that is replaced when it is too small. */
class Block {
  address = 0
  private bytes = 0

  /** Makes it that large at least, and gives true if its address changed. */
  fit(heap: Heap, bytes: number): boolean {
    if (bytes <= this.bytes) return false
    const address = heap.allocate(bytes)
    heap.free(this.address)
    this.address = address
    this.bytes = bytes
    return true
  }
}

/**
 * Gives each thread the same part of a picture in every pass and frame, so that it stays in that core's cache.
 * Rows are dealt in turn, which lets `follow` go on as they end. Any other job is cut into stretches.
 */
function shareOut({ length, rowOf }: Job, threads: number): number[][] {
  const shares = Array.from({ length: threads }, (): number[] => [])
  for (let list = 0; list < length; list++)
    shares[rowOf ? rowOf(list) % threads : Math.floor((list * threads) / length)].push(list)
  return shares
}

export class Crew {
  readonly board: Board
  /** In milliseconds. With more threads than cores, one that spins only holds up another. */
  readonly spin: number
  /** Why the workers are gone. */
  end: Error | undefined
  private readonly workers: Thread[] = []
  private readonly table = new Block()
  /** Not the context's, which may move while they work. */
  private readonly scratch = new Block()
  /** The kernels that the workers have, the newest that there was by then, and how much memory they know of. */
  private readonly kernels = new Map<number, Kernel>()
  private lastKernelId = 0
  private memoryBytes = 0

  constructor(threads: number) {
    this.board = createBoard(threads)
    this.spin = threads > countCores() ? 0 : SPIN
  }

  /** Rejects if the worker cannot start. */
  hire(engines: Engine[]): Promise<void> {
    return new Promise((resolve, reject) => {
      const { thread, ready } = spawn(engines, {
        message: () => resolve(ready()),
        death: (cause) => {
          this.dismiss(new Error(`A worker of the pool died: ${cause}.`, { cause }))
          reject(cause)
        },
      })
      this.workers.push(thread)
    })
  }

  /** Offers a job's lists, when no other is under way. Gives each one's entry: a word of the heap with what is left of it. */
  post(context: ContextState, job: Job): Int32Array {
    const { shares, unfinished, halt } = this.board
    this.table.fit(context.heap, job.length * 4)
    this.update(context)
    const { ints } = context.heap
    const entries = new Int32Array(job.length)
    let entry = this.table.address >> 2
    Atomics.store(halt, 0, 0)
    Atomics.store(unfinished, 0, job.length)
    shareOut(job, shares.length).forEach((lists, thread) => {
      for (const list of lists) ints[(entries[list] = entry++)] = job[list]
      Atomics.store(shares[thread].tableEnd, 0, entry)
      Atomics.store(shares[thread].unclaimed, 0, lists.length)
    })
    this.ring()
    return entries
  }

  isIdle(): boolean {
    return !Atomics.load(this.board.unfinished, 0)
  }

  /** Whether there are workers, and they are in the middle of a job. */
  isBusy(): boolean {
    return !this.end && !this.isIdle()
  }

  /** Blocks until the job is done, or for that many milliseconds. */
  waitForLists(timeout: number): void {
    const left = Atomics.load(this.board.unfinished, 0)
    if (left) Atomics.wait(this.board.unfinished, 0, left, timeout)
  }

  /** Withdraws the lists that nobody has taken, and stops the others after the call that each is at. */
  cancel(): void {
    Atomics.store(this.board.halt, 0, 1)
    settle(this.board, withdraw(this.board))
  }

  /** Once a job is over, gives what a worker's kernel threw in it, if any did. */
  takeError(): Error | undefined {
    const { failures, failureText } = this.board
    if (!Atomics.exchange(failures, 0, 0)) return undefined
    return new Error(String.fromCharCode(...failureText).split('\0')[0])
  }

  dismiss(reason: Error): void {
    this.end ??= reason
    // Waiting for an update that never comes takes them back to their event loops, where browsers end them at once.
    Atomics.add(this.board.updates, 0, 1)
    this.ring()
    // Machine code cannot be interrupted, so the kernels are kept from the collector until the workers have ended.
    const ending = this.workers.splice(0).map((worker) => worker.terminate())
    if (ending.length) void Promise.allSettled(ending).then(() => this.kernels.clear())
  }

  ring(): void {
    Atomics.add(this.board.bell, 0, 1)
    Atomics.notify(this.board.bell, 0)
  }

  private update({ heap, kernelsById, lastKernelId, scratchBytes }: ContextState): void {
    const { board, kernels, workers, spin } = this
    const moved = this.scratch.fit(heap, scratchBytes * workers.length)
    const hasSameKernels = lastKernelId === this.lastKernelId && kernelsById.size === kernels.size
    if (!moved && hasSameKernels && this.memoryBytes === heap.bytes.length) return

    const added: Update['added'] = []
    const dropped: number[] = []
    for (const id of kernels.keys()) if (!kernelsById.has(id)) dropped.push(id)
    for (const { id, name, engine, data, portable } of kernelsById.values())
      if (!kernels.has(id)) added.push({ id, name, engine, data, portable })
    for (const id of dropped) kernels.delete(id)
    for (const { id } of added) kernels.set(id, kernelsById.get(id)!)
    this.lastKernelId = lastKernelId
    this.memoryBytes = heap.bytes.length
    Atomics.add(board.updates, 0, 1)
    const memory = heap.memory as WebAssembly.Memory
    workers.forEach((worker, i) => {
      const scratch = this.scratch.address + i * scratchBytes
      worker.postMessage({ board, thread: i + 1, memory, scratch, added, dropped, spin })
    })
  }
}
