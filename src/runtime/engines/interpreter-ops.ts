// The meaning of the ops that are no primitives: copies, those across a quad's lanes, and those on memory.
import * as Op from '../../ir/opcodes.ts'
import { registers, type Registers, type Run } from '../../ir/primitives.ts'
import { BATCH_QUADS, type Memory } from './engine.ts'

const LANES = BATCH_QUADS * 4

/** Repeats the first lanes all along the register. */
export const SPREAD = -1
/** Gives each row of the next register its own quad of this one. */
export const SPREAD_ROWS = -2

export let view: DataView

export function useMemory({ buffer }: Memory): void {
  if (view?.buffer !== buffer) view = new DataView(buffer)
}

export const laneOps = ((R: Registers): Record<number, Run> => {
  const load: Run = (i, n, d, a, _b, _c, offset) => {
    for (const words = view; i < n; i++) R.i[d | i] = words.getInt32((R.i[a | i] + offset) | 0, true)
  }
  /** The first two lanes of a quad come from the addresses in `a`, and the others from `b`, or else from after them. */
  const loadPairs: Run = (i, n, d, a, b, _c, offset) => {
    for (const words = view; i < n; i += 2) {
      const address = ((i & 2 ? (b ? R.i[b | i] : R.i[a | i] + 8) : R.i[a | i]) + offset) | 0
      R.i[d | i] = words.getInt32(address, true)
      R.i[d | i | 1] = words.getInt32(address + 4, true)
    }
  }
  const storePairs: Run = (i, n, _d, a, b, c, offset) => {
    for (const words = view; i < n; i += 2) {
      const address = ((i & 2 ? (c ? R.i[c | i] : R.i[b | i] + 8) : R.i[b | i]) + offset) | 0
      words.setInt32(address, R.i[a | i], true)
      words.setInt32(address + 4, R.i[a | i | 1], true)
    }
  }
  return {
    [Op.Load]: load,
    [Op.Reload]: load,
    [Op.LoadQuad]: loadPairs,
    [Op.ReloadQuad]: loadPairs,
    [Op.LoadPairs]: loadPairs,
    [Op.ReloadPairs]: loadPairs,
    [Op.StoreQuad]: storePairs,
    [Op.StorePairs]: storePairs,
    [Op.Store](i, n, _d, a, b, _c, offset) {
      for (const words = view; i < n; i++) words.setInt32(R.i[b | i] + offset, R.i[a | i], true)
    },
    [Op.Shuffle](i, n, d, a, b, _c, pattern) {
      for (let lane = 0; lane < 4; lane++) {
        const pick = pattern >> (12 - 4 * lane)
        const source = (pick & 4 ? b : a) | (pick & 3)
        for (let quad = i; quad < n; quad += 4) R.i[d | lane | quad] = R.i[source | quad]
      }
    },
    [Op.Extract](i, n, d, a, _b, _c, lane) {
      for (; i < n; i++) R.i[d | i] = R.i[a | (i & -4) | lane]
    },
    [Op.LaneBits](i, n, d, a) {
      for (; i < n; i += 4) {
        let bits = 0
        for (let lane = 0; lane < 4; lane++) bits |= (R.i[a | i | lane] >>> 31) << lane
        for (let lane = 0; lane < 4; lane++) R.i[d | i | lane] = bits
      }
    },
    [Op.Any](i, n, d, a) {
      while (i < n && !R.i[a | i]) i++
      R.i.fill(i < n ? -1 : 0, d, d + 4)
    },
    [Op.Get](i, n, d, a) {
      if (n - i > 32) R.i.copyWithin(d + i, a + i, a + n)
      else for (; i < n; i++) R.i[d | i] = R.i[a | i]
    },
    [Op.Trap]() {
      // As wasm words it.
      throw new Error('unreachable')
    },
    [SPREAD](_i, n, d) {
      for (; n < LANES; n *= 2) R.i.copyWithin(d + n, d, d + n)
    },
    [SPREAD_ROWS](i, _n, d) {
      for (; i < LANES; i++) R.i[(d + LANES) | i] = R.i[d | ((i >> 5) << 2) | (i & 3)]
    },
  }
})(registers)
