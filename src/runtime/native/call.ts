// Calls mapped machine code, on any thread.
// oxlint-disable-next-line no-restricted-imports -- only its types: the package is optional
import type Koffi from 'koffi'
import type { Attach } from '../../kernels/engine.ts'

/** What a thread needs to know first. It is JSON. */
export interface Gate {
  koffiPath: string
  /** The address of `gateCode`. */
  address: string
  guardBytes: number
}

export interface MappedKernel {
  address: bigint
  scratchBytes: number
  dataBytes: number
}

/**
 * Workers get its text, so it names only its parameters and globals. They run it before they say that they are ready,
 * because a thread that is ended while koffi loads or binds a function takes the process with it.
 */
export function openGate(gate: Gate): Attach<MappedKernel> {
  const koffi: typeof Koffi = process.getBuiltinModule('node:module').createRequire(gate.koffiPath)(
    gate.koffiPath,
  )
  // koffi makes a thread's stack when that loads its first library.
  koffi.load(null)
  const word = 'uint32_t'
  const enter = koffi.decode(
    BigInt(gate.address),
    koffi.proto('int', ['void *', word, word, word, word, 'void *']),
  )

  return (kernel, memory) => {
    // The memory is passed anew with each call, so the code cannot outlive it, and knows its present size.
    let bytes = new Uint8Array(memory.buffer)
    return (scratch, call, data) => {
      if (bytes.buffer !== memory.buffer) bytes = new Uint8Array(memory.buffer)
      const limit = bytes.length - gate.guardBytes
      if ((scratch >>> 0) + kernel.scratchBytes > limit || (data >>> 0) + kernel.dataBytes > limit)
        throw new RangeError('memory access out of bounds')
      if (enter(bytes, scratch, call, data, limit, kernel.address)) throw new Error('unreachable')
    }
  }
}
