// All that a worker does. It is started from the text of `serve`, which may therefore name only its arguments and
// globals, and keeps to syntax for which no bundler adds a helper: no inner named functions, spread or `for of`.
import type { Attach, Run } from '../../kernels/engine.ts'
import type { runCalls } from '../core/calls.ts'
import type { Kernel } from '../core/kernel-cache.ts'
import type { Board, claim, settle, withdraw } from './board.ts'

/** Brings a worker up to date with its context. */
export interface Update {
  board: Board
  /** The worker's number among the board's threads. */
  thread: number
  memory: WebAssembly.Memory
  /** The address of this worker's own scratch memory. */
  scratch: number
  added: Pick<Kernel, 'id' | 'name' | 'engine' | 'data' | 'portable'>[]
  dropped: number[]
  /** How many milliseconds it looks out for more work before it sleeps. */
  spin: number
}

export interface Tools {
  claim: typeof claim
  settle: typeof settle
  withdraw: typeof withdraw
  /** By the engine's name. */
  attach: Record<string, Attach>
  runCalls: typeof runCalls
}

/** Sends one message, when it is ready. */
export function serve(port: MessagePort, tools: Tools): void {
  const kernels = new Map<number, { name: string; run: Run; data: number }>()
  let updates = 0
  let entry = 0
  port.addEventListener('message', (event: MessageEvent<Update>) => {
    const update = event.data
    const board = update.board
    update.dropped.forEach((id) => kernels.delete(id))
    update.added.forEach((kernel) =>
      kernels.set(kernel.id, {
        name: kernel.name,
        data: kernel.data,
        run: tools.attach[kernel.engine](kernel.portable as never, update.memory),
      }),
    )
    // Another thread's growing of the memory is sure to show here only after this.
    update.memory.grow(0)
    const ints = new Int32Array(update.memory.buffer)
    updates++

    for (;;) {
      const bell = Atomics.load(board.bell, 0)
      // A list that is claimed just as an update is sent is kept until that arrives.
      if (Atomics.load(board.updates, 0) !== updates) return
      if (entry) {
        try {
          Atomics.store(ints, entry, tools.runCalls(ints, kernels, update.scratch, ints[entry], board.halt))
        } catch (error) {
          if (Atomics.add(board.failures, 0, 1) === 0) {
            const text = (error as Error).message + '\0'
            for (let i = 0; i < text.length; i++) board.failureText[i] = text.charCodeAt(i)
          }
          tools.settle(board, tools.withdraw(board))
        }
        entry = 0
        tools.settle(board, 1)
      } else if (!(entry = tools.claim(board, update.thread))) {
        const until = performance.now() + update.spin
        while (Atomics.load(board.bell, 0) === bell && performance.now() < until);
        if (Atomics.load(board.bell, 0) === bell) Atomics.wait(board.bell, 0, bell)
      }
    }
  })
  port.postMessage(null)
}
