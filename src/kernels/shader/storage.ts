// Reads, writes and atomics in memory that lanes share: storage buffers, counters and a work group's variables.
// The compiler has clamped every index, so an address is safe in any lane.
import { ATOMICS, BLOCKS, type Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import type { KernelBuilder } from '../builder.ts'
import { atomic, orNowhere } from './atomics.ts'
import type { ExpandOp } from './expand.ts'

export const isMutableAccess = (op: number): boolean => op === Op.Read || op === Op.Write || op === Op.Atomic

/** Expands what a shader does to a block that a buffer backs. */
export const accessBuffer: ExpandOp = (b, op, args, space, { active, blockWord }) => {
  if (op === Op.SpaceSize) return blockWord(space, 4)
  if (!isMutableAccess(op) || space < BLOCKS) return undefined
  return accessMemory(b, op, args, blockWord(space, 0), active, b.kernel.sharesMemory)
}

/** `op` is `Read`, `Write` or `Atomic`. `contended` says whether other threads may be at the same memory. */
export function accessMemory(
  b: KernelBuilder,
  op: number,
  [dynamic, fixed, ...operands]: Inst[],
  base: Inst,
  active: () => Inst,
  contended: boolean,
): Inst {
  const start = b.iadd(base, dynamic)
  if (op === Op.Read) return b.emit(Op.Reload, fixed.imm, start)
  const address = b.iadd(start, fixed)
  if (op === Op.Write) return b.emit(Op.Store, 0, operands[0], orNowhere(b, address, active()))
  const [kind, value, comparand] = operands
  const update = contended || !b.kernel.abilities.ordersCheaply ? atomic : updateInTurn
  return update(b, kind.imm, address, active(), value, comparand)
}

/** Like `atomic`, for memory that only this thread touches. A locked instruction would take several times as long. */
const updateInTurn: typeof atomic = (b, kind, address, mask, value, comparand) => {
  // The zero tells the shape analysis that each quad reads anew, even where all have the same address.
  const target = b.iadd(orNowhere(b, address, mask), b.ushr(b.quadIndex, 31))
  const name = ATOMICS[kind]
  const result = b.emit(Op.Var, 1, 0)
  b.ordered(b.int(0), () => {
    let olds = b.int(0)
    for (let lane = 0; lane < 4; lane++) {
      const [at, operand, expected] = [target, value, comparand].map((each) => b.extract(lane, each))
      const old = b.emit(Op.Reload, 0, at)
      const updated =
        name === 'exchange'
          ? operand
          : name === 'compareExchange'
            ? b.select(b.ieq(old, expected), operand, old)
            : b[name === 'add' ? 'iadd' : name](old, operand)
      b.emit(Op.Store, 0, updated, at)
      olds = b.select(b.ieq(b.laneIndex, lane), old, olds)
    }
    b.set(result, olds)
  })
  return b.get(result)
}
