// The wasm instruction of each primitive.
import { PER_LANE, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { OPS } from '../../../ir/ops.ts'

/** For four lanes. */
// prettier-ignore
export const VECTOR_OPCODES: Record<number, number | undefined> = {
  [Op.FAdd]: 0xe4, [Op.FSub]: 0xe5, [Op.FMul]: 0xe6, [Op.FDiv]: 0xe7, [Op.FMin]: 0xea, [Op.FMax]: 0xeb, [Op.FSqrt]: 0xe3,
  [Op.FFloor]: 0x68, [Op.FCeil]: 0x67, [Op.FTrunc]: 0x69, [Op.FRound]: 0x6a,
  [Op.FEq]: 0x41, [Op.FNe]: 0x42, [Op.FLt]: 0x43, [Op.FLe]: 0x45,
  [Op.IToF]: 0xfa, [Op.UToF]: 0xfb, [Op.FToI]: 0xf8, [Op.FToU]: 0xf9,
  [Op.IAdd]: 0xae, [Op.ISub]: 0xb1, [Op.IMul]: 0xb5, [Op.IMin]: 0xb6, [Op.IMax]: 0xb8, [Op.UMin]: 0xb7, [Op.UMax]: 0xb9,
  [Op.IEq]: 0x37, [Op.ILt]: 0x39, [Op.ULt]: 0x3a,
  [Op.And]: 0x4e, [Op.Or]: 0x50, [Op.Xor]: 0x51, [Op.Not]: 0x4d, [Op.AndNot]: 0x4f,
  [Op.Shl]: 0xab, [Op.IShr]: 0xac, [Op.UShr]: 0xad,
  [Op.Mul16]: 0x95, [Op.UShr16]: 0x8d, [Op.Dot16]: 0xba, [Op.AddClamped16]: 0x90,
}

/** For one lane, in a general register. */
// prettier-ignore
export const SCALAR_OPCODES: Record<number, number | undefined> = {
  [Op.IAdd]: 0x6a, [Op.ISub]: 0x6b, [Op.IMul]: 0x6c, [Op.IDiv]: 0x6d, [Op.UDiv]: 0x6e,
  [Op.IEq]: 0x46, [Op.ILt]: 0x48, [Op.ULt]: 0x49,
  [Op.And]: 0x71, [Op.Or]: 0x72, [Op.Xor]: 0x73, [Op.Select]: 0x1b,
  [Op.Shl]: 0x74, [Op.IShr]: 0x75, [Op.UShr]: 0x76,
}

/** What is the same across a quad stays in a general register, unless its op only has an instruction for vectors. */
export const isScalar = ({ op, shape }: Inst): boolean =>
  !(shape & PER_LANE) && (!OPS[op].meaning || !!SCALAR_OPCODES[op])
