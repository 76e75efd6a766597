// Recognises accesses to the pixels of quads that lie side by side, which can move two quads' worth of a row at once.
import { PER_COLUMN, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { isBounding } from './bounds.ts'

const PAIR_BYTES = 8

/** Whether each column's pair of words follows that of the column before. */
export const isRowOfPairs = (address: Inst): boolean => stepOf(address) === PAIR_BYTES

/** How much a value grows from one column to the next, or NaN if that is not known. */
function stepOf(value: Inst): number {
  const { op, imm, args, shape } = value
  if (!(shape & PER_COLUMN)) return 0
  if (op === Op.QuadIndex) return imm === PER_COLUMN ? 1 : NaN
  if (op === Op.IAdd) return stepOf(args[0]) + stepOf(args[1])
  if (op === Op.Shl && args[1].op === Op.Const) return stepOf(args[0]) * 2 ** args[1].imm
  return isBounding(value) ? stepOf(args[0]) : NaN
}
