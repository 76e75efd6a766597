// What generators build kernels with.
import { Builder, type Rewrite, type Value } from '../ir/builder.ts'
import { PER_QUAD, type Inst } from '../ir/ir.ts'
import * as Op from '../ir/opcodes.ts'
import { BATCH_QUADS } from './batch.ts'
import { addData, CALL, DATA, reserveScratch, SCRATCH, type Abilities, type KernelCode } from './engine.ts'

/** Where a call's arguments start. The runtime keeps its own words ahead of them. */
export const ARGUMENTS = 16

/** What a kernel's functions have in common while they are built. */
export interface KernelDraft extends KernelCode {
  abilities: Abilities
  /** The offset in `data` of each table that it holds. */
  tables: Map<number[], number>
}

/** On x86 these are bit ops anyway, and V8 would build their mask anew each time. */
const signOpsAsBits: Rewrite = (b, op, args) =>
  op === Op.FAbs ? b.and(args[0], 0x7fffffff) : op === Op.FNeg ? b.xor(args[0], 1 << 31) : undefined

export class KernelBuilder extends Builder {
  readonly kernel: KernelDraft
  /** The address of this thread's own memory. */
  readonly scratch: Inst = this.emit(Op.Param, SCRATCH)
  readonly call: Inst = this.emit(Op.Param, CALL)
  readonly quadIndex: Inst = this.emit(Op.QuadIndex, PER_QUAD)
  readonly laneIndex: Inst = this.add(Op.LaneIndex)

  /** Adds a function to the kernel. */
  constructor(kernel: KernelDraft) {
    super(signOpsAsBits)
    this.kernel = kernel
    kernel.functions.push(this.body)
  }

  /** One of the call's words. */
  argument(index: number): Inst {
    return this.load(this.call, ARGUMENTS + index * 4)
  }

  /** Makes words a part of the kernel, once for each array, and gives their address. */
  table(words: number[]): Inst {
    const { tables } = this.kernel
    if (!tables.has(words)) tables.set(words, addData(this.kernel, words))
    return this.iadd(this.emit(Op.Param, DATA), tables.get(words)!)
  }

  /** Sets scratch memory aside, and gives its offset. A call's second kernel finds there what its first left. */
  reserve(bytes: number): number {
    return reserveScratch(this.kernel, bytes)
  }

  /** One lane's value, for its whole quad. */
  extract(lane: number, value: Inst): Inst {
    return this.emit(Op.Extract, lane, value)
  }

  /** Quads with the same `key` do all that `build` builds in turn. It must not branch. */
  ordered(key: Inst, build: () => void): void {
    this.region(Op.Ordered, build, [key])
  }

  /** Builds code for only as many quads of the batch as are still to do, which must be one at least. */
  narrow(quads: Inst, build: () => void): void {
    this.emit(Op.Narrow, 0, this.select(this.ilt(quads, BATCH_QUADS), quads, BATCH_QUADS))
    this.block(build)
    this.emit(Op.Narrow, 0, BATCH_QUADS)
  }
}

/** Runs over items from `start` up to `end`, of which a quad takes `step`, a power of two. Gives each quad its first. */
export function forEachQuad(
  b: KernelBuilder,
  start: Value,
  end: Inst,
  step: number,
  build: (first: Inst) => void,
): void {
  const shift = Math.log2(step)
  b.repeat(start, end, BATCH_QUADS * step, (batch) =>
    b.narrow(b.ushr(b.isub(b.iadd(end, step - 1), batch), shift), () =>
      build(b.iadd(batch, b.shl(b.quadIndex, shift))),
    ),
  )
}
