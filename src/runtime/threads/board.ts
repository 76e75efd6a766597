// What a pool's threads share besides the heap. `claim`, `settle` and `withdraw` also run in workers: see spawn.ts.

/** Each `Int32Array` is a word on a cache line of its own. */
export type Board = Record<(typeof FIELDS)[number], Int32Array> & {
  /** By thread, the pool's own first. */
  shares: Share[]
  /** The text of the job's first failure, ended by a 0. A message could not be read without a turn of the event loop. */
  failureText: Uint16Array
}

/** The lists of a job that one thread takes before it helps others. An entry of its table becomes 0 when that list is done. */
interface Share {
  /** How many nobody has taken. */
  unclaimed: Int32Array
  /** The word of the heap at which its table ends. */
  tableEnd: Int32Array
}

const FIELDS = [
  // How many lists of the job are not done.
  'unfinished',
  // Counts the updates that were sent. A worker runs nothing until it has read them all.
  'updates',
  // Changes whenever there is something new, and is what idle workers wait on.
  'bell',
  // Is set once the job is cancelled. A worker then leaves the rest of its list in that list's entry.
  'halt',
  // How many of the job's lists have failed on a worker.
  'failures',
] as const

const LINE = 128
const MAX_FAILURE_TEXT = 2048

export function createBoard(threads: number): Board {
  const buffer = new SharedArrayBuffer((FIELDS.length + 2 * threads) * LINE)
  let lines = 0
  const word = (): Int32Array => new Int32Array(buffer, lines++ * LINE, 1)
  return {
    ...Object.fromEntries(FIELDS.map((name) => [name, word()])),
    shares: Array.from({ length: threads }, () => ({ unclaimed: word(), tableEnd: word() })),
    failureText: new Uint16Array(new SharedArrayBuffer(2 * MAX_FAILURE_TEXT)),
  } as Board
}

/** Takes a thread's next list, or else another's, and gives its entry or 0. The job cannot end until it is settled. */
export function claim(board: Board, thread: number): number {
  for (let i = 0; i < board.shares.length; i++) {
    const share = board.shares[(thread + i) % board.shares.length]
    for (let left; (left = Atomics.load(share.unclaimed, 0));) {
      if (Atomics.compareExchange(share.unclaimed, 0, left, left - 1) === left)
        return Atomics.load(share.tableEnd, 0) - left
    }
  }
  return 0
}

/** Takes all the lists that are left, so that nobody runs them, and gives their count. They must be settled. */
export function withdraw(board: Board): number {
  return board.shares.reduce((lists, share) => lists + Atomics.exchange(share.unclaimed, 0, 0), 0)
}

/** Counts lists as done. */
export function settle(board: Board, lists: number): void {
  if (Atomics.sub(board.unfinished, 0, lists) === lists) Atomics.notify(board.unfinished, 0)
}
