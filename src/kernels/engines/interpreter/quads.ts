// Which quads run. The first register starts with a list of them, each as the index of its first lane: the first
// `BATCH_SIDE` quads, for steps by column or by row, and after those the ones that are running.
import { BATCH_QUADS, BATCH_SIDE } from '../../batch.ts'
import { isSame, registers } from './registers.ts'

/** A stretch of the list. */
export interface Stretch {
  start: number
  end: number
  /** If the quads lie side by side, their first lane and the one after them. Otherwise `high` is 0. */
  low: number
  high: number
}

/** The first so many quads. */
export const firstQuads = (end: number): Stretch => ({ start: 0, end, low: 0, high: end * 4 })

export const running: Stretch = firstQuads(0)

/** For each quad, how many masked regions deep it still runs. */
const levels = new Int32Array(BATCH_QUADS)

/** Makes a stretch of the list the quads that run. */
export function select(start: number, end: number): void {
  const low = registers.i[start]
  const high = low + (end - start) * 4
  running.start = start
  running.end = end
  running.low = low
  running.high = registers.i[end - 1] === high - 4 ? high : 0
}

/** Runs the quads that have reached a level, and says whether there are any. */
export function runLevel(level: number): boolean {
  let end = BATCH_SIDE
  for (let quad = 0; quad < BATCH_QUADS; quad++) {
    registers.i[end] = quad * 4
    end += +(levels[quad] >= level)
  }
  select(BATCH_SIDE, end)
  return end > BATCH_SIDE
}

export function narrow(count: number): void {
  levels.fill(-1).fill(0, 0, count)
  runLevel(0)
}

/** Moves the running quads to a level: all of them, or those for which "a register is 0" is as `ifZero` says. */
export function moveToLevel(level: number, register?: number, ifZero?: boolean): void {
  for (let at = BATCH_SIDE; at < running.end; at++) {
    const quad = registers.i[at]
    if (!register || isSame(register + quad) === ifZero) levels[quad >> 2] = level
  }
}
