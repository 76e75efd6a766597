// The table of ops: all that the builder and the engines need to know about one, as named properties. traits.ts has the rest.
import { PER_LANE, PER_QUAD, VARYING } from './ir.ts'
import * as Op from './opcodes.ts'

export interface OpInfo {
  op: number
  /** For a primitive, how the result and then each argument is read: float, int, unsigned or mask. */
  types: string
  /** What a primitive does in one lane. The result is rounded, or wraps round, to fit its type. */
  meaning: ((a: number, b: number, c: number) => number) | undefined
  /** The shape of its result, from the union of its arguments' shapes. */
  shape: (ofArguments: number) => number

  hasResult: boolean
  /** It gives the same value wherever it stands, so it may be shared and moved. */
  isPure: boolean
  /** It must run even if nothing uses its value. */
  hasEffect: boolean

  /** It is in no body, and visible everywhere. */
  isLeaf: boolean
  isRegion: boolean
  /** It declares, sets or reads a phi. */
  isPhi: boolean

  commutative: boolean
  /** The bits of a second argument that give the first as the result, and those that give themselves. */
  identity: number | undefined
  absorbing: number | undefined
  /** Its second argument is a count of bits. */
  isShift: boolean
}

type Row = Partial<OpInfo> & Pick<OpInfo, 'op'>

const ONE = 0x3f800000

/** Keyed by the builder's method for each. */
// prettier-ignore
export const PRIMITIVES = {
  fadd: { op: Op.FAdd, types: 'fff', meaning: (a, b) => a + b, commutative: true },
  fsub: { op: Op.FSub, types: 'fff', meaning: (a, b) => a - b, identity: 0 },
  fmul: { op: Op.FMul, types: 'fff', meaning: (a, b) => a * b, commutative: true, identity: ONE },
  fdiv: { op: Op.FDiv, types: 'fff', meaning: (a, b) => a / b, identity: ONE },
  /** Like `fmax`, it gives its first argument when either is NaN. */
  fmin: { op: Op.FMin, types: 'fff', meaning: (a, b) => (b < a ? b : a) },
  fmax: { op: Op.FMax, types: 'fff', meaning: (a, b) => (a < b ? b : a) },
  fsqrt: { op: Op.FSqrt, types: 'ff', meaning: Math.sqrt },
  fabs: { op: Op.FAbs, types: 'ff', meaning: Math.abs },
  fneg: { op: Op.FNeg, types: 'ff', meaning: (a) => -a },
  ffloor: { op: Op.FFloor, types: 'ff', meaning: Math.floor },
  fceil: { op: Op.FCeil, types: 'ff', meaning: Math.ceil },
  ftrunc: { op: Op.FTrunc, types: 'ff', meaning: Math.trunc },
  fround: { op: Op.FRound, types: 'ff', meaning: roundToEven },
  feq: { op: Op.FEq, types: 'mff', meaning: (a, b) => mask(a === b), commutative: true },
  fne: { op: Op.FNe, types: 'mff', meaning: (a, b) => mask(a !== b), commutative: true },
  flt: { op: Op.FLt, types: 'mff', meaning: (a, b) => mask(a < b) },
  fle: { op: Op.FLe, types: 'mff', meaning: (a, b) => mask(a <= b) },

  itof: { op: Op.IToF, types: 'fi', meaning: (a) => a },
  utof: { op: Op.UToF, types: 'fu', meaning: (a) => a },
  /** Like `ftou`, it saturates, and makes 0 of NaN. */
  ftoi: { op: Op.FToI, types: 'if', meaning: (a) => Math.min(Math.max(a, -0x80000000), 0x7fffffff) },
  ftou: { op: Op.FToU, types: 'uf', meaning: (a) => Math.min(Math.max(a, 0), 0xffffffff) },

  iadd: { op: Op.IAdd, types: 'iii', meaning: (a, b) => a + b, commutative: true, identity: 0 },
  isub: { op: Op.ISub, types: 'iii', meaning: (a, b) => a - b, identity: 0 },
  imul: { op: Op.IMul, types: 'iii', meaning: Math.imul, commutative: true, identity: 1, absorbing: 0 },
  umulHigh: { op: Op.UMulHigh, types: 'uuu', meaning: highWordOfProduct, commutative: true },
  /** Like `udiv`, it must never be given a divisor of 0, nor -2^31 over -1. */
  idiv: { op: Op.IDiv, types: 'iii', meaning: (a, b) => a / b },
  udiv: { op: Op.UDiv, types: 'uuu', meaning: (a, b) => a / b },
  imin: { op: Op.IMin, types: 'iii', meaning: (a, b) => Math.min(a, b), commutative: true },
  imax: { op: Op.IMax, types: 'iii', meaning: (a, b) => Math.max(a, b), commutative: true },
  umin: { op: Op.UMin, types: 'uuu', meaning: (a, b) => Math.min(a, b), commutative: true },
  umax: { op: Op.UMax, types: 'uuu', meaning: (a, b) => Math.max(a, b), commutative: true },
  ieq: { op: Op.IEq, types: 'mii', meaning: (a, b) => mask(a === b), commutative: true },
  ilt: { op: Op.ILt, types: 'mii', meaning: (a, b) => mask(a < b) },
  ult: { op: Op.ULt, types: 'muu', meaning: (a, b) => mask(a < b) },

  and: { op: Op.And, types: 'iii', meaning: (a, b) => a & b, commutative: true, identity: -1, absorbing: 0 },
  or: { op: Op.Or, types: 'iii', meaning: (a, b) => a | b, commutative: true, identity: 0, absorbing: -1 },
  xor: { op: Op.Xor, types: 'iii', meaning: (a, b) => a ^ b, commutative: true, identity: 0 },
  not: { op: Op.Not, types: 'ii', meaning: (a) => ~a },
  andNot: { op: Op.AndNot, types: 'iii', meaning: (a, b) => a & ~b, identity: 0 },
  /** Shifts take their count modulo 32. */
  shl: { op: Op.Shl, types: 'iii', meaning: (a, b) => a << b, identity: 0, isShift: true },
  ishr: { op: Op.IShr, types: 'iii', meaning: (a, b) => a >> b, identity: 0, isShift: true },
  ushr: { op: Op.UShr, types: 'iii', meaning: (a, b) => a >>> b, identity: 0, isShift: true },
  select: { op: Op.Select, types: 'imii', meaning: (m, a, b) => (a & m) | (b & ~m) },

  mul16: { op: Op.Mul16, types: 'iii', meaning: (a, b) => (Math.imul(a, b) & 0xffff) | Math.imul(a & -65536, b >> 16) },
  /** The count is a constant below 16. */
  ushr16: { op: Op.UShr16, types: 'iii', meaning: (a, b) => (a >>> b) & Math.imul(0xffff >> b, 0x10001), isShift: true },
  /** The sum of the signed products of the lower halves and of the upper. */
  dot16: { op: Op.Dot16, types: 'iii', meaning: (a, b) => Math.imul((a << 16) >> 16, (b << 16) >> 16) + Math.imul(a >> 16, b >> 16) },
  /** Unsigned sums, which stop at 65535. */
  addClamped16: { op: Op.AddClamped16, types: 'iii', meaning: (a, b) => Math.min((a & 0xffff) + (b & 0xffff), 0xffff) | (Math.min((a >>> 16) + (b >>> 16), 0xffff) << 16) },
  lowHalves: { op: Op.LowHalves, types: 'iii', meaning: (a, b) => (a & 0xffff) | (b << 16) },
  highHalves: { op: Op.HighHalves, types: 'iii', meaning: (a, b) => (a >>> 16) | (b & -65536) },
} satisfies Record<string, Row>

// Kinds of op that are not pure: a value that depends on where it stands, and what gives no value.
const PINNED = { isPure: false }
const CONTROL = { ...PINNED, hasResult: false }
const REGION = { ...CONTROL, isRegion: true }
const EFFECT = { ...CONTROL, hasEffect: true }
const LEAF = { isLeaf: true }

// Shapes of results. Memory that may change is read by each quad in its turn, and not once for a column or a row.
const sameInQuad = (shape: number): number => shape & PER_QUAD
const byLane = (shape: number): number => shape | PER_LANE
const reread = (shape: number): number => (shape & PER_QUAD ? shape | PER_QUAD : shape)
const rereadByLane = (shape: number): number => byLane(reread(shape))
const varying = (): number => VARYING

const OTHERS: Row[] = [
  { op: Op.Const, ...LEAF },
  { op: Op.Var, ...PINNED, isPhi: true },
  { op: Op.Set, ...CONTROL, isPhi: true },
  { op: Op.Get, ...PINNED, isPhi: true },
  { op: Op.Block, ...REGION },
  { op: Op.Loop, ...REGION },
  { op: Op.If, ...REGION },
  { op: Op.Break, ...CONTROL },
  { op: Op.Shuffle, shape: byLane },
  { op: Op.Pass, ...EFFECT },
  { op: Op.Take, ...PINNED, shape: varying },
  { op: Op.Call, ...EFFECT },
  { op: Op.Memo, ...PINNED, shape: () => PER_QUAD },
  { op: Op.Extract, shape: sameInQuad },
  { op: Op.Reduce, ...PINNED, shape: () => PER_LANE },

  { op: Op.Input },
  { op: Op.Output, ...EFFECT },
  { op: Op.Texture },
  { op: Op.Image, ...EFFECT, hasResult: true },
  { op: Op.Result },
  { op: Op.Sin },
  { op: Op.Cos },
  { op: Op.Exp2 },
  { op: Op.Log2 },
  { op: Op.Lookup },
  { op: Op.Read, ...PINNED },
  { op: Op.Write, ...EFFECT },
  { op: Op.Atomic, ...EFFECT, hasResult: true },
  { op: Op.SpaceSize },
  { op: Op.Discard, ...EFFECT },
  { op: Op.Interpolate },
  { op: Op.SampleOffset },
  { op: Op.Emit, ...EFFECT },
  { op: Op.EndPrimitive, ...EFFECT },
  { op: Op.Barrier, ...EFFECT },
  { op: Op.Observe, ...EFFECT },

  { op: Op.Param, ...LEAF },
  { op: Op.QuadIndex, ...LEAF },
  { op: Op.LaneIndex, ...LEAF },
  { op: Op.LaneBits, shape: sameInQuad },
  { op: Op.Interleave16, shape: byLane },
  { op: Op.Any, ...PINNED, shape: () => 0 },
  { op: Op.Load },
  { op: Op.LoadQuad, shape: byLane },
  { op: Op.LoadPairs, shape: byLane },
  { op: Op.Reload, ...PINNED, shape: reread },
  { op: Op.ReloadQuad, ...PINNED, shape: rereadByLane },
  { op: Op.ReloadPairs, ...PINNED, shape: rereadByLane },
  { op: Op.Store, ...EFFECT },
  { op: Op.StoreQuad, ...EFFECT },
  { op: Op.StorePairs, ...EFFECT },
  { op: Op.Exchange, ...EFFECT, hasResult: true, shape: varying },
  { op: Op.Active, ...PINNED, shape: varying },
  { op: Op.Ordered, ...REGION },
  { op: Op.Trap, ...EFFECT },
  { op: Op.Narrow, ...EFFECT },
  { op: Op.Focus, ...EFFECT },
  { op: Op.Sweep, ...REGION },
  { op: Op.Part, ...REGION },
]

const DEFAULTS: OpInfo = {
  op: 0,
  types: '',
  meaning: undefined,
  shape: (shape) => shape,
  hasResult: true,
  isPure: true,
  hasEffect: false,
  isLeaf: false,
  isRegion: false,
  isPhi: false,
  commutative: false,
  identity: undefined,
  absorbing: undefined,
  isShift: false,
}

/** By opcode. */
export const OPS: OpInfo[] = []
for (const row of [...Object.values(PRIMITIVES), ...OTHERS]) OPS[row.op] = { ...DEFAULTS, ...row }

function mask(condition: boolean): number {
  return -condition | 0
}

/** Next to 1.5 * 2^52 a double has no fraction. A result of 0 keeps the sign. */
function roundToEven(x: number): number {
  return x + 1.5 * 2 ** 52 - 1.5 * 2 ** 52 || x / Infinity
}

/** In two steps, since a double cannot hold the whole product. */
function highWordOfProduct(a: number, b: number): number {
  return (a * (b >>> 16) + Math.floor((a * (b & 0xffff)) / 65536)) / 65536
}
