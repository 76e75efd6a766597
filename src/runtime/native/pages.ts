// Maps machine code into the process, through koffi and the C library. A page is first writable and then executable,
// and never both.
// oxlint-disable-next-line no-restricted-imports -- only its types: the package is optional
import type Koffi from 'koffi'

const PROT_READ = 1
const PROT_WRITE = 2
const PROT_EXEC = 4
const MAP_PRIVATE_ANONYMOUS = 0x22
const MAP_FAILED = 2n ** 64n - 1n

export interface Pages {
  /** The file that koffi was loaded from, which a worker can load too. */
  koffiPath: string
  /** Gives the code's address, or throws. */
  map: (code: Uint8Array) => bigint
  unmap: (address: bigint, bytes: number) => void
  /** Calls `void code(void *pointer, uint32_t number)`. */
  call: (address: bigint, pointer: Uint32Array, number: number) => void
}

/** Throws an error that says why, where that cannot be done. */
export function openPages(): Pages {
  const node = globalThis.process?.getBuiltinModule?.('node:module')
  if (!node) throw new Error('Machine code needs Node.')
  if (process.arch !== 'x64') throw new Error(`There is no code generator for ${process.arch}.`)
  if (process.platform !== 'linux') throw new Error(`It runs only on Linux, and this is ${process.platform}.`)

  let koffiPath: string
  let koffi: typeof Koffi
  try {
    const require = node.createRequire(import.meta.url)
    koffi = require((koffiPath = require.resolve('koffi')))
  } catch (cause) {
    throw new Error('The package `koffi` could not be loaded: install it.', { cause })
  }
  if (!(parseInt(koffi.version) >= 3)) throw new Error(`It needs koffi 3, and ${koffi.version} is installed.`)

  const libc = koffi.load(null)
  const mmap = libc.func('void *mmap(void *, size_t, int, int, int, long)')
  const mprotect = libc.func('int mprotect(void *, size_t, int)')
  const munmap = libc.func('int munmap(void *, size_t)')
  const memcpy = libc.func('void *memcpy(void *, const void *, size_t)')
  const probe = koffi.proto('void', ['void *', 'uint32_t'])
  return {
    koffiPath,
    map(code) {
      const address = mmap(null, code.length, PROT_READ | PROT_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0)
      if (address === MAP_FAILED) throw new RangeError('The system refuses memory for machine code.')
      memcpy(address, code, code.length)
      if (mprotect(address, code.length, PROT_READ | PROT_EXEC) === 0) return address
      munmap(address, code.length)
      throw new Error('The system refuses executable memory.')
    },
    unmap: (address, bytes) => munmap(address, bytes),
    call: (address, pointer, number) => koffi.call(address, probe, pointer, number),
  }
}
