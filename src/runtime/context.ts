import { wantsWasm } from './engines/wasm.ts'
import { checkChoice, checkOptions } from './errors.ts'
import { Arena, createWasmMemory, Heap } from './heap.ts'
import type { Kernel } from './kernels.ts'
import type { Work, WorkQueue } from './work.ts'

/** `auto` is wasm where the host allows it. Both engines give the same bytes. */
export type EngineName = 'auto' | 'wasm' | 'interpreter'

export interface ContextOptions {
  engine?: EngineName
}

/** Owns one memory, and with it textures, buffers and kernels. Its fields are not for users. */
export interface Context {
  engine: EngineName
  heap: Heap
  /** Takes what a call writes for its work, such as uniforms. `makeRoom` empties or replaces it. */
  records: Arena
  /** By key, the least recently used first. */
  kernels: Map<string, Kernel>
  kernelsById: Map<number, Kernel>
  /** What draws have worked out during the open pass, in maps nested by each part of its key. */
  recent: Map<unknown, unknown>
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
  /** The render pass that is collecting draws. Any other work ends it. */
  pass: { end: () => void } | undefined
  /** Says why, if the context can never be used again. */
  lost: string
}

export const checkEngine = (engine: EngineName): EngineName =>
  checkChoice('engine', engine, ['auto', 'wasm', 'interpreter'])

/** Most programs need none: whatever is given no `context` shares a default one. */
export function createContext(options: ContextOptions = {}): Context {
  checkOptions('createContext', options, 'engine')
  const engine = checkEngine(options.engine ?? 'auto')
  const memory = wantsWasm(engine) ? createWasmMemory(false) : undefined
  if (engine === 'wasm' && !memory) throw new RangeError('This host refuses a WebAssembly memory.')
  return contextOn(memory, engine)
}

export function contextOn(memory: WebAssembly.Memory | undefined, engine: EngineName): Context {
  const heap = new Heap(memory)
  return {
    engine,
    heap,
    records: new Arena(heap),
    kernels: new Map(),
    kernelsById: new Map(),
    recent: new Map(),
    scratch: 0,
    scratchBytes: 0,
    threads: 1,
    pending: new Set(),
    heldBytes: 0,
    queue: undefined,
    pass: undefined,
    lost: '',
  }
}

let defaultContext: Context | undefined

/** Every public function gets at its context through this. */
export function useContext(context: Context = (defaultContext ??= createContext())): Context {
  if (!context?.heap) throw new TypeError('`context` must come from `createContext`.')
  if (context.lost) throw new Error(context.lost)
  return context
}
