import { wantsWasm } from './engines/wasm.ts'
import { checkChoice, checkOptions } from './errors.ts'
import { Arena, Heap } from './heap.ts'
import type { Kernel } from './kernels.ts'
import type { Task } from './queue.ts'

/** `auto` is wasm where the host allows it. Both engines give the same bytes. */
export type EngineName = 'auto' | 'wasm' | 'interpreter'

export interface ContextOptions {
  engine?: EngineName
}

/** Is told, as a pass's tiles run, how many rows from the bottom are final. */
export type OnRows = (rows: number) => void

/** Owns one memory, and with it textures, buffers and kernels. Its fields are not for users. */
export interface Context {
  engine: EngineName
  heap: Heap
  /** Holds what recorded work refers to, until all of it is done. */
  records: Arena
  /** Holds what running tasks make for later ones, such as shaded vertices. */
  work: Arena
  /** By key, the least recently used first. */
  kernels: Map<string, Kernel>
  kernelsById: Map<number, Kernel>
  /** What draws have worked out since work was last finished, in maps nested by each part of its key. */
  recent: Map<unknown, unknown>
  /** This thread's own memory for kernels. A pool gives each worker as much. */
  scratch: number
  scratchBytes: number
  threads: number
  /** Whether tasks wait in `queue` for a pool. */
  deferred: boolean
  queue: Task[]
  /** The render pass that is collecting draws. `end` queues their tiles. */
  pass: { end: (onRows?: OnRows) => void } | undefined
  /** Says why, while the context must be left alone. */
  busy: string
}

export const checkEngine = (engine: EngineName): EngineName =>
  checkChoice('engine', engine, ['auto', 'wasm', 'interpreter'])

/** Most programs need none: whatever is given no `context` shares a default one. */
export function createContext(options: ContextOptions = {}): Context {
  checkOptions('createContext', options, 'engine')
  return contextFor(checkEngine(options.engine ?? 'auto'), false)
}

export function contextFor(engine: EngineName, shared: boolean): Context {
  const heap = new Heap(shared, shared || wantsWasm(engine))
  return {
    engine,
    heap,
    records: new Arena(heap),
    work: new Arena(heap),
    kernels: new Map(),
    kernelsById: new Map(),
    recent: new Map(),
    scratch: 0,
    scratchBytes: 0,
    threads: 1,
    deferred: false,
    queue: [],
    pass: undefined,
    busy: '',
  }
}

let defaultContext: Context | undefined

/** Every public function gets at its context through this. */
export function useContext(context: Context = (defaultContext ??= createContext())): Context {
  if (!context?.heap) throw new TypeError('`context` must come from `createContext`.')
  if (context.busy) throw new Error(context.busy)
  return context
}
