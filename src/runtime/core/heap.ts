import { roundUp } from '../../kernels/align.ts'
import { GUARD_BYTES, type Memory } from '../../kernels/engine.ts'
import { MAX_PAGES } from '../../kernels/engines/wasm/binary.ts'

const PAGE = 0x10000
const FIRST_PAGES = 256
/** Blocks start on cache lines. */
const ALIGNMENT = 64

/** A free stretch between two blocks. */
interface Gap {
  start: number
  end: number
  /** Where it is in the list of its size class. */
  index: number
}

/** Each doubling of size has four classes. */
const sizeClassOf = (bytes: number): number => Math.floor(4 * Math.log2(bytes))

/**
 * A context's memory. Allocating and freeing take constant time, however fragmented it is.
 * Growing replaces the views, so never keep one across `allocate`.
 */
export class Heap {
  readonly memory: Memory
  readonly forWasm: boolean
  bytes!: Uint8Array
  ints!: Int32Array
  floats!: Float32Array
  /** Everything from here on is free. Address 0 stands for nothing. */
  #top = ALIGNMENT
  readonly #gapsByClass: (Gap[] | undefined)[] = []
  /** Each gap by its start and by its end. Gaps never touch, so no two share a key. */
  readonly #gapsByEdge = new Map<number, Gap>()
  readonly #blockSizes = new Map<number, number>()

  /** Without a wasm memory it serves only the interpreter. */
  constructor(wasmMemory?: WebAssembly.Memory) {
    this.forWasm = !!wasmMemory
    this.memory = wasmMemory ?? plainMemory()
    this.#refresh()
  }

  /** The block is not cleared. A vector may be read from its last byte. */
  allocate(bytes: number): number {
    const size = roundUp(bytes || 1, ALIGNMENT)
    const gap = this.#findGap(size)
    const address = gap?.start ?? this.#top
    if (gap) {
      this.#removeGap(gap)
      if (address + size < gap.end) this.#addGap(address + size, gap.end)
    } else {
      this.#growTo(address + size + GUARD_BYTES)
      this.#top += size
    }
    this.#blockSizes.set(address, size)
    return address
  }

  /** Does nothing for address 0. */
  free(address: number): void {
    const size = this.#blockSizes.get(address)
    if (!size) return
    this.#blockSizes.delete(address)
    const before = this.#gapsByEdge.get(address)
    const after = this.#gapsByEdge.get(address + size)
    if (before) this.#removeGap(before)
    if (after) this.#removeGap(after)
    const start = before?.start ?? address
    const end = after?.end ?? address + size
    if (end === this.#top) this.#top = start
    else this.#addGap(start, end)
  }

  /** Looks at one gap of each class: in the block's own class that may fit, and in a higher one it does. */
  #findGap(size: number): Gap | undefined {
    for (let sizeClass = sizeClassOf(size); sizeClass < this.#gapsByClass.length; sizeClass++) {
      const gap = this.#gapsByClass[sizeClass]?.at(-1)
      if (gap && gap.end - gap.start >= size) return gap
    }
  }

  #addGap(start: number, end: number): void {
    const gaps = (this.#gapsByClass[sizeClassOf(end - start)] ??= [])
    const gap = { start, end, index: gaps.length }
    gaps.push(gap)
    this.#gapsByEdge.set(start, gap).set(end, gap)
  }

  #removeGap({ start, end, index }: Gap): void {
    const gaps = this.#gapsByClass[sizeClassOf(end - start)]!
    const last = gaps.pop()!
    if (index < gaps.length) gaps[(last.index = index)] = last
    this.#gapsByEdge.delete(start)
    this.#gapsByEdge.delete(end)
  }

  #growTo(bytes: number): void {
    const needed = Math.ceil(bytes / PAGE)
    const pages = this.bytes.length / PAGE
    if (needed <= pages) return
    // Growing is slow, and pages cost nothing until they are touched, so it first asks for more than it needs.
    for (const wanted of needed > MAX_PAGES
      ? []
      : [Math.min(Math.max(needed, pages * 2), MAX_PAGES), needed]) {
      try {
        this.memory.grow(wanted - pages)
        return this.#refresh()
      } catch {
        // The host may still grant less.
      }
    }
    throw new RangeError(
      `Out of memory: a context cannot grow to ${bytes} bytes. It holds 2 GiB at most; \`dispose\` makes room.`,
    )
  }

  #refresh(): void {
    const { buffer } = this.memory
    this.bytes = new Uint8Array(buffer)
    this.ints = new Int32Array(buffer)
    this.floats = new Float32Array(buffer)
  }
}

/** A host that is short of address space may refuse a large maximum, or every one. Then this gives nothing. */
export function createWasmMemory(shared: boolean): WebAssembly.Memory | undefined {
  for (let maximum = MAX_PAGES; maximum > FIRST_PAGES; maximum >>= 1) {
    try {
      return new WebAssembly.Memory({ initial: FIRST_PAGES, maximum, shared })
    } catch {
      // Half as much may be granted.
    }
  }
}

/** Growing a wasm memory detaches its buffer, which slows every typed array in the process. This one is copied instead. */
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

/** An arena's blocks grow with its use, since a pool may have thousands of small arenas waiting. */
const SMALLEST_BLOCK = 4096
const LARGEST_BLOCK = 4 * PAGE

/** Short-lived memory that is given back all at once. */
export class Arena {
  /** How much has been taken since the last reset. */
  used = 0
  /** How many pieces of work refer to it, if it holds records. */
  users = 0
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
    if (this.#next + size > this.#end) {
      const block = Math.max(size, Math.min(this.used, LARGEST_BLOCK), SMALLEST_BLOCK)
      this.#blocks.push((this.#next = this.#heap.allocate(block)))
      this.#end = this.#next + block
    }
    this.used += size
    return (this.#next += size) - size
  }

  reset(): void {
    for (const block of this.#blocks.splice(0)) this.#heap.free(block)
    this.used = this.#next = this.#end = 0
  }
}
