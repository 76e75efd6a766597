// What the host allows of threads.
import type { Engine } from '../../kernels/engine.ts'
import { wasm } from '../../kernels/engines/wasm/index.ts'
import type { EngineOption } from '../core/engines.ts'

export const MAX_THREADS = 256

/** Those whose kernels a worker may be given. */
export const enginesFor = (engine: EngineOption): Engine[] =>
  typeof engine === 'string' || !engine.accepts(false) ? [wasm] : [wasm, engine]

export function obstacleTo(engine: EngineOption): string | undefined {
  if (engine === 'interpreter') return 'The interpreter runs on one thread.'
  if (!wasm.accepts(false)) return 'This host does not allow compiling WebAssembly.'
  if (typeof SharedArrayBuffer === 'undefined' || globalThis.crossOriginIsolated === false)
    return 'There is no shared memory: a page must be cross-origin isolated.'
}

export function threadMayBlock(): boolean {
  try {
    return !!Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 1)
  } catch {
    return false
  }
}
