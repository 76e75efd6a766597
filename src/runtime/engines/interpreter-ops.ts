// The meaning of the ops that are no primitives: copies, those across a quad's lanes, and those on memory.
import { lanes, lanewise, registers, type Run } from '../../ir/lanes.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS, type Memory } from './engine.ts'
import { isSame } from './interpreter-quads.ts'

export const LANES = BATCH_QUADS * 4

/** Copies a value to more quads. Of a quad's address it keeps the bits in `imm`, and adds its row's if `a` is `-LANES`. */
export const SPREAD = 0
/** `a * b + c * imm`, where `b` and `c` are the same in all lanes and so are read only once. */
export const LINEAR = 1
/** A `Get` after a `Memo`, which holds how far each quad is from the one that did its work. */
export const GATHER = 2
/** Repeats a quad's first lane. */
export const SPLAT = 3

export let view: DataView

export function useMemory({ buffer }: Memory): void {
  if (view?.buffer !== buffer) view = new DataView(buffer)
}

/** These do a whole quad when they run for its first lane. */
export const isQuadwise = (op: number): boolean =>
  op === Op.Shuffle ||
  (op >= Op.Extract && op <= Op.StorePairs && op !== Op.Load && op !== Op.Reload && op !== Op.Store)

const load = lanewise(
  lanes,
  ({ ints }, i, { a, imm }) => (ints[i] = view.getInt32((ints[(i + a) | 0] + imm) | 0, true)),
)

// The first two lanes of a quad are at one address, and the others at a second, or else after them.
const loadPairs = lanewise(lanes, ({ ints }, i, { a, b, imm }) => {
  const low = (ints[(i + a) | 0] + imm) | 0
  const high = b ? (ints[(i + b) | 0] + imm) | 0 : low + 8
  ints[i] = view.getInt32(low, true)
  ints[i | 1] = view.getInt32(low + 4, true)
  ints[i | 2] = view.getInt32(high, true)
  ints[i | 3] = view.getInt32(high + 4, true)
})

const storePairs = lanewise(lanes, ({ ints }, i, { a, b, c, imm }) => {
  const low = (ints[(i + b) | 0] + imm) | 0
  const high = c ? (ints[(i + c) | 0] + imm) | 0 : low + 8
  view.setInt32(low, ints[(i += a)], true)
  view.setInt32(low + 4, ints[i | 1], true)
  view.setInt32(high, ints[i | 2], true)
  view.setInt32(high + 4, ints[i | 3], true)
})

const same = { scale: 0.5, bias: 0.5 }
const [, linear] = lanewise(
  lanes,
  ({ floats }, i, { a }) => (floats[i] = floats[(i + a) | 0] * same.scale + same.bias),
)
const [copyOne, copy] = lanewise(lanes, ({ ints }, i, { a }) => (ints[i] = ints[(i + a) | 0]))

const any: Run = ({ d, a, quads: { start, end } }) => {
  while (start < end && isSame(registers.ints[start] + d + a)) start++
  registers.ints[d] = start < end ? -1 : 0
}

export const laneOps: Record<number, Run[]> = {
  [SPREAD]: lanewise(
    lanes,
    ({ ints }, i, { a, imm }) => (ints[i] = ints[((i + a) & imm) | ((i >> 3) & (a >> 8) & 28)]),
  ),
  [GATHER]: lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[(i + a + ints[(i + b) | 0]) | 0])),
  [SPLAT]: lanewise(lanes, ({ ints }, i) => (ints[i | 1] = ints[i | 2] = ints[i | 3] = ints[i])),
  [Op.Store]: lanewise(lanes, ({ ints }, i, { a, b, imm }) =>
    view.setInt32((ints[(i + b) | 0] + imm) | 0, ints[(i + a) | 0], true),
  ),
  [Op.Shuffle]: lanewise(lanes, ({ ints }, i, { a, b, imm }) => {
    ints[i] = ints[(i + ((imm >> 12) & 4 ? b : a)) | ((imm >> 12) & 3)]
    ints[i | 1] = ints[(i + ((imm >> 8) & 4 ? b : a)) | ((imm >> 8) & 3)]
    ints[i | 2] = ints[(i + ((imm >> 4) & 4 ? b : a)) | ((imm >> 4) & 3)]
    ints[i | 3] = ints[(i + (imm & 4 ? b : a)) | (imm & 3)]
  }),
  [Op.LaneBits]: lanewise(
    lanes,
    ({ ints }, i, { a }) =>
      (ints[i] = (ints[(i += a)] & 1) | (ints[i | 1] & 2) | (ints[i | 2] & 4) | (ints[i | 3] & 8)),
  ),
  [Op.Load]: load,
  [Op.LoadQuad]: loadPairs,
  [Op.Reload]: load,
  [Op.ReloadQuad]: loadPairs,
  [Op.StoreQuad]: storePairs,
  [Op.StorePairs]: storePairs,
  [Op.Any]: [any, any],
  [Op.Get]: [
    copyOne,
    (step) => {
      const {
        d,
        a,
        quads: { low, high },
      } = step
      if (high) registers.ints.copyWithin(d + low, d + a + low, d + a + high)
      else copy(step)
    },
  ],
  [LINEAR]: [
    linear,
    (step) => {
      same.scale = registers.floats[step.d + step.b]
      same.bias = registers.floats[step.d + step.c] * step.imm
      linear(step)
    },
  ],
  [Op.Trap]: [
    () => {
      // As wasm words it.
      throw new Error('unreachable')
    },
  ],
}

/** A quad's leader is the last one whose keys differ from those before it. */
export const findLeaders =
  (keys: number[]): Run =>
  ({ d, quads: { start, end } }) => {
    for (let leader = registers.ints[start]; start < end; start++) {
      const quad = registers.ints[start]
      for (const key of keys) if (!isSame(key + quad, key + leader)) leader = quad
      registers.ints[d + quad] = leader - quad
    }
  }
