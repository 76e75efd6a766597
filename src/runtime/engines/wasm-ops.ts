// Instruction selection: the wasm code of one op for one quad.
import { PER_LANE, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf } from '../../ir/primitives.ts'
import * as W from './wasm-binary.ts'
import type { Values } from './wasm-values.ts'

/** What is the same across a quad stays in a general register, if its op has an instruction for that. */
export const isScalar = ({ op, shape }: Inst): boolean =>
  !(shape & PER_LANE) && (primitiveOf[op]?.scalar ?? 1) > 0

const isShift = ({ op }: Inst): boolean => (op >= Op.Shl && op <= Op.UShr) || op === Op.UShr16

/** Turns 1 into a mask. */
export const NEGATE = [W.I32_CONST, 0x7f, W.I32_MUL]

/** The code of ops that only some apps ship. */
export const addedOps: Record<number, typeof emitOp> = {}

/** Leaves the op's value on the stack, or performs its effect. */
export function emitOp(values: Values, inst: Inst): void {
  const { code } = values
  const scalar = (value: Inst, lane?: number): void => values.scalar(value, lane)
  const vector = (value: Inst): void => values.vector(value)
  const { op, args, imm } = inst
  const [a, b, c] = args
  const primitive = primitiveOf[op]

  if (primitive) {
    const ordered = op === Op.Select ? [b, c, a] : args
    if (isScalar(inst)) {
      for (const arg of ordered) scalar(arg)
      code.raw(primitive.scalar)
      if (primitive.types[0] === 'm') code.raw(...NEGATE)
    } else if (!primitive.simd || (isShift(inst) && b.shape & PER_LANE))
      emitByLane(values, args, primitive.scalar)
    else if (op === Op.UMulHigh) {
      for (const half of [0, 1]) {
        for (const arg of args) vector(arg)
        code.simd(primitive.simd + half)
      }
      code.shuffle(0x1357)
    } else {
      for (let i = 0; i < ordered.length; i++) (i && isShift(inst) ? scalar : vector)(ordered[i])
      code.simd(primitive.simd, ...(primitive.immediates ?? []))
    }
    return
  }

  switch (op) {
    case Op.Shuffle:
      vector(a)
      vector(b)
      return code.shuffle(imm)
    case Op.Extract:
      return scalar(a, imm)
    case Op.LaneBits:
      vector(a)
      return code.simd(W.BITMASK)
    case Op.Any:
      if (isScalar(a)) return (scalar(a), code.raw(W.I32_EQZ, W.I32_EQZ, ...NEGATE))
      vector(a)
      return code.simd(W.ANY_TRUE, ...NEGATE)
    case Op.Load:
    case Op.Reload:
      if (isScalar(inst)) return (scalar(a), code.word(W.I32_LOAD, imm))
      for (let lane = 4; lane--;) scalar(a, lane)
      code.access(W.LOAD32_ZERO, imm)
      for (let lane = 1; lane < 4; lane++) code.access(W.LOAD32_LANE, imm, lane)
      return
    case Op.LoadQuad:
    case Op.ReloadQuad:
      scalar(a)
      return code.access(W.V128_LOAD, imm)
    case Op.LoadPairs:
    case Op.ReloadPairs:
      scalar(b)
      scalar(a)
      code.access(W.LOAD64_ZERO, imm)
      return code.access(W.LOAD64_LANE, imm, 1)
    case Op.Store:
      for (let lane = 0; lane < (isScalar(inst) ? 1 : 4); lane++) {
        scalar(b, lane)
        scalar(a, lane)
        code.word(W.I32_STORE, imm)
      }
      return
    case Op.StoreQuad:
      scalar(b)
      vector(a)
      return code.access(W.V128_STORE, imm)
    case Op.StorePairs:
      return [b, c].forEach((address, half) => {
        scalar(address)
        vector(a)
        code.access(W.STORE64_LANE, imm, half)
      })
    case Op.Pass:
    case Op.Take: {
      const offset = values.transfer(imm)
      if (a) vector(a)
      return code.access(a ? W.V128_STORE : W.V128_LOAD, offset)
    }
    case Op.Trap:
      return code.raw(W.UNREACHABLE)
  }
  addedOps[op]?.(values, inst)
}

/** Does a scalar instruction once for each lane. */
export function emitByLane(values: Values, operands: Inst[], instruction: number | number[]): void {
  for (let lane = 0; lane < 4; lane++) {
    for (const operand of operands) values.scalar(operand, lane)
    values.code.raw(instruction, W.SIMD, lane ? [W.REPLACE_LANE, lane] : W.SPLAT)
  }
}
