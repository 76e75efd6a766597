import * as Op from './opcodes.ts'

export interface Registers {
  f: Float32Array
  i: Int32Array
  u: Uint32Array
}

/**
 * The registers of the folder and the interpreter. Code that runs on them takes them as a parameter `R` of a function that
 * is called once: an engine then treats the arrays as constants, which halves the cost of an op.
 */
export const registers = viewsOf(2 ** 19)

function viewsOf(words: number): Registers {
  const i = new Int32Array(words)
  return { f: new Float32Array(i.buffer), i, u: new Uint32Array(i.buffer) }
}

export function reserveRegisters(words: number): void {
  if (words > registers.i.length) Object.assign(registers, viewsOf(words))
}

/**
 * An op's meaning, for lanes `i` to `n` of the aligned registers at `d`, `a`, `b` and `c`.
 * Each op has a loop of its own because JavaScript engines
 * specialise a function for the arrays that it has seen, and the interpreter may not generate code.
 */
export type Run = (i: number, n: number, d: number, a: number, b: number, c: number, imm: number) => void

export interface Primitive {
  op: number
  /** How the result and then each argument is read: float, int, unsigned, or a mask. */
  types: string
  /** Its wasm opcode for four lanes, and for one lane in a general register; 0 where there is none. */
  simd: number
  scalar: number
  run: Run
  commutative: boolean
  /** The bytes that follow its wasm opcode. */
  immediates?: number[]
}

const define = (
  op: number,
  types: string,
  simd: number,
  scalar: number,
  run: Run,
  commutative = false,
): Primitive => ({ op, types, simd, scalar, run, commutative })

const COMMUTATIVE = true

// prettier-ignore
export const PRIMITIVES = ((R: Registers, { abs, ceil, floor, imul, max, min, sqrt, trunc }: Math) => ({
  fadd: define(Op.FAdd, 'fff', 0xe4, 0, (i, n, d, a, b) => { for (; i < n; i++) R.f[d | i] = R.f[a | i] + R.f[b | i] }, COMMUTATIVE),
  fsub: define(Op.FSub, 'fff', 0xe5, 0, (i, n, d, a, b) => { for (; i < n; i++) R.f[d | i] = R.f[a | i] - R.f[b | i] }),
  fmul: define(Op.FMul, 'fff', 0xe6, 0, (i, n, d, a, b) => { for (; i < n; i++) R.f[d | i] = R.f[a | i] * R.f[b | i] }, COMMUTATIVE),
  fdiv: define(Op.FDiv, 'fff', 0xe7, 0, (i, n, d, a, b) => { for (; i < n; i++) R.f[d | i] = R.f[a | i] / R.f[b | i] }),
  /** Like `fmax`, it gives its first argument when either is NaN. */
  fmin: define(Op.FMin, 'fff', 0xea, 0, (i, n, d, a, b) => { for (; i < n; i++) R.f[d | i] = R.f[b | i] < R.f[a | i] ? R.f[b | i] : R.f[a | i] }),
  fmax: define(Op.FMax, 'fff', 0xeb, 0, (i, n, d, a, b) => { for (; i < n; i++) R.f[d | i] = R.f[a | i] < R.f[b | i] ? R.f[b | i] : R.f[a | i] }),
  fsqrt: define(Op.FSqrt, 'ff', 0xe3, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = sqrt(R.f[a | i]) }),
  fabs: define(Op.FAbs, 'ff', 0xe0, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = abs(R.f[a | i]) }),
  fneg: define(Op.FNeg, 'ff', 0xe1, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = -R.f[a | i] }),
  ffloor: define(Op.FFloor, 'ff', 0x68, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = floor(R.f[a | i]) }),
  fceil: define(Op.FCeil, 'ff', 0x67, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = ceil(R.f[a | i]) }),
  ftrunc: define(Op.FTrunc, 'ff', 0x69, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = trunc(R.f[a | i]) }),
  fround: define(Op.FRound, 'ff', 0x6a, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = roundToEven(R.f[a | i]) }),
  feq: define(Op.FEq, 'mff', 0x41, 0, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = -(R.f[a | i] === R.f[b | i]) | 0 }, COMMUTATIVE),
  fne: define(Op.FNe, 'mff', 0x42, 0, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = -(R.f[a | i] !== R.f[b | i]) | 0 }, COMMUTATIVE),
  flt: define(Op.FLt, 'mff', 0x43, 0, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = -(R.f[a | i] < R.f[b | i]) | 0 }),
  fle: define(Op.FLe, 'mff', 0x45, 0, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = -(R.f[a | i] <= R.f[b | i]) | 0 }),

  itof: define(Op.IToF, 'fi', 0xfa, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = R.i[a | i] }),
  utof: define(Op.UToF, 'fu', 0xfb, 0, (i, n, d, a) => { for (; i < n; i++) R.f[d | i] = R.u[a | i] }),
  /** Like `ftou`, it saturates, and makes 0 of NaN. */
  ftoi: define(Op.FToI, 'if', 0xf8, 0, (i, n, d, a) => { for (; i < n; i++) R.i[d | i] = min(max(R.f[a | i], -0x80000000), 0x7fffffff) }),
  ftou: define(Op.FToU, 'uf', 0xf9, 0, (i, n, d, a) => { for (; i < n; i++) R.u[d | i] = min(max(R.f[a | i], 0), 0xffffffff) }),

  iadd: define(Op.IAdd, 'iii', 0xae, 0x6a, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] + R.i[b | i] }, COMMUTATIVE),
  isub: define(Op.ISub, 'iii', 0xb1, 0x6b, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] - R.i[b | i] }),
  imul: define(Op.IMul, 'iii', 0xb5, 0x6c, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = imul(R.i[a | i], R.i[b | i]) }, COMMUTATIVE),
  umulHigh: define(Op.UMulHigh, 'uuu', 0xde, 0, (i, n, d, a, b) => { for (; i < n; i++) R.u[d | i] = (R.u[a | i] * (R.u[b | i] >>> 16) + floor(R.u[a | i] * (R.u[b | i] & 0xffff) / 65536)) / 65536 }, COMMUTATIVE),
  /** Like `udiv`, it must never be given a divisor of 0, nor -2^31 over -1. */
  idiv: define(Op.IDiv, 'iii', 0, 0x6d, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] / R.i[b | i] }),
  udiv: define(Op.UDiv, 'uuu', 0, 0x6e, (i, n, d, a, b) => { for (; i < n; i++) R.u[d | i] = R.u[a | i] / R.u[b | i] }),
  imin: define(Op.IMin, 'iii', 0xb6, 0, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = min(R.i[a | i], R.i[b | i]) }, COMMUTATIVE),
  imax: define(Op.IMax, 'iii', 0xb8, 0, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = max(R.i[a | i], R.i[b | i]) }, COMMUTATIVE),
  umin: define(Op.UMin, 'uuu', 0xb7, 0, (i, n, d, a, b) => { for (; i < n; i++) R.u[d | i] = min(R.u[a | i], R.u[b | i]) }, COMMUTATIVE),
  umax: define(Op.UMax, 'uuu', 0xb9, 0, (i, n, d, a, b) => { for (; i < n; i++) R.u[d | i] = max(R.u[a | i], R.u[b | i]) }, COMMUTATIVE),
  ieq: define(Op.IEq, 'mii', 0x37, 0x46, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = -(R.i[a | i] === R.i[b | i]) | 0 }, COMMUTATIVE),
  ilt: define(Op.ILt, 'mii', 0x39, 0x48, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = -(R.i[a | i] < R.i[b | i]) | 0 }),
  ult: define(Op.ULt, 'muu', 0x3a, 0x49, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = -(R.u[a | i] < R.u[b | i]) | 0 }),

  and: define(Op.And, 'iii', 0x4e, 0x71, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] & R.i[b | i] }, COMMUTATIVE),
  or: define(Op.Or, 'iii', 0x50, 0x72, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] | R.i[b | i] }, COMMUTATIVE),
  xor: define(Op.Xor, 'iii', 0x51, 0x73, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] ^ R.i[b | i] }, COMMUTATIVE),
  not: define(Op.Not, 'ii', 0x4d, 0, (i, n, d, a) => { for (; i < n; i++) R.i[d | i] = ~R.i[a | i] }),
  andNot: define(Op.AndNot, 'iii', 0x4f, 0, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] & ~R.i[b | i] }),
  /** Shifts take their count modulo 32. */
  shl: define(Op.Shl, 'iii', 0xab, 0x74, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] << R.i[b | i] }),
  ishr: define(Op.IShr, 'iii', 0xac, 0x75, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] >> R.i[b | i] }),
  ushr: define(Op.UShr, 'iii', 0xad, 0x76, (i, n, d, a, b) => { for (; i < n; i++) R.i[d | i] = R.i[a | i] >>> R.i[b | i] }),
  select: define(Op.Select, 'imii', 0x52, 0x1b, (i, n, d, a, b, c) => { for (; i < n; i++) R.i[d | i] = (R.i[a | i] & R.i[b | i]) | (~R.i[a | i] & R.i[c | i]) }),
}))(registers, Math)

/** The same table by opcode. */
export const primitiveOf: (Primitive | undefined)[] = Array.from({ length: 256 })
for (const primitive of Object.values(PRIMITIVES)) primitiveOf[primitive.op] = primitive

function roundToEven(x: number): number {
  const rounded = Math.round(x)
  return rounded - x === 0.5 ? 2 * Math.round(x / 2) : rounded
}
