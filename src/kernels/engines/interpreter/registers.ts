// The interpreter's registers. Each has a word for every lane of a batch, and all of them lie in one buffer.
// It is one for the whole thread, since a JavaScript engine then treats its address and length as constants.
import { BATCH_QUADS } from '../../batch.ts'

export const LANES = BATCH_QUADS * 4

/** The registers as one lane of a quad sees them, by the letters of an op's `types`: the word at a quad's index is its own. */
export interface Lane {
  f: Float32Array
  i: Int32Array
  u: Uint32Array
}

/** All four have the same length, so an engine checks an index once for the whole quad. */
export type Lanes = Record<'x' | 'y' | 'z' | 'w', Lane>

export const lanes = createLanes(2 ** 19)
export const registers = lanes.x

/** A quad that stays 0. It is in the first register, after the list of quads. */
const ZEROS = 128

function createLanes(words: number): Lanes {
  const buffer = new ArrayBuffer(words * 4 + 12)
  const [x, y, z, w] = [0, 4, 8, 12].map((offset) => ({
    f: new Float32Array(buffer, offset, words),
    i: new Int32Array(buffer, offset, words),
    u: new Uint32Array(buffer, offset, words),
  }))
  return { x, y, z, w }
}

export function reserveRegisters(words: number): void {
  if (words <= registers.i.length) return
  for (const [name, lane] of Object.entries(createLanes(words))) Object.assign(lanes[name as 'x'], lane)
}

/** Compares the quads at two words, or one with zeros. */
export function isSame(at: number, other = ZEROS): boolean {
  const words = registers.i
  return !(
    (words[at] ^ words[other]) |
    (words[at | 1] ^ words[other | 1]) |
    (words[at | 2] ^ words[other | 2]) |
    (words[at | 3] ^ words[other | 3])
  )
}
