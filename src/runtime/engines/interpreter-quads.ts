// Keeps the interpreter's list of the quads that matter.
import { registers as R, ZEROS, type Stretch } from '../../ir/lanes.ts'
import { BATCH_QUADS, BATCH_SIDE } from './engine.ts'

/** Their stretch of the list. Before it come the first few quads, for values that need no more. */
export const matter: Stretch = stretchOf(0)

/** The first so many quads. */
export function stretchOf(end: number): Stretch {
  return { start: 0, end, low: 0, high: end * 4 }
}

/** Makes a part of the list the quads that matter. */
export function select(start: number, end: number): void {
  const low = R.ints[start]
  const high = low + (end - start) * 4
  matter.start = start
  matter.end = end
  matter.low = low
  matter.high = R.ints[end - 1] === high - 4 ? high : 0
}

/** For each quad, how many masked regions deep it still matters. */
export const levels = new Int32Array(BATCH_QUADS)

/** Lists the quads that matter at a level, and says whether there are any. */
export function list(level: number): boolean {
  let end = BATCH_SIDE
  for (let quad = 0; quad < BATCH_QUADS; quad++) {
    R.ints[end] = quad * 4
    end += +(levels[quad] >= level)
  }
  select(BATCH_SIDE, end)
  return end > BATCH_SIDE
}

/** Compares the quads at two words. */
export function isSame(i: number, j = ZEROS): boolean {
  const { ints } = R
  return !(
    (ints[i] ^ ints[j]) |
    (ints[i | 1] ^ ints[j | 1]) |
    (ints[i | 2] ^ ints[j | 2]) |
    (ints[i | 3] ^ ints[j | 3])
  )
}

/** Gives a level to the listed quads in which a mask is empty, or else to those in which it is not. Without one, to all. */
export function sift(level: number, mask?: number, ifEmpty?: boolean): void {
  for (let at = BATCH_SIDE; at < matter.end; at++)
    if (!mask || isSame(mask + R.ints[at]) === ifEmpty) levels[R.ints[at] >> 2] = level
}
