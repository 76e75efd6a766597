// Recognises accesses whose address grows evenly from one quad to the next: the pixels of a block's row, or the items of a
// list. Only the first quad then needs an address, and the others may move with it.
import { PER_COLUMN, PER_LANE, PER_QUAD, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'

/** The address grows by so many bytes with each column of the batch, or with each of its quads. */
export interface Stride {
  domain: number
  bytes: number
}

const ROW_OF_PAIRS: Stride[] = [{ domain: PER_COLUMN, bytes: 8 }]
const LIST: Stride = { domain: PER_QUAD, bytes: 16 }
const OF_QUADS: Stride[] = [LIST, { domain: PER_COLUMN, bytes: 16 }, { domain: PER_COLUMN, bytes: 32 }]

const CANDIDATES: Record<number, Stride[] | undefined> = {
  [Op.Load]: [LIST],
  [Op.LoadQuad]: [LIST],
  [Op.ReloadQuad]: OF_QUADS,
  [Op.StoreQuad]: OF_QUADS,
  [Op.ReloadPairs]: ROW_OF_PAIRS,
  [Op.StorePairs]: ROW_OF_PAIRS,
}

/** The stride that all of an op's addresses have, if there is one. */
export function strideOf(op: number, addresses: Inst[]): Stride | undefined {
  return CANDIDATES[op]?.find(({ domain, bytes }) =>
    addresses.every((address) => !(address.shape & PER_LANE) && growthOf(address, domain) === bytes),
  )
}

/** Gives NaN if it is not known. */
function growthOf({ op, imm, args, shape }: Inst, domain: number): number {
  if (!(shape & domain)) return 0
  if (op === Op.QuadIndex) return imm === domain ? 1 : NaN
  if (op === Op.IAdd) return growthOf(args[0], domain) + growthOf(args[1], domain)
  return op === Op.Shl && args[1].op === Op.Const ? growthOf(args[0], domain) * 2 ** args[1].imm : NaN
}

/** For an address with a stride, has `add` make what it is in the first column or quad. Gives nothing for 0. */
export function startOf(
  value: Inst,
  domain: number,
  add: (op: number, args: Inst[]) => Inst,
): Inst | undefined {
  const { op, args, shape } = value
  if (!(shape & domain)) return value
  if (op === Op.QuadIndex) return undefined
  const [x, y] = args.map((arg) => startOf(arg, domain, add))
  if (x && y) return add(op, [x, y])
  return op === Op.IAdd ? (x ?? y) : undefined
}
