// A context's kernels: made when first needed, loaded into its memory, and cached.
import { roundUp } from '../../kernels/align.ts'
import type { KernelBuilder } from '../../kernels/builder.ts'
import type { Engine, Loaded } from '../../kernels/engine.ts'
import { makeKernel, type KernelRecipe, type MadeKernel } from '../../kernels/make.ts'
import { arrayKindOf } from './arrays.ts'
import type { ContextState } from './context.ts'
import { engineFor, type EngineOption } from './engines.ts'
import { isSameState } from './same-state.ts'

/**
 * All that a kernel depends on, and so its key in the cache. `build` is a generator at the top of its module: a closure
 * would be a new key each time. `state` must never change, and has no sizes, addresses or floats, which are data.
 */
export interface Recipe<State, Findings> extends Omit<KernelRecipe, 'build'> {
  /** May give a function that reports on the kernel once it is made. */
  build: (b: KernelBuilder, state: State) => (() => Findings) | void
  state: NoInfer<State>
}

export interface Kernel<Findings = unknown> extends Loaded {
  /** The recipe and the engine that it was asked for with. */
  key: unknown
  /** What its generator reported. */
  findings: Findings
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

type Made = MadeKernel<unknown> & Pick<Kernel, 'findings'>

/** Is asked for each kernel that a context lacks. It may give one that it has kept, in place of calling `make`. */
export type KernelSource = (
  recipe: { name: string },
  engine: Engine,
  sharesMemory: boolean,
  make: () => Made,
) => Made

/** The kernel lasts at least as long as the work that is being recorded. */
export function kernelFor<State, Findings>(
  context: ContextState,
  recipe: Recipe<State, Findings>,
  option: EngineOption = context.engine,
): Kernel<Findings> {
  const { kernels } = context
  const key = [recipe, option]
  const index = kernels.findLastIndex((kernel) => kernel.name === recipe.name && isSameState(kernel.key, key))
  const kernel = index < 0 ? createKernel(context, recipe, option) : kernels.splice(index, 1)[0]
  kernels.push(kernel)
  return kernel as Kernel<Findings>
}

export function freeKernel(context: ContextState, { id, owned, free }: Kernel): void {
  context.kernelsById.delete(id)
  for (const block of owned) context.heap.free(block)
  // A worker that was told to end may still be running it, so with a pool this is left to the collector.
  if (context.threads === 1) free?.()
}

function createKernel<State>(
  context: ContextState,
  recipe: Recipe<State, unknown>,
  option: EngineOption,
): Kernel {
  const { heap } = context
  const engine = engineFor(heap, !!(recipe.single || recipe.isSerial), option)
  const sharesMemory = arrayKindOf(heap.memory.buffer) !== 'ArrayBuffer'
  const make = (): Made => {
    let report = undefined as ReturnType<typeof recipe.build>
    const made = makeKernel(
      { ...recipe, build: (b) => (report = recipe.build(b, recipe.state)) },
      engine,
      sharesMemory,
    )
    return { ...made, findings: report?.() }
  }
  const made = context.kernelSource?.(recipe, engine, sharesMemory, make) ?? make()
  const scratchBytes = roundUp(made.scratchBytes + 1, 0x10000)
  if (scratchBytes > context.scratchBytes) {
    const scratch = heap.allocate(scratchBytes)
    heap.free(context.scratch)
    Object.assign(context, { scratch, scratchBytes })
  }
  const { run, portable, free } = engine.load(made.binary, heap.memory)
  const data = heap.allocate(made.data.length * 4)
  heap.ints.set(made.data, data >> 2)
  // A spread would give each kernel a hidden class of its own, and V8 would optimize their callers again and again.
  const kernel = {
    run,
    portable,
    free,
    key: [recipe, option],
    findings: made.findings,
    id: ++context.lastKernelId,
    name: recipe.name,
    engine: engine.name,
    data,
    owned: [data],
  }
  context.kernelsById.set(kernel.id, kernel)
  return kernel
}
