// A context's kernels: made when first needed, loaded into its memory, and cached.
import { roundUp } from '../../kernels/align.ts'
import type { Engine, Loaded } from '../../kernels/engine.ts'
import { interpreter } from '../../kernels/engines/interpreter/index.ts'
import { wasm } from '../../kernels/engines/wasm/index.ts'
import { makeKernel, type KernelRecipe } from '../../kernels/make.ts'
import type { ContextState, EngineOption } from './context.ts'

export interface Kernel extends Loaded {
  /** Never 0, and never used again. */
  id: number
  /** The shader that it runs, for messages. */
  name: string
  /** The name of the engine that made it. */
  engine: string
  /** The address of its constants. */
  data: number
  /** Blocks of the heap that go when it does. */
  owned: number[]
}

/** `key` must tell apart all that `recipe` depends on. The kernel lasts at least as long as the work that is being recorded. */
export function kernelFor(
  context: ContextState,
  key: string,
  recipe: KernelRecipe,
  option: EngineOption = context.engine,
): Kernel {
  const { kernels } = context
  key += typeof option === 'string' ? option : option.name
  const kernel = kernels.get(key) ?? createKernel(context, recipe, engineFor(context, recipe, option))
  kernels.delete(key)
  kernels.set(key, kernel)
  return kernel
}

export function freeKernel(context: ContextState, { id, owned, free }: Kernel): void {
  context.kernelsById.delete(id)
  for (const block of owned) context.heap.free(block)
  // A worker that was told to end may still be running it, so with a pool this is left to the collector.
  if (context.threads === 1) free?.()
}

/** An engine that was asked for by name must run. Any other hands on to wasm, and that to the interpreter. */
function engineFor({ heap }: ContextState, { single, isSerial }: KernelRecipe, option: EngineOption): Engine {
  if (option === 'wasm' && !heap.forWasm) throw new Error('This context is for the interpreter.')
  if (option === 'wasm') return wasm
  if (option === 'interpreter' || !heap.forWasm) return interpreter
  const candidates: Engine[] = option === 'auto' ? [wasm] : [option, wasm]
  return candidates.find((engine) => engine.accepts(!!(single || isSerial))) ?? interpreter
}

function createKernel(context: ContextState, recipe: KernelRecipe, engine: Engine): Kernel {
  const { heap } = context
  const made = makeKernel(recipe, engine, heap.memory.buffer[Symbol.toStringTag] !== 'ArrayBuffer')
  const scratchBytes = roundUp(made.scratchBytes + 1, 0x10000)
  if (scratchBytes > context.scratchBytes) {
    const scratch = heap.allocate(scratchBytes)
    heap.free(context.scratch)
    Object.assign(context, { scratch, scratchBytes })
  }
  const loaded = engine.load(made.binary, heap.memory)
  const data = heap.allocate(made.data.length * 4)
  heap.ints.set(made.data, data >> 2)
  const kernel = {
    ...loaded,
    id: ++context.lastKernelId,
    name: recipe.name,
    engine: engine.name,
    data,
    owned: [data],
  }
  context.kernelsById.set(kernel.id, kernel)
  return kernel
}
