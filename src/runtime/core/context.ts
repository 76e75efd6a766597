import { checkEngine, wantsWasm, type EngineOption } from './engines.ts'
import { checkOptions } from './errors.ts'
import { asHandle, type Handle } from './handle.ts'
import { Arena, createWasmMemory, Heap } from './heap.ts'
import type { Kernel, KernelSource } from './kernel-cache.ts'
import type { Work, WorkQueue } from './work.ts'

export interface ContextOptions {
  engine?: EngineOption
}

/** The render pass that is collecting draws. Any other work ends it. */
export interface OpenPass {
  readonly work: Work
  /** Whether it has more than clears. */
  hasDraws: boolean
  /** Submits it. As its tiles run, `onRows` is told how many rows from the bottom are final. */
  end: (onRows?: (rows: number) => void) => void
}

/** Owns one memory, and with it textures, buffers and kernels. */
export interface Context extends Handle<'context'> {}

export interface ContextState extends Context {
  engine: EngineOption
  heap: Heap
  /** Takes what a call writes for its work, such as uniforms. `makeRoom` empties or replaces it. */
  records: Arena
  /** The least recently used first. */
  kernels: Kernel[]
  kernelsById: Map<number, Kernel>
  lastKernelId: number
  kernelSource?: KernelSource
  lastWorkSerial: number
  /** This thread's own memory for kernels. A pool gives each worker as much. */
  scratch: number
  scratchBytes: number
  threads: number
  /** The work that is recorded and has not ended. */
  pending: Set<Work>
  /** How much memory only pending work keeps: disposed resources, and data that waits to be uploaded. */
  heldBytes: number
  /** Where work waits, if the context is a pool's. */
  queue: WorkQueue | undefined
  pass: OpenPass | undefined
  /** Says why, if the context can never be used again. */
  lost: string
}

/** Most programs need none: whatever is given no `context` shares a default one. */
export function createContext(options: ContextOptions = {}): Context {
  checkOptions('createContext', options, 'engine')
  const engine = checkEngine(options.engine ?? 'auto')
  const memory = wantsWasm(engine) ? createWasmMemory(false) : undefined
  if (engine === 'wasm' && !memory) throw new RangeError('This host refuses a WebAssembly memory.')
  return contextOn(memory, engine)
}

export function contextOn(memory: WebAssembly.Memory | undefined, engine: EngineOption): ContextState {
  const heap = new Heap(memory)
  return asHandle<ContextState>({
    engine,
    heap,
    records: new Arena(heap),
    kernels: [],
    kernelsById: new Map(),
    lastKernelId: 0,
    lastWorkSerial: 0,
    scratch: 0,
    scratchBytes: 0,
    threads: 1,
    pending: new Set(),
    heldBytes: 0,
    queue: undefined,
    pass: undefined,
    lost: '',
  })
}

let defaultContext: Context | undefined

/** Every public function gets at its context through this. */
export function useContext(handle: Context = (defaultContext ??= createContext())): ContextState {
  const context = handle as ContextState
  if (!context?.heap) throw new TypeError('`context` must come from `createContext`.')
  if (context.lost) throw new Error(context.lost)
  return context
}
