import { checkChoice } from './errors.ts'
import { Arena, Heap } from './heap.ts'
import type { Kernel } from './kernels.ts'
import type { Task } from './queue.ts'

/** `auto` is wasm where the host allows it. Both engines give the same bytes. */
export type EngineName = 'auto' | 'wasm' | 'interpreter'

export interface ContextOptions {
  engine?: EngineName
}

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
  /** Each thread gets `scratchBytes` of the block at `scratch`. */
  scratch: number
  scratchBytes: number
  /** With more than one, tasks wait in `queue` for the pool. */
  threads: number
  queue: Task[]
  /** The render pass that is collecting draws. `end` queues their tiles. */
  pass: { end: () => void } | undefined
  /** Set while the pool works, when the context must be left alone. */
  busy: boolean
}

export const checkEngine = (engine: EngineName): EngineName =>
  checkChoice('engine', engine, ['auto', 'wasm', 'interpreter'])

/** Most programs need none: whatever is given no `context` shares a default one. */
export function createContext({ engine = 'auto' }: ContextOptions = {}): Context {
  return contextFor(1, checkEngine(engine))
}

export function contextFor(threads: number, engine: EngineName): Context {
  const heap = new Heap(threads > 1)
  return {
    engine,
    heap,
    records: new Arena(heap),
    work: new Arena(heap),
    kernels: new Map(),
    kernelsById: new Map(),
    scratch: 0,
    scratchBytes: 0,
    threads,
    queue: [],
    pass: undefined,
    busy: false,
  }
}

let defaultContext: Context | undefined

/** Every public function gets at its context through this. */
export function useContext(context: Context = (defaultContext ??= createContext())): Context {
  if (context.busy) throw new Error('The pool is drawing with this context: await it first.')
  return context
}
