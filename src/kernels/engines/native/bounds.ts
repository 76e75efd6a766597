// Keeps a kernel within its memory. Wasm has guard pages for that, whose faults the JavaScript engine catches. Here a
// fault would end the process, so every address that a kernel computes is first limited, as an unsigned number.
import { removeDeadCode } from '../../../ir/dead-code.ts'
import { createInst, NO_ARGS, type Inst } from '../../../ir/ir.ts'
import * as Op from '../../../ir/opcodes.ts'
import { shapeOfResult } from '../../../ir/shapes.ts'
import { GUARD_BYTES, SCRATCH } from '../../engine.ts'
import { LIMIT, type Frame } from './frame.ts'
import { startOf, strideOf, type Stride } from './strides.ts'

/** An offset below this is added after the limit. The guard's other half has room for a batch's strides, of 1,024 bytes. */
const OFFSET_REACH = GUARD_BYTES / 2

/** By op, which arguments are addresses. */
const ADDRESSES: Record<number, number[] | undefined> = {
  [Op.Load]: [0],
  [Op.Reload]: [0],
  [Op.LoadQuad]: [0],
  [Op.ReloadQuad]: [0],
  [Op.LoadPairs]: [0, 1],
  [Op.ReloadPairs]: [0, 1],
  [Op.Store]: [1],
  [Op.StoreQuad]: [1],
  [Op.StorePairs]: [1, 2],
  [Op.Exchange]: [0],
}

/** The start of the thread's scratch memory, which is checked before the kernel runs. */
export const isScratch = ({ op, imm }: Inst): boolean => op === Op.Param && imm === SCRATCH

export const isBounding = ({ op, args }: Inst): boolean =>
  op === Op.UMin && args[1].op === Op.Param && args[1].imm === LIMIT

/** An address with a stride gives way to its start, which gets an entry in the frame's `strides`. */
export function boundAddresses(body: Inst[], frame: Frame): void {
  boundIn(body, createInst(Op.Param, NO_ARGS, LIMIT), frame)
  removeDeadCode(body)
}

function boundIn(list: Inst[], limit: Inst, frame: Frame): void {
  /** The limited form of addresses, by the large part of an offset that was added to them and by their stride. */
  const known = new Map<string, Map<Inst, Inst>>()

  function add(op: number, args: Inst[], imm = 0): Inst {
    const inst = createInst(op, args, imm)
    inst.shape = shapeOfResult(inst)
    list.push(inst)
    return inst
  }
  const constant = (bits: number): Inst => createInst(Op.Const, NO_ARGS, bits)

  function bounded(address: Inst, far: number, stride?: Stride): Inst {
    // The lanes of a vector are limited all at once.
    if (address.op === Op.Extract) return add(Op.Extract, [bounded(address.args[0], far)], address.imm)
    const key = `${far} ${stride?.domain}`
    const made = known.get(key) ?? known.set(key, new Map()).get(key)!
    if (!made.has(address)) {
      const start = stride ? (startOf(address, stride.domain, add) ?? constant(0)) : address
      made.set(address, add(Op.UMin, [far ? add(Op.IAdd, [start, constant(far)]) : start, limit]))
      if (stride) frame.strides.set(made.get(address)!, stride)
    }
    return made.get(address)!
  }

  for (const inst of list.splice(0)) {
    const { op, args, body, orElse } = inst
    const addresses = ADDRESSES[op]
    const isWithinScratch = inst.imm >>> 0 < frame.code.scratchBytes
    if (op === Op.Exchange) {
      // A locked access across two cache lines can be a fault.
      args[0] = add(Op.And, [bounded(args[0], 0), constant(-4)])
    } else if (addresses && !(isWithinScratch && addresses.every((i) => isScratch(args[i])))) {
      const far = inst.imm & -OFFSET_REACH
      const stride = strideOf(op, args.slice(addresses[0]))
      for (const i of addresses) args[i] = bounded(args[i], far, stride)
      inst.imm -= far
    } else if (body) {
      boundIn(body, limit, frame)
      if (orElse) boundIn(orElse, limit, frame)
      known.clear()
    }
    list.push(inst)
  }
}
