// A kernel is IR, specialised for some state and made ready for an engine. A context caches them by that state.
import { Builder, type Rewrite, type Value } from '../ir/builder.ts'
import { removeDeadCode } from '../ir/dead-code.ts'
import { PER_QUAD, walk, type Inst } from '../ir/ir.ts'
import { applyMasks } from '../ir/masks.ts'
import * as Op from '../ir/opcodes.ts'
import type { Context, EngineName } from './context.ts'
import { BATCH_QUADS, type KernelCode, type Run } from './engines/engine.ts'
import { interpret } from './engines/interpreter.ts'
import { compileWasm, instantiate, wantsWasm } from './engines/wasm.ts'
import { roundUp } from './heap.ts'
import { ARGUMENTS } from './queue.ts'

export interface Kernel {
  /** Never 0, and never used again. */
  id: number
  /** The shader that it runs, for messages. */
  name: string
  run: Run
  /** What a worker needs to run it. The interpreter has none. */
  module: WebAssembly.Module | undefined
  /** Blocks of the heap that go when it does. */
  owned: number[]
}

export interface KernelRecipe {
  name: string
  /** Runs on one quad in place of a batch. */
  single?: boolean
  build: (b: KernelBuilder) => void
}

/** What a kernel's functions have in common while they are built. */
export interface KernelDraft extends KernelCode {
  context: Context
  owned: number[]
  useWasm: boolean
}

/** On x86, V8 builds the mask for these anew each time, which makes three instructions of one. */
const signOpsAsBits: Rewrite = (b, op, args) =>
  op === Op.FAbs ? b.and(args[0], 0x7fffffff) : op === Op.FNeg ? b.xor(args[0], 1 << 31) : undefined

export class KernelBuilder extends Builder {
  readonly kernel: KernelDraft
  /** The address of this thread's own memory. */
  readonly scratch: Inst = this.emit(Op.Param, 0)
  readonly call: Inst = this.emit(Op.Param, 1)
  readonly quadIndex: Inst = this.emit(Op.QuadIndex, PER_QUAD)
  readonly laneIndex: Inst = this.add(Op.LaneIndex)

  /** Adds a function to the kernel. */
  constructor(kernel: KernelDraft) {
    super(signOpsAsBits)
    this.kernel = kernel
    kernel.functions.push(this.body)
  }

  /** One of the words given to `createCall`. */
  argument(index: number): Inst {
    return this.load(this.call, ARGUMENTS + index * 4)
  }

  /** Builds code for only as many quads of the batch as are still to do, which must be one at least. */
  narrow(quads: Inst, build: () => void): void {
    this.emit(Op.Narrow, 0, this.select(this.ilt(quads, BATCH_QUADS), quads, BATCH_QUADS))
    this.block(build)
    this.emit(Op.Narrow, 0, BATCH_QUADS)
  }

  /** Sets scratch memory aside, and gives its offset. A call's second kernel finds there what its first left. */
  reserve(bytes: number): number {
    const offset = this.kernel.scratchBytes
    this.kernel.scratchBytes += roundUp(bytes, 64)
    return offset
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

/** Puts words in memory for as long as the kernel lasts, and gives their address. */
export function placeWords({ context: { heap }, owned }: KernelDraft, words: number[]): number {
  const address = heap.allocate(words.length * 4)
  heap.ints.set(words, address >> 2)
  owned.push(address)
  return address
}

/** Past this, V8 would take minutes to optimize a function, and soon refuse it. */
const MAX_WASM_INSTRUCTIONS = 60_000

let lastId = 0

/** `key` must tell apart all that `recipe` depends on. The kernel lasts at least until the next `finish`. */
export function kernelFor(
  context: Context,
  key: string,
  recipe: KernelRecipe,
  engine: EngineName = context.engine,
): Kernel {
  const { kernels } = context
  const kernel = kernels.get((key += engine)) ?? createKernel(context, recipe, engine)
  kernels.delete(key)
  kernels.set(key, kernel)
  return kernel
}

function createKernel(context: Context, recipe: KernelRecipe, engine: EngineName): Kernel {
  const { name, single, build } = recipe
  const { memory, forWasm } = context.heap
  const useWasm = (forWasm || engine === 'wasm') && wantsWasm(engine)
  const owned: number[] = []
  const draft: KernelDraft = {
    functions: [],
    quads: single ? 1 : BATCH_QUADS,
    scratchBytes: 0,
    size: 0,
    context,
    owned,
    useWasm,
  }
  build(new KernelBuilder(draft))
  draft.functions = draft.functions.map((body) => {
    removeDeadCode(body)
    walk((body = applyMasks(body)), () => draft.size++)
    return body
  })
  if (useWasm && draft.size > MAX_WASM_INSTRUCTIONS) {
    for (const block of owned) context.heap.free(block)
    return createKernel(context, recipe, 'interpreter')
  }
  const module = useWasm ? compileWasm(draft, memory, (words) => placeWords(draft, words)) : undefined
  if (module && !forWasm) throw new Error('This context is for the interpreter.')
  const kernel = {
    id: ++lastId,
    name,
    run: module ? instantiate(module, memory) : interpret(draft, memory),
    module,
    owned,
  }

  const scratchBytes = roundUp(draft.scratchBytes + 1, 0x10000)
  if (scratchBytes > context.scratchBytes) {
    const scratch = context.heap.allocate(scratchBytes)
    context.heap.free(context.scratch)
    Object.assign(context, { scratch, scratchBytes })
  }
  context.kernelsById.set(kernel.id, kernel)
  return kernel
}
