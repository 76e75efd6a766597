import { isConstant } from '../../ir/builder.ts'
import { FETCH, MODES, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'

/** In simple machine instructions. Uniform work is free, as a kernel does it once. */
export function costOf({ op, args, imm, shape }: Inst): number {
  if (!shape) return 0
  switch (op) {
    case Op.Texture:
      return imm % MODES === FETCH ? 20 : 60
    case Op.Sin:
    case Op.Cos:
    case Op.Exp2:
    case Op.Log2:
    case Op.IDiv:
    case Op.UDiv:
      return 20
    case Op.FDiv:
    case Op.Lookup:
    case Op.FToU:
    case Op.UToF:
      return 8
    case Op.FSqrt:
      return 14
    case Op.FToI:
    case Op.UMulHigh:
      return 4
    case Op.Shl:
    case Op.IShr:
    case Op.UShr:
      return isConstant(args[1]) ? 1 : 8
    // Where there is a branch, its phis cost as much as selects.
    case Op.Select:
    case Op.Result:
      return 0
    default:
      return 1
  }
}
