// How the interpreter runs each op. Primitives take their meaning from the op table.
import { ATOMICS, COMPARE_EXCHANGE } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS, PRIMITIVES } from '../../../ir/ops.ts'
import { BATCH_SIDE } from '../../batch.ts'
import type { Memory } from '../../engine.ts'
import { isSame, lanes, registers, type Lane } from './registers.ts'
import { applyMeaningCopy, loopOverCopy, type LaneAction, type Runs, type RunStep } from './steps.ts'

export interface InterpretedOp {
  runs: Runs
  /**
   * Set for an op that does a whole quad when it runs for the first lane. It reads every lane of so many arguments,
   * and only the first of the rest, which are addresses.
   */
  wholeArguments?: number
}

const byLane = (action: LaneAction): InterpretedOp => ({ runs: loopOverCopy(lanes, action) })
const byQuad = (wholeArguments: number, action: LaneAction): InterpretedOp => ({
  ...byLane(action),
  wholeArguments,
})

/** The memory of the kernel that is running. */
let view: DataView

export function useMemory({ buffer }: Memory): void {
  if (view?.buffer !== buffer) view = new DataView(buffer)
}

const load = byLane(({ i }, at, { a, imm }) => (i[at] = view.getInt32((i[(at + a) | 0] + imm) | 0, true)))

// The first two lanes of a quad are at one address, and the others at a second, or else after them.
const loadPairs = byQuad(0, ({ i }, at, { a, b, imm }) => {
  const low = (i[(at + a) | 0] + imm) | 0
  const high = b ? (i[(at + b) | 0] + imm) | 0 : low + 8
  i[at] = view.getInt32(low, true)
  i[at | 1] = view.getInt32(low + 4, true)
  i[at | 2] = view.getInt32(high, true)
  i[at | 3] = view.getInt32(high + 4, true)
})

const storePairs = byQuad(1, ({ i }, at, { a, b, c, imm }) => {
  const low = (i[(at + b) | 0] + imm) | 0
  const high = c ? (i[(at + c) | 0] + imm) | 0 : low + 8
  const value = (at + a) | 0
  view.setInt32(low, i[value], true)
  view.setInt32(low + 4, i[value | 1], true)
  view.setInt32(high, i[value | 2], true)
  view.setInt32(high + 4, i[value | 3], true)
})

const any: RunStep = ({ d, a, quads: { start, end } }) => {
  while (start < end && isSame(registers.i[start] + d + a)) start++
  registers.i[d] = start < end ? -1 : 0
}

const reduce: RunStep = ({ d, a, b, imm, quads: { start, end } }) => {
  const { f, i } = registers
  for (let at = d; at < d + 4; at++) {
    f[at] = f[at + a]
    for (let listed = start; listed < end; listed++)
      f[at] = OPS[imm].meaning!(f[at], f[at + b + i[listed]], 0)
  }
}

const trap: RunStep = () => {
  throw new Error('unreachable')
}

const [copyOnce, copyEach] = byLane(({ i }, at, { a }) => (i[at] = i[(at + a) | 0])).runs
const copy: InterpretedOp = {
  runs: [
    copyOnce,
    (step) => {
      const { low, high } = step.quads
      const source = step.d + step.a
      if (high) registers.i.copyWithin(step.d + low, source + low, source + high)
      else copyEach(step)
    },
  ],
}

export const INTERPRETED: Record<number, InterpretedOp | undefined> = {
  [Op.Var]: copy,
  [Op.Set]: copy,
  [Op.Get]: copy,
  [Op.Pass]: copy,
  [Op.Take]: copy,
  [Op.Load]: load,
  [Op.Reload]: load,
  [Op.LoadQuad]: loadPairs,
  [Op.LoadPairs]: loadPairs,
  [Op.ReloadQuad]: loadPairs,
  [Op.ReloadPairs]: loadPairs,
  [Op.StoreQuad]: storePairs,
  [Op.StorePairs]: storePairs,
  [Op.Store]: byLane(({ i }, at, { a, b, imm }) =>
    view.setInt32((i[(at + b) | 0] + imm) | 0, i[(at + a) | 0], true),
  ),
  [Op.Exchange]: byLane(({ i }, at, { a, b, c, imm }) => {
    const word = new Int32Array(view.buffer, i[at + a], 1)
    i[at] =
      imm === COMPARE_EXCHANGE
        ? Atomics.compareExchange(word, 0, i[at + c], i[at + b])
        : Atomics[ATOMICS[imm] as 'add'](word, 0, i[at + b])
  }),
  [Op.Shuffle]: byQuad(2, ({ i }, at, { a, b, imm }) => {
    i[at] = i[(at + ((imm >> 12) & 4 ? b : a)) | ((imm >> 12) & 3)]
    i[at | 1] = i[(at + ((imm >> 8) & 4 ? b : a)) | ((imm >> 8) & 3)]
    i[at | 2] = i[(at + ((imm >> 4) & 4 ? b : a)) | ((imm >> 4) & 3)]
    i[at | 3] = i[(at + (imm & 4 ? b : a)) | (imm & 3)]
  }),
  [Op.Extract]: byQuad(1, ({ i }, at, { a, imm }) => (i[at] = i[(at + a) | imm])),
  [Op.LaneBits]: byQuad(1, ({ i }, at, { a }) => {
    const mask = (at + a) | 0
    i[at] = (i[mask] & 1) | (i[mask | 1] & 2) | (i[mask | 2] & 4) | (i[mask | 3] & 8)
  }),
  [Op.Any]: { runs: [any, any], wholeArguments: 1 },
  [Op.Reduce]: { runs: [reduce, reduce], wholeArguments: 2 },
  [Op.Trap]: { runs: [trap, trap] },
}

for (const { op, types, meaning } of Object.values(PRIMITIVES)) {
  const views = [...types.replace(/m/g, 'i')] as (keyof Lane)[]
  INTERPRETED[op] = byLane(applyMeaningCopy(meaning, ...views))
}

// Steps of the interpreter's own.

/** Repeats a quad's first lane. */
export const splat = byLane(({ i }, at) => (i[at | 1] = i[at | 2] = i[at | 3] = i[at]))

/** Give each quad the value of its column, of its row, or of the first quad. `imm` is the register that holds those. */
export const spreadColumns = byLane(({ i }, at, { imm }) => (i[at] = i[imm | (at & (BATCH_SIDE * 4 - 1))]))
export const spreadRows = byLane(
  ({ i }, at, { imm }) => (i[at] = i[imm | ((at >> 3) & (BATCH_SIDE * 4 - 4))]),
)
export const spreadFirst = byLane(({ i }, at, { imm }) => (i[at] = i[imm]))

/** A `Get` after a `Memo`, whose register holds how far each quad is from its leader. */
export const followLeader = byLane(({ i }, at, { a, b }) => (i[at] = i[(at + a + i[(at + b) | 0]) | 0]))

/** A quad's leader is the last one whose keys differ from those before it. */
export const findLeaders =
  (keys: number[]): RunStep =>
  ({ d, quads: { start, end } }) => {
    for (let leader = registers.i[start]; start < end; start++) {
      const quad = registers.i[start]
      for (const key of keys) if (!isSame(key + quad, key + leader)) leader = quad
      registers.i[d + quad] = leader - quad
    }
  }

const terms = { scale: 0.5, bias: 0.5 }
const [, scaleAndBias] = byLane(
  ({ f }, at, { a }) => (f[at] = f[(at + a) | 0] * terms.scale + terms.bias),
).runs
const runLinear: RunStep = (step) => {
  terms.scale = registers.f[step.d + step.b]
  terms.bias = registers.f[step.d + step.c] * step.imm
  scaleAndBias(step)
}

/** `a * b + c * imm`, where `b` and `c` are the same in all lanes and so are read only once. */
export const linear: InterpretedOp = { runs: [runLinear, runLinear] }
