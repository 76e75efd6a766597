import type { Memory } from './engines/engine.ts'
import { MAX_PAGES } from './engines/wasm-binary.ts'

const PAGE = 0x10000
/** Blocks start on cache lines. */
const ALIGNMENT = 64

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step

/** A context's memory. Growing replaces the views, so never keep one across `allocate`. */
export class Heap {
  readonly memory: Memory
  readonly forWasm: boolean
  bytes!: Uint8Array
  ints!: Int32Array
  floats!: Float32Array
  /** Free stretches as start and end, in order. The last has no end. Address 0 stands for nothing. */
  readonly #gaps = [[ALIGNMENT, Infinity]]
  readonly #sizes = new Map<number, number>()

  /** Growing a wasm memory detaches its buffer, which slows every typed array in the process, so the interpreter has its own. */
  constructor(shared: boolean, forWasm: boolean) {
    this.forWasm = forWasm
    this.memory = forWasm
      ? new WebAssembly.Memory({ initial: 256, maximum: MAX_PAGES, shared })
      : plainMemory()
    this.#refresh()
  }

  /** The block is not cleared. A vector may be read from its last byte. */
  allocate(bytes: number): number {
    const size = roundUp(bytes || 1, ALIGNMENT)
    const at = this.#gaps.findIndex(([start, end]) => end - start >= size)
    const gap = this.#gaps[at]
    const address = gap[0]
    const needed = Math.ceil((address + size + ALIGNMENT) / PAGE)
    const pages = this.bytes.length / PAGE
    if (needed > MAX_PAGES)
      throw new RangeError(`Out of memory: ${bytes} more bytes do not fit a context's 2 GiB.`)
    if (needed > pages) {
      // Growing is slow, and pages cost nothing until they are touched.
      this.memory.grow(Math.min(Math.max(needed, pages * 2), MAX_PAGES) - pages)
      this.#refresh()
    }
    if ((gap[0] += size) === gap[1]) this.#gaps.splice(at, 1)
    this.#sizes.set(address, size)
    return address
  }

  /** Does nothing for address 0. */
  free(address: number): void {
    const gaps = this.#gaps
    const size = this.#sizes.get(address)
    if (!size) return
    this.#sizes.delete(address)
    const at = gaps.findIndex(([start]) => start > address)
    if (gaps[at][0] === address + size) gaps[at][0] = address
    else gaps.splice(at, 0, [address, address + size])
    if (gaps[at - 1]?.[1] === address) gaps.splice(at - 1, 2, [gaps[at - 1][0], gaps[at][1]])
  }

  #refresh(): void {
    const { buffer } = this.memory
    this.bytes = new Uint8Array(buffer)
    this.ints = new Int32Array(buffer)
    this.floats = new Float32Array(buffer)
  }
}

/** For the interpreter alone. */
function plainMemory(): Memory {
  let bytes = new Uint8Array(PAGE)
  return {
    get buffer() {
      return bytes.buffer
    },
    grow(pages) {
      const old = bytes
      bytes = new Uint8Array(old.length + pages * PAGE)
      bytes.set(old)
    },
  }
}

/** Short-lived memory that is given back all at once. */
export class Arena {
  /** How much has been taken since the last reset. */
  used = 0
  readonly #heap: Heap
  readonly #blocks: number[] = []
  #next = 0
  #end = 0

  constructor(heap: Heap) {
    this.#heap = heap
  }

  /** The block is aligned for vectors, and not cleared. */
  take(bytes: number): number {
    const size = bytes + (-bytes & 15)
    this.used += size
    if (this.#next + size > this.#end) {
      const block = Math.max(size, 4 * PAGE)
      this.#blocks.push((this.#next = this.#heap.allocate(block)))
      this.#end = this.#next + block
    }
    return (this.#next += size) - size
  }

  reset(): void {
    for (const block of this.#blocks.splice(0)) this.#heap.free(block)
    this.used = this.#next = this.#end = 0
  }
}
