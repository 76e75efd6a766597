import { createInst, type Inst } from '../../ir/ir.ts'

/** Makes an instruction that has another's source position and shape. */
export const createLike = ({ position, shape }: Inst, op: number, args: Inst[], imm = 0): Inst =>
  Object.assign(createInst(op, args, imm), { position, shape })
