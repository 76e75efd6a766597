// Instruction selection: the wasm code of one op for one quad.
import { COMPARE_EXCHANGE, PER_LANE, PER_QUAD, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'
import { lacksOp } from '../../engine.ts'
import * as W from './binary.ts'
import { isScalar, SCALAR_OPCODES, VECTOR_OPCODES } from './opcodes.ts'
import type { Values } from './values.ts'

/** The bytes that `Op.Interleave16` picks. */
const INTERLEAVED = [0, 1, 16, 17, 2, 3, 18, 19, 4, 5, 20, 21, 6, 7, 22, 23]
/** The alignment that an atomic instruction has to state, as a power of two. */
const WORD_ALIGNED = 2

/** Emits any op that does not branch. */
export function emitInstruction(values: Values, inst: Inst): void {
  const { op, args } = inst
  if (values.slots.lifetimes.isInline(inst)) return
  if (OPS[op].isPhi) {
    const target = op === Op.Set ? args[0] : inst
    const source = args.at(op === Op.Set ? 1 : 0)
    if (!source) return
    values.define(target, () => {
      if (isScalar(target)) values.scalar(source)
      else if (op === Op.Get) values.read(inst)
      else values.vector(source)
    })
  } else if (OPS[op].meaning) values.define(inst, () => emitPrimitive(values, inst))
  else if (OPS[op].hasResult) values.define(inst, () => emitOther(values, inst))
  else emitOther(values, inst)
}

function emitPrimitive(values: Values, inst: Inst): void {
  const { code } = values
  const { op, args } = inst
  const { types, isShift } = OPS[op]
  const operands = op === Op.Select ? [args[1], args[2], args[0]] : args
  const vectorOpcode = op === Op.Select ? values.module.select : VECTOR_OPCODES[op]
  if (isScalar(inst)) {
    for (const operand of operands) values.scalar(operand)
    code.raw(SCALAR_OPCODES[op]!)
    if (types[0] === 'm') code.toMask()
  } else if (op === Op.UMulHigh) {
    for (const half of [W.EXTMUL_LOW_U, W.EXTMUL_HIGH_U]) {
      for (const operand of operands) values.vector(operand)
      code.simd(half)
    }
    code.shuffle(0x1357)
  } else if (!vectorOpcode || (isShift && args[1].shape & PER_LANE)) {
    emitByLane(values, args, SCALAR_OPCODES[op] ?? lacksOp('wasm', op))
  } else {
    for (let i = 0; i < operands.length; i++) {
      // Wasm shifts all lanes by one count.
      if (isShift && i > 0) values.scalar(operands[i])
      else values.vector(operands[i])
    }
    code.simd(vectorOpcode)
  }
}

/** Does a scalar instruction once for each lane. */
function emitByLane(values: Values, operands: Inst[], ...instruction: number[]): void {
  for (let lane = 0; lane < 4; lane++) {
    for (const operand of operands) values.scalar(operand, lane)
    values.code.raw(...instruction, W.SIMD, ...(lane ? [W.REPLACE_LANE, lane] : [W.SPLAT]))
  }
}

function emitOther(values: Values, inst: Inst): void {
  const { code, slots } = values
  const { op, args, imm } = inst
  const [a, b, c] = args
  switch (op) {
    case Op.Shuffle:
    case Op.Interleave16:
      values.vector(a)
      values.vector(b)
      return op === Op.Shuffle ? code.shuffle(imm) : code.raw(W.SIMD, W.SHUFFLE, ...INTERLEAVED)
    case Op.Extract:
      return values.scalar(a, imm)
    case Op.LaneBits:
      values.vector(a)
      return code.simd(W.BITMASK)
    case Op.Any:
      values.vector(a)
      code.simd(W.ANY_TRUE)
      return code.toMask()
    case Op.Load:
    case Op.Reload:
      if (isScalar(inst)) {
        values.scalar(a)
        return code.access(W.I32_LOAD, imm)
      }
      for (let lane = 4; lane--;) values.scalar(a, lane)
      code.accessVector(W.LOAD32_ZERO, imm)
      for (let lane = 1; lane < 4; lane++) code.accessVector(W.LOAD32_LANE, imm, lane)
      return
    case Op.LoadQuad:
    case Op.ReloadQuad:
      values.scalar(a)
      return code.accessVector(W.V128_LOAD, imm)
    case Op.LoadPairs:
    case Op.ReloadPairs:
      values.scalar(b)
      values.scalar(a)
      code.accessVector(W.LOAD64_ZERO, imm)
      return code.accessVector(W.LOAD64_LANE, imm, 1)
    case Op.Store:
      for (let lane = 0; lane < (isScalar(inst) ? 1 : 4); lane++) {
        values.scalar(b, lane)
        values.scalar(a, lane)
        code.access(W.I32_STORE, imm)
      }
      return
    case Op.StoreQuad:
      values.scalar(b)
      values.vector(a)
      return code.accessVector(W.V128_STORE, imm)
    case Op.StorePairs:
      return [b, c].forEach((address, half) => {
        values.scalar(address)
        values.vector(a)
        code.accessVector(W.STORE64_LANE, imm, half)
      })
    case Op.Exchange:
      return emitByLane(
        values,
        imm === COMPARE_EXCHANGE ? [a, c, b] : [a, b],
        W.ATOMIC,
        W.ATOMIC_UPDATES[imm],
        WORD_ALIGNED,
        0,
      )
    case Op.Pass:
      values.address(PER_QUAD)
      values.vector(a)
      return code.accessVector(W.V128_STORE, slots.kernel.transfer(imm))
    case Op.Take:
      values.address(PER_QUAD)
      return code.accessVector(W.V128_LOAD, slots.kernel.transfer(imm))
    case Op.Trap:
      return code.raw(W.UNREACHABLE)
    case Op.Barrier:
      return
    default:
      lacksOp('wasm', op)
  }
}
