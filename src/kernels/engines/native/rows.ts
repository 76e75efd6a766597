// Recognises accesses to the pixels of quads that lie side by side. They need an address only for each row of the batch,
// and pairs of words can move two quads' worth at once.
import { PER_COLUMN, PER_LANE, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'

/** By op, the bytes that a quad's two pixels may take in a row. */
const STEPS: Record<number, number[] | undefined> = {
  [Op.ReloadPairs]: [8],
  [Op.StorePairs]: [8],
  [Op.ReloadQuad]: [16, 32],
  [Op.StoreQuad]: [16, 32],
}

/** The bytes by which all of an op's addresses grow from one column to the next, if it is such an access. */
export function columnStepOf(op: number, addresses: Inst[]): number | undefined {
  return STEPS[op]?.find((step) =>
    addresses.every((address) => !(address.shape & PER_LANE) && stepOf(address) === step),
  )
}

/** How much a value grows from one column to the next, or NaN if that is not known. */
function stepOf({ op, imm, args, shape }: Inst): number {
  if (!(shape & PER_COLUMN)) return 0
  if (op === Op.QuadIndex) return imm === PER_COLUMN ? 1 : NaN
  if (op === Op.IAdd) return stepOf(args[0]) + stepOf(args[1])
  return op === Op.Shl && args[1].op === Op.Const ? stepOf(args[0]) * 2 ** args[1].imm : NaN
}

/** For a value with a known step, has `add` make what it is in the first column. Gives nothing for 0. */
export function inFirstColumn(value: Inst, add: (op: number, args: Inst[]) => Inst): Inst | undefined {
  const { op, args, shape } = value
  if (!(shape & PER_COLUMN)) return value
  if (op === Op.QuadIndex) return undefined
  const [x, y] = args.map((arg) => inFirstColumn(arg, add))
  if (x && y) return add(op, [x, y])
  return op === Op.IAdd ? (x ?? y) : undefined
}
