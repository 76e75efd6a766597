// Instruction selection for the ops that work on registers alone. Each gives the bits that the op table defines.
import { floatToBits, PER_LANE, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { lacksOp } from '../../engine.ts'
import type { Address } from './assembler.ts'
import {
  COMPARE,
  PLAIN,
  RAX,
  RDX,
  ROUND,
  SCALAR,
  VECTOR as V,
  type VectorInstruction,
} from './instructions.ts'
import { laneBits, type Listing, type VirtualRegister } from './listing.ts'
import { byLane } from './memory.ts'

type Value = VirtualRegister

const SIGN = 1 << 31

/** An instruction with its immediate, and whether it takes the two arguments the other way round. */
type Simple = { instruction: VectorInstruction; immediate?: number; swaps?: boolean }

/** The ops that are one instruction. */
export const SIMPLE: Record<number, Simple> = {
  [Op.FAdd]: { instruction: V.vaddps },
  [Op.FSub]: { instruction: V.vsubps },
  [Op.FMul]: { instruction: V.vmulps },
  [Op.FDiv]: { instruction: V.vdivps },
  // With a NaN, or two zeros, these give their last operand.
  [Op.FMin]: { instruction: V.vminps, swaps: true },
  [Op.FMax]: { instruction: V.vmaxps, swaps: true },
  [Op.FSqrt]: { instruction: V.vsqrtps },
  [Op.FFloor]: { instruction: V.vroundps, immediate: ROUND.down },
  [Op.FCeil]: { instruction: V.vroundps, immediate: ROUND.up },
  [Op.FTrunc]: { instruction: V.vroundps, immediate: ROUND.towardZero },
  [Op.FRound]: { instruction: V.vroundps, immediate: ROUND.nearest },
  [Op.FEq]: { instruction: V.vcmpps, immediate: COMPARE.equal },
  [Op.FNe]: { instruction: V.vcmpps, immediate: COMPARE.notEqual },
  [Op.FLt]: { instruction: V.vcmpps, immediate: COMPARE.less },
  [Op.FLe]: { instruction: V.vcmpps, immediate: COMPARE.lessOrEqual },
  [Op.IToF]: { instruction: V.vcvtdq2ps },
  [Op.IAdd]: { instruction: V.vpaddd },
  [Op.ISub]: { instruction: V.vpsubd },
  [Op.IMul]: { instruction: V.vpmulld },
  [Op.IMin]: { instruction: V.vpminsd },
  [Op.IMax]: { instruction: V.vpmaxsd },
  [Op.UMin]: { instruction: V.vpminud },
  [Op.UMax]: { instruction: V.vpmaxud },
  [Op.IEq]: { instruction: V.vpcmpeqd },
  [Op.ILt]: { instruction: V.vpcmpgtd, swaps: true },
  [Op.And]: { instruction: V.vandps },
  [Op.Or]: { instruction: V.vorps },
  [Op.Xor]: { instruction: V.vxorps },
  [Op.AndNot]: { instruction: V.vandnps, swaps: true },
  [Op.Mul16]: { instruction: V.vpmullw },
  [Op.AddClamped16]: { instruction: V.vpaddusw },
  [Op.Dot16]: { instruction: V.vpmaddwd },
  [Op.Interleave16]: { instruction: V.vpunpcklwd },
}

/** By a constant, and by a count for each lane. */
const SHIFTS: Record<number, VectorInstruction[]> = {
  [Op.Shl]: [V.vpslld, V.vpsllvd],
  [Op.IShr]: [V.vpsrad, V.vpsravd],
  [Op.UShr]: [V.vpsrld, V.vpsrlvd],
  [Op.UShr16]: [V.vpsrlw],
}

export function selectArithmetic(l: Listing, { op, imm, args, shape }: Inst, values: Value[]): Value {
  const [a, b, c] = values
  const simple = SIMPLE[op]
  if (simple) return l.instruction(simple.instruction, simple.swaps ? [b, a] : values, simple.immediate)
  if (SHIFTS[op]) {
    const [byConstant, byLane] = SHIFTS[op]
    if (args[1].op === Op.Const) return l.instruction(byConstant, [a], args[1].imm & 31)
    return l.binary(byLane ?? lacksOp('native', op), a, l.binary(V.vandps, b, 31))
  }
  switch (op) {
    case Op.Select:
      return l.select(a, b, c)
    case Op.Not:
      return l.binary(V.vxorps, a, -1)
    case Op.ULt:
      return l.binary(V.vpcmpgtd, l.binary(V.vxorps, b, SIGN), l.binary(V.vxorps, a, SIGN))
    case Op.FToI:
      return floatToInt(l, a)
    case Op.FToU:
      return floatToUnsigned(l, a)
    case Op.UToF:
      return unsignedToFloat(l, a)
    case Op.UMulHigh:
      return highWordOfProduct(l, a, b)
    case Op.IDiv:
    case Op.UDiv:
      return divide(l, a, b, op === Op.IDiv, !(shape & PER_LANE))
    case Op.Shuffle:
      return shuffle(l, imm, a, b)
    case Op.Extract:
      return l.permute(a, imm, imm, imm, imm)
    case Op.LaneBits: {
      const bits = l.binary(V.vandps, a, l.constant(1, 2, 4, 8))
      const pairs = l.binary(V.vorps, bits, l.permute(bits, 1, 0, 3, 2))
      return l.binary(V.vorps, pairs, l.permute(pairs, 2, 3, 0, 1))
    }
  }
  return lacksOp('native', op)
}

const float = (l: Listing, value: number): Value => l.constant(floatToBits(value))
const truncate = (l: Listing, x: Value): Value => l.instruction(V.vcvttps2dq, [x])
const isAtLeast = (l: Listing, x: Value, bound: number): Value =>
  l.instruction(V.vcmpps, [float(l, bound), x], COMPARE.lessOrEqual)

/** The processor gives -2^31 for NaN and for whatever is out of range. */
function floatToInt(l: Listing, x: Value): Value {
  const number = l.binary(V.vandps, x, l.instruction(V.vcmpps, [x, x], COMPARE.ordered))
  return l.binary(V.vxorps, truncate(l, number), isAtLeast(l, x, 2 ** 31))
}

function floatToUnsigned(l: Listing, x: Value): Value {
  const positive = l.binary(V.vmaxps, x, 0)
  const low = truncate(l, positive)
  const rest = truncate(l, l.binary(V.vsubps, positive, float(l, 2 ** 31)))
  const high = l.binary(V.vandps, rest, l.instruction(V.vpsrad, [low], 31))
  return l.binary(V.vorps, l.binary(V.vorps, low, high), isAtLeast(l, x, 2 ** 32))
}

/** Both halves convert exactly, so only the sum rounds. */
function unsignedToFloat(l: Listing, x: Value): Value {
  const halves = [l.instruction(V.vpsrld, [x], 16), l.binary(V.vandps, x, 0xffff)]
  const [high, low] = halves.map((half) => l.instruction(V.vcvtdq2ps, [half]))
  return l.binary(V.vaddps, l.binary(V.vmulps, high, float(l, 65536)), low)
}

function highWordOfProduct(l: Listing, a: Value, b: Value): Value {
  const even = l.binary(V.vpmuludq, a, b)
  const odd = l.binary(V.vpmuludq, l.permute(a, 1, 1, 3, 3), l.permute(b, 1, 1, 3, 3))
  return shuffle(l, 0x1537, even, odd)
}

/** The IR rules out the divisors that fault. They are replaced all the same, since a fault would end the process. */
function divide(l: Listing, a: Value, b: Value, isSigned: boolean, isSameInQuad: boolean): Value {
  const { asm } = l.frame
  const isZero = l.binary(V.vpcmpeqd, b, 0)
  const overflows = isSigned && l.binary(V.vandps, l.binary(V.vpcmpeqd, a, SIGN), l.binary(V.vpcmpeqd, b, -1))
  const divisor = l.select(overflows ? l.binary(V.vorps, isZero, overflows) : isZero, l.constant(1), b)
  const emitLane = ([dividendAt, divisorAt]: Address[]): void => {
    asm.scalar(SCALAR.mov, RAX, dividendAt)
    if (isSigned) asm.plain(PLAIN.cdq)
    else asm.scalar(SCALAR.xor, RDX, RDX)
    asm.scalar(isSigned ? SCALAR.idiv : SCALAR.div, divisorAt)
  }
  const quotients = byLane(l, [a, divisor], emitLane, isSameInQuad ? 1 : 4)
  return isSameInQuad ? l.permute(quotients, 0, 0, 0, 0) : quotients
}

/** Takes the pattern of `Op.Shuffle`. */
function shuffle(l: Listing, pattern: number, a: Value, b: Value): Value {
  if (pattern === 0x0415) return l.binary(V.vpunpckldq, a, b)
  if (pattern === 0x2637) return l.binary(V.vpunpckhdq, a, b)
  const lanes = [12, 8, 4, 0].map((shift) => (pattern >> shift) & 7)
  const sources = lanes.map((lane) => (lane < 4 ? a : b))
  if (sources.every((source) => source === sources[0])) return l.permute(sources[0], ...lanes)
  // `vshufps` takes its two lower lanes from one value, and its two upper ones from another.
  const pick = (low: Value, high: Value, ...picked: number[]): Value =>
    l.instruction(V.vshufps, [low, high], laneBits(picked))
  if (sources[0] === sources[1] && sources[2] === sources[3]) return pick(sources[0], sources[2], ...lanes)
  const [low, high] = [0, 2].map((i) =>
    pick(sources[i], sources[i + 1], lanes[i], lanes[i], lanes[i + 1], lanes[i + 1]),
  )
  return pick(low, high, 0, 2, 0, 2)
}
