// What a pool's threads share besides the heap. `claim` and `settle` also run in workers: see spawn.ts.

/** Each field is a word on a cache line of its own. */
export type Board = Record<(typeof FIELDS)[number], Int32Array> & {
  /** The text of the job's first failure, ended by a 0. A message could not be read without a turn of the event loop. */
  failureText: Uint16Array
}

const FIELDS = [
  // How many lists of the job nobody has taken, and how many are not done.
  'unclaimed',
  'unfinished',
  // The word at which the job's table of lists ends. An entry becomes 0 when its list is done.
  'tableEnd',
  // Counts the updates that were sent. A worker runs nothing until it has read them all.
  'updates',
  // Changes whenever there is something new, and is what idle workers wait on.
  'bell',
  // How many of the job's lists have failed on a worker.
  'failures',
] as const

const LINE = 128
const MAX_FAILURE_TEXT = 2048

export function createBoard(): Board {
  const buffer = new SharedArrayBuffer(FIELDS.length * LINE)
  const words = Object.fromEntries(FIELDS.map((name, i) => [name, new Int32Array(buffer, i * LINE, 1)]))
  return { ...words, failureText: new Uint16Array(new SharedArrayBuffer(2 * MAX_FAILURE_TEXT)) } as Board
}

/** Takes the next list and gives its entry in the table, or 0. The job cannot end until the list is settled. */
export function claim(board: Board): number {
  for (let left; (left = Atomics.load(board.unclaimed, 0));) {
    if (Atomics.compareExchange(board.unclaimed, 0, left, left - 1) === left)
      return Atomics.load(board.tableEnd, 0) - left
  }
  return 0
}

/** Counts lists as done. */
export function settle(board: Board, lists: number): void {
  if (Atomics.sub(board.unfinished, 0, lists) === lists) Atomics.notify(board.unfinished, 0)
}
