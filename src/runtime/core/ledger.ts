// Frees the blocks of resources that are dropped without `dispose`.
import type { Heap } from './heap.ts'

/** Until a heap's resources take this much, none carries ballast. */
const WEIGHTLESS_BYTES = 2 ** 26
/** Each time that they have grown by this much, the ledger looks for collected ones itself. */
const SWEEP_STEP = 2 ** 28

export interface Block {
  address: number
  bytes: number
}

/** The blocks that a heap has given to resources. */
export class Ledger {
  readonly #heap: Heap
  readonly #registry = new FinalizationRegistry<Block>((block) => this.free(block))
  /** The owners that carry ballast. A busy event loop can hold the registry's reports back for seconds. */
  readonly #watched = new Map<Block, WeakRef<object>>()
  /**
   * The garbage collector cannot see a block's size, so it would let dropped resources fill the heap. It does count
   * a buffer of the same size that lives as long as the owner, and whose pages are never touched.
   */
  readonly #ballast = new WeakMap<object, ArrayBuffer>()
  #bytes = 0
  /** The least that `#bytes` has been since the last sweep. */
  #lowWater = 0

  constructor(heap: Heap) {
    this.#heap = heap
  }

  /** The block is freed once its owner is collected, if not before. */
  allocate(owner: object, bytes: number): Block {
    if (this.#bytes > this.#lowWater + SWEEP_STEP) this.#sweep()
    const block = { address: this.#heap.allocate(bytes), bytes }
    const isWeighed = this.#bytes > WEIGHTLESS_BYTES
    this.#bytes += bytes
    this.#registry.register(owner, block, block)
    if (isWeighed) {
      this.#watched.set(block, new WeakRef(owner))
      this.#ballast.set(owner, new ArrayBuffer(bytes))
    }
    return block
  }

  free(block: Block): void {
    const owner = this.#watched.get(block)?.deref()
    if (owner) this.#ballast.delete(owner)
    this.#watched.delete(block)
    this.#registry.unregister(block)
    this.#heap.free(block.address)
    this.#bytes -= block.bytes
    this.#lowWater = Math.min(this.#lowWater, this.#bytes)
  }

  #sweep(): void {
    for (const [block, owner] of this.#watched) if (!owner.deref()) this.free(block)
    this.#lowWater = this.#bytes
  }
}
