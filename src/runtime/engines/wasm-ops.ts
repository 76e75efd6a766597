// Instruction selection: the wasm code of one op for one quad.
import { PER_LANE, PER_QUAD, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { primitiveOf } from '../../ir/primitives.ts'
import * as W from './wasm-binary.ts'
import * as code from './wasm-code.ts'
import { addressOf, isScalar, scalar, transfer, vector } from './wasm-values.ts'

/** Turns 1 into a mask. */
export const negate = (): void => code.raw(W.I32_CONST, 0x7f, W.I32_MUL)

/** The code of ops that only some apps ship. */
export const addedOps: Record<number, typeof emitOp> = {}

/** Leaves the op's value on the stack, or performs its effect. */
export function emitOp(inst: Inst): void {
  const { op, args } = inst
  const primitive = primitiveOf[op]
  if (!primitive) return emitOther(inst)
  const ordered = op === Op.Select ? [args[1], args[2], args[0]] : args
  const isShift = (op >= Op.Shl && op <= Op.UShr) || op === Op.UShr16
  if (isScalar(inst)) {
    for (let i = 0; i < ordered.length; i++) scalar(ordered[i])
    code.raw(primitive.scalar)
    if (primitive.types[0] === 'm') negate()
  } else if (!primitive.simd || (isShift && args[1].shape & PER_LANE)) emitByLane(args, primitive.scalar)
  else if (op === Op.UMulHigh) {
    for (let half = 0; half < 2; half++) {
      args.forEach(vector)
      code.simd(primitive.simd + half)
    }
    code.shuffle(0x1357)
  } else {
    for (let i = 0; i < ordered.length; i++) (i && isShift ? scalar : vector)(ordered[i])
    code.simd(primitive.simd)
    if (primitive.immediates) code.raw(...primitive.immediates)
  }
}

function emitOther(inst: Inst): void {
  const { op, args, imm } = inst
  const [a, b, c] = args
  switch (op) {
    case Op.Shuffle:
      vector(a)
      vector(b)
      return code.shuffle(imm)
    case Op.LaneBits:
      vector(a)
      return code.simd(W.BITMASK)
    case Op.Any:
      vector(a)
      code.simd(W.ANY_TRUE)
      return negate()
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
    case Op.Take:
      addressOf(PER_QUAD)
      if (a) vector(a)
      return code.access(a ? W.V128_STORE : W.V128_LOAD, transfer(imm))
    case Op.Trap:
      return code.raw(W.UNREACHABLE)
  }
  addedOps[op]?.(inst)
}

/** Does a scalar instruction once for each lane. */
export function emitByLane(operands: Inst[], ...instruction: number[]): void {
  for (let lane = 0; lane < 4; lane++) {
    for (const operand of operands) scalar(operand, lane)
    code.raw(...instruction, W.SIMD, ...(lane ? [W.REPLACE_LANE, lane] : [W.SPLAT]))
  }
}
