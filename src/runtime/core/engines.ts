// Which engine runs a kernel.
import type { Engine } from '../../kernels/engine.ts'
import { interpreter } from '../../kernels/engines/interpreter/index.ts'
import { wasm } from '../../kernels/engines/wasm/index.ts'
import { checkChoice } from './errors.ts'
import type { Heap } from './heap.ts'

/** `auto` is wasm where the host allows it. All engines give the same bytes. */
export type EngineName = 'auto' | 'wasm' | 'interpreter'
/** A name, or an engine that is imported, such as `native`. */
export type EngineOption = EngineName | Engine

export const checkEngine = (engine: EngineOption): EngineOption =>
  (engine as Engine | null)?.accepts ? engine : checkChoice('engine', engine, ['auto', 'wasm', 'interpreter'])

export const wantsWasm = (engine: EngineOption): boolean =>
  engine === 'wasm' || (engine !== 'interpreter' && wasm.accepts(false))

/** An engine that was asked for by name must run. Any other hands on to wasm, and that to the interpreter. */
export function engineFor(heap: Heap, isSerial: boolean, option: EngineOption): Engine {
  // Where the host forbids wasm, its own error says why.
  if (option === 'wasm' && !heap.forWasm && wasm.accepts(isSerial))
    throw new Error('This context is for the interpreter.')
  if (option === 'wasm') return wasm
  if (option === 'interpreter' || !heap.forWasm) return interpreter
  const candidates: Engine[] = option === 'auto' ? [wasm] : [option, wasm]
  return candidates.find((engine) => engine.accepts(isSerial)) ?? interpreter
}
