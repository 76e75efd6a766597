// A step is an op with its registers. These are the loops that apply one to lanes.
import type { OpInfo } from '../../../ir/ops.ts'
import type { Stretch } from './quads.ts'
import type { Lane, Lanes } from './registers.ts'

export interface Step {
  run: RunStep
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

/** Gives the index of the step to go on with, if that is not the next. */
export type RunStep = (step: Step) => number | void

/** Two ways to run an op: for the first quad alone, and for its step's quads. */
export type Runs = [once: RunStep, each: RunStep]

/** What an op does at word `at` of its result. Sums of indices end in `| 0`, which saves checking them for overflow. */
export type LaneAction = (lane: Lane, at: number, step: Step) => unknown

export const createStep = (
  run: RunStep,
  [d = 0, a = d, b = d, c = d]: number[] = [],
  quads?: Stretch,
  wide = 0,
  imm = 0,
): Step => ({ run, d, a: a - d, b: b - d, c: c - d, imm, wide, quads: quads! })

export function execute(steps: Step[]): void {
  for (let at = 0; at < steps.length;) {
    const step = steps[at++]
    at = step.run(step) ?? at
  }
}

/**
 * Gives a function that calls the next of `copies` each time. A JavaScript engine only inlines an op into a loop that
 * has seen no other, and the interpreter may not generate code. So our build puts many copies of a function's text in
 * the place of its name here (tools/copy-loops.ts), and such a function may name only its parameters.
 */
function copiesOf<Args extends unknown[], Result>(
  ...copies: ((...args: Args) => Result)[]
): (...args: Args) => Result {
  let next = 0
  return (...args) => copies[next++ % copies.length](...args)
}

export const loopOver = ({ x, y, z, w }: Lanes, action: LaneAction): Runs => {
  const quad = (at: number, step: Step): void => {
    action(x, at, step)
    if (!step.wide) return
    action(y, at, step)
    action(z, at, step)
    action(w, at, step)
  }
  return [
    (step) => quad(step.d, step),
    (step) => {
      const { start, end, low, high } = step.quads
      const { d } = step
      if (high)
        for (let at = (low + d) | 0, last = (high + d) | 0; at < last; at = (at + 4) | 0) quad(at, step)
      else for (let listed = start; listed < end; listed++) quad((x.i[listed] + d) | 0, step)
    },
  ]
}

/** `views` says how the result and each argument are read. */
export const applyMeaning =
  (meaning: NonNullable<OpInfo['meaning']>, ...[result, first, second, third]: (keyof Lane)[]): LaneAction =>
  (lane, at, step) =>
    (lane[result][at] = meaning(
      lane[first][(at + step.a) | 0],
      second && lane[second][(at + step.b) | 0],
      third && lane[third][(at + step.c) | 0],
    ))

export const loopOverCopy = /* @__PURE__ */ copiesOf(loopOver)
export const applyMeaningCopy = /* @__PURE__ */ copiesOf(applyMeaning)
