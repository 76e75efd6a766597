// Runs kernels that were made at build time. All share one memory, in which nothing lasts from one `render` to the next.
import { ARGUMENTS } from '../../kernels/builder.ts'
import { GUARD_BYTES, type Run } from '../../kernels/engine.ts'
import { createWasmMemory } from '../core/heap.ts'

export interface Kernel {
  /** Or why the host would not compile it. */
  module: WebAssembly.Module | Error
  /** The addresses of its data and of its scratch memory. */
  data: number
  scratch: number
  run?: Run
}

const PAGE_BYTES = 0x10000
/** The address of the one call that there is at a time. */
const CALL = 0

let memory: WebAssembly.Memory | undefined

/** Called as a module loads, which is when Workers allow it. A refusal must not fail an app that never renders. */
export function compileHex(hex: string): Kernel['module'] {
  const bytes = new Uint8Array(hex.length / 2).map((_, i) => parseInt(hex.slice(2 * i, 2 * i + 2), 16))
  try {
    return new WebAssembly.Module(bytes)
  } catch (cause) {
    return new Error("Cannot compile wasm here: precompile with `wasm: 'file'`, or use the runtime.", {
      cause,
    })
  }
}

/** Gives the memory, grown to so many bytes if need be. Growing it detaches the buffer that it had. */
export function reserve(bytes: number): ArrayBuffer {
  memory ??= createWasmMemory(false)
  if (!memory) throw new RangeError('This host refuses a WebAssembly memory.')
  const missing = bytes + GUARD_BYTES - memory.buffer.byteLength
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES))
  return memory.buffer
}

/** `ints` is a view of the memory. */
export function callKernel(kernel: Kernel, ints: Int32Array, args: number[]): void {
  if (kernel.module instanceof Error) throw kernel.module
  kernel.run ??= new WebAssembly.Instance(kernel.module, { m: { m: memory! } }).exports.m as Run
  ints.set(args, (CALL + ARGUMENTS) >> 2)
  kernel.run(kernel.scratch, CALL, kernel.data)
}
