// The registers on which the constant folder and the interpreter run ops, and the loops over their lanes.

/** The registers as one lane of a quad sees them: the word at a quad's address is its own. */
export interface Lane {
  floats: Float32Array
  ints: Int32Array
  uints: Uint32Array
}

export type Lanes = Record<'x' | 'y' | 'z' | 'w', Lane>

/**
 * All four have the same length, so an engine checks an address once for the whole quad. It also treats the arrays as
 * constants if they come from a parameter of a function that is called once, which halves the cost of an op.
 */
export const lanes = createLanes(2 ** 19)
export const registers = lanes.x

// The first register starts with a list of quads, each as its first lane. Then come the folder's result and
// arguments, and a quad that stays 0.
export const FOLDED = 128
export const ZEROS = 132

function createLanes(words: number): Lanes {
  const buffer = new ArrayBuffer(words * 4 + 12)
  const [x, y, z, w] = [0, 4, 8, 12].map((offset) => ({
    floats: new Float32Array(buffer, offset, words),
    ints: new Int32Array(buffer, offset, words),
    uints: new Uint32Array(buffer, offset, words),
  }))
  return { x, y, z, w }
}

export function reserveRegisters(words: number): void {
  if (words <= registers.ints.length) return
  for (const [name, lane] of Object.entries(createLanes(words))) Object.assign(lanes[name as 'x'], lane)
}

/** A stretch of the list of quads. */
export interface Stretch {
  start: number
  end: number
  /** If the quads lie side by side, their first lane and the one after them. Otherwise `high` is 0. */
  low: number
  high: number
}

/** An op with its registers. */
export interface Step {
  run: Run
  /** The result's register, and how many words on from it the arguments' are. One that is missing is at 0. */
  d: number
  a: number
  b: number
  c: number
  imm: number
  /** If 0, the op runs only for the first lane of a quad. */
  wide: number
  quads: Stretch
}

/** Gives the step to go on with, if that is not the next. */
export type Run = (step: Step) => number | void

/** What an op does at word `i` of its result. Its sums end in `| 0`, which saves checking them for overflow. */
export type Meaning = (lane: Lane, i: number, step: Step) => unknown

/**
 * Gives a way to run an op on the first quad, and one for its step's quads.
 * An engine only inlines `meaning` into a loop that has seen no other, and the interpreter may not generate code. So
 * our build puts a copy of this at each call (tools/copy-loops.ts), and it may name only its parameters.
 */
export const lanewise = ({ x, y, z, w }: Lanes, meaning: Meaning): Run[] => {
  const quad = (i: number, step: Step): void => {
    meaning(x, i, step)
    if (!step.wide) return
    meaning(y, i, step)
    meaning(z, i, step)
    meaning(w, i, step)
  }
  return [
    (step) => quad(step.d, step),
    (step) => {
      // oxlint-disable-next-line prefer-const -- one statement makes the copies shorter
      let { start, end, low, high } = step.quads
      if (high) for (low += step.d, high += step.d; low < high; low = (low + 4) | 0) quad(low, step)
      else for (; start < end; start++) quad((x.ints[start] + step.d) | 0, step)
    },
  ]
}

export const createStep = (
  run: Run,
  [d = 0, a = d, b = d, c = d]: number[] = [],
  quads?: Stretch,
  wide = 0,
  imm = 0,
): Step => ({ run, d, a: a - d, b: b - d, c: c - d, imm, wide, quads: quads! })
