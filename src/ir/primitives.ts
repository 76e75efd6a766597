import { lanes, lanewise, type Run } from './lanes.ts'
import * as Op from './opcodes.ts'

export interface Primitive {
  op: number
  /** How the result and then each argument is read: float, int, unsigned, or a mask. */
  types: string
  /** Its wasm opcode for four lanes, and for one lane in a general register; 0 where there is none. */
  simd: number
  scalar: number
  runs: Run[]
  commutative: boolean
  /** The bytes that follow its wasm opcode. */
  immediates?: number[]
}

const define = (
  op: number,
  types: string,
  simd: number,
  scalar: number,
  runs: Run[],
  commutative = false,
): Primitive => ({ op, types, simd, scalar, runs, commutative })

const COMMUTATIVE = true

// prettier-ignore
export const PRIMITIVES = {
  fadd: define(Op.FAdd, 'fff', 0xe4, 0, lanewise(lanes, ({ floats }, i, { a, b }) => (floats[i] = floats[i + a | 0] + floats[i + b | 0])), COMMUTATIVE),
  fsub: define(Op.FSub, 'fff', 0xe5, 0, lanewise(lanes, ({ floats }, i, { a, b }) => (floats[i] = floats[i + a | 0] - floats[i + b | 0]))),
  fmul: define(Op.FMul, 'fff', 0xe6, 0, lanewise(lanes, ({ floats }, i, { a, b }) => (floats[i] = floats[i + a | 0] * floats[i + b | 0])), COMMUTATIVE),
  fdiv: define(Op.FDiv, 'fff', 0xe7, 0, lanewise(lanes, ({ floats }, i, { a, b }) => (floats[i] = floats[i + a | 0] / floats[i + b | 0]))),
  /** Like `fmax`, it gives its first argument when either is NaN. */
  fmin: define(Op.FMin, 'fff', 0xea, 0, lanewise(lanes, ({ floats }, i, { a, b }) => (floats[i] = floats[i + b | 0] < floats[i + a | 0] ? floats[i + b | 0] : floats[i + a | 0]))),
  fmax: define(Op.FMax, 'fff', 0xeb, 0, lanewise(lanes, ({ floats }, i, { a, b }) => (floats[i] = floats[i + a | 0] < floats[i + b | 0] ? floats[i + b | 0] : floats[i + a | 0]))),
  fsqrt: define(Op.FSqrt, 'ff', 0xe3, 0, lanewise(lanes, ({ floats }, i, { a }) => (floats[i] = Math.sqrt(floats[i + a | 0])))),
  fabs: define(Op.FAbs, 'ff', 0xe0, 0, lanewise(lanes, ({ floats }, i, { a }) => (floats[i] = Math.abs(floats[i + a | 0])))),
  fneg: define(Op.FNeg, 'ff', 0xe1, 0, lanewise(lanes, ({ floats }, i, { a }) => (floats[i] = -floats[i + a | 0]))),
  ffloor: define(Op.FFloor, 'ff', 0x68, 0, lanewise(lanes, ({ floats }, i, { a }) => (floats[i] = Math.floor(floats[i + a | 0])))),
  fceil: define(Op.FCeil, 'ff', 0x67, 0, lanewise(lanes, ({ floats }, i, { a }) => (floats[i] = Math.ceil(floats[i + a | 0])))),
  ftrunc: define(Op.FTrunc, 'ff', 0x69, 0, lanewise(lanes, ({ floats }, i, { a }) => (floats[i] = Math.trunc(floats[i + a | 0])))),
  fround: define(Op.FRound, 'ff', 0x6a, 0, lanewise(lanes, ({ floats }, i, { a }) => (floats[i] = roundToEven(floats[i + a | 0])))),
  feq: define(Op.FEq, 'mff', 0x41, 0, lanewise(lanes, ({ floats, ints }, i, { a, b }) => (ints[i] = -(floats[i + a | 0] === floats[i + b | 0]) | 0)), COMMUTATIVE),
  fne: define(Op.FNe, 'mff', 0x42, 0, lanewise(lanes, ({ floats, ints }, i, { a, b }) => (ints[i] = -(floats[i + a | 0] !== floats[i + b | 0]) | 0)), COMMUTATIVE),
  flt: define(Op.FLt, 'mff', 0x43, 0, lanewise(lanes, ({ floats, ints }, i, { a, b }) => (ints[i] = -(floats[i + a | 0] < floats[i + b | 0]) | 0))),
  fle: define(Op.FLe, 'mff', 0x45, 0, lanewise(lanes, ({ floats, ints }, i, { a, b }) => (ints[i] = -(floats[i + a | 0] <= floats[i + b | 0]) | 0))),

  itof: define(Op.IToF, 'fi', 0xfa, 0, lanewise(lanes, ({ floats, ints }, i, { a }) => (floats[i] = ints[i + a | 0]))),
  utof: define(Op.UToF, 'fu', 0xfb, 0, lanewise(lanes, ({ floats, uints }, i, { a }) => (floats[i] = uints[i + a | 0]))),
  /** Like `ftou`, it saturates, and makes 0 of NaN. */
  ftoi: define(Op.FToI, 'if', 0xf8, 0, lanewise(lanes, ({ floats, ints }, i, { a }) => (ints[i] = Math.min(Math.max(floats[i + a | 0], -0x80000000), 0x7fffffff)))),
  ftou: define(Op.FToU, 'uf', 0xf9, 0, lanewise(lanes, ({ floats, uints }, i, { a }) => (uints[i] = Math.min(Math.max(floats[i + a | 0], 0), 0xffffffff)))),

  iadd: define(Op.IAdd, 'iii', 0xae, 0x6a, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] + ints[i + b | 0])), COMMUTATIVE),
  isub: define(Op.ISub, 'iii', 0xb1, 0x6b, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] - ints[i + b | 0]))),
  imul: define(Op.IMul, 'iii', 0xb5, 0x6c, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = Math.imul(ints[i + a | 0], ints[i + b | 0]))), COMMUTATIVE),
  umulHigh: define(Op.UMulHigh, 'uuu', 0xde, 0, lanewise(lanes, ({ uints }, i, { a, b }) => (uints[i] = (uints[i + a | 0] * (uints[i + b | 0] >>> 16) + Math.floor(uints[i + a | 0] * (uints[i + b | 0] & 0xffff) / 65536)) / 65536)), COMMUTATIVE),
  /** Like `udiv`, it must never be given a divisor of 0, nor -2^31 over -1. */
  idiv: define(Op.IDiv, 'iii', 0, 0x6d, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] / ints[i + b | 0]))),
  udiv: define(Op.UDiv, 'uuu', 0, 0x6e, lanewise(lanes, ({ uints }, i, { a, b }) => (uints[i] = uints[i + a | 0] / uints[i + b | 0]))),
  imin: define(Op.IMin, 'iii', 0xb6, 0, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = Math.min(ints[i + a | 0], ints[i + b | 0]))), COMMUTATIVE),
  imax: define(Op.IMax, 'iii', 0xb8, 0, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = Math.max(ints[i + a | 0], ints[i + b | 0]))), COMMUTATIVE),
  umin: define(Op.UMin, 'uuu', 0xb7, 0, lanewise(lanes, ({ uints }, i, { a, b }) => (uints[i] = Math.min(uints[i + a | 0], uints[i + b | 0]))), COMMUTATIVE),
  umax: define(Op.UMax, 'uuu', 0xb9, 0, lanewise(lanes, ({ uints }, i, { a, b }) => (uints[i] = Math.max(uints[i + a | 0], uints[i + b | 0]))), COMMUTATIVE),
  ieq: define(Op.IEq, 'mii', 0x37, 0x46, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = -(ints[i + a | 0] === ints[i + b | 0]) | 0)), COMMUTATIVE),
  ilt: define(Op.ILt, 'mii', 0x39, 0x48, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = -(ints[i + a | 0] < ints[i + b | 0]) | 0))),
  ult: define(Op.ULt, 'muu', 0x3a, 0x49, lanewise(lanes, ({ ints, uints }, i, { a, b }) => (ints[i] = -(uints[i + a | 0] < uints[i + b | 0]) | 0))),

  and: define(Op.And, 'iii', 0x4e, 0x71, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] & ints[i + b | 0])), COMMUTATIVE),
  or: define(Op.Or, 'iii', 0x50, 0x72, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] | ints[i + b | 0])), COMMUTATIVE),
  xor: define(Op.Xor, 'iii', 0x51, 0x73, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] ^ ints[i + b | 0])), COMMUTATIVE),
  not: define(Op.Not, 'ii', 0x4d, 0, lanewise(lanes, ({ ints }, i, { a }) => (ints[i] = ~ints[i + a | 0]))),
  andNot: define(Op.AndNot, 'iii', 0x4f, 0, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] & ~ints[i + b | 0]))),
  /** Shifts take their count modulo 32. */
  shl: define(Op.Shl, 'iii', 0xab, 0x74, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] << ints[i + b | 0]))),
  ishr: define(Op.IShr, 'iii', 0xac, 0x75, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] >> ints[i + b | 0]))),
  ushr: define(Op.UShr, 'iii', 0xad, 0x76, lanewise(lanes, ({ ints }, i, { a, b }) => (ints[i] = ints[i + a | 0] >>> ints[i + b | 0]))),
  select: define(Op.Select, 'imii', 0x52, 0x1b, lanewise(lanes, ({ ints }, i, { a, b, c }) => (ints[i] = ints[i + c + (b - c & ints[i + a | 0]) | 0]))),
}

/** The same table by opcode. */
export const primitiveOf: (Primitive | undefined)[] = Array.from({ length: 256 })
for (const primitive of Object.values(PRIMITIVES)) primitiveOf[primitive.op] = primitive

/** Next to this number a double has no fraction. A result of 0 keeps the sign. */
const roundToEven = (x: number): number => x + 1.5 * 2 ** 52 - 1.5 * 2 ** 52 || x / Infinity
