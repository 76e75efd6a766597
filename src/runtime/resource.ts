import { useContext, type Context } from './context.ts'
import { finish } from './queue.ts'

/** The blocks of resources that were collected without being disposed. Recorded work may still refer to them. */
const orphans = /* @__PURE__ */ new WeakMap<Context, number[]>()
const registry = /* @__PURE__ */ new FinalizationRegistry<[number[], number]>(([list, address]) =>
  list.push(address),
)

/** Owns a block of a context's memory, which starts as zeros. */
export class Resource {
  readonly context: Context
  /** 0 once it is disposed. */
  address: number
  readonly #noun: string

  constructor(context: Context, noun: string, bytes: number) {
    const { heap } = context
    const lost = orphans.get(context) ?? []
    orphans.set(context, lost)
    if (lost.length) finish(context)
    for (const address of lost.splice(0)) heap.free(address)
    this.context = context
    this.#noun = noun
    this.address = heap.allocate(bytes)
    heap.bytes.fill(0, this.address, this.address + bytes)
    registry.register(this, [lost, this.address], this)
  }

  /** Throws unless it can be used in that context. `name` is what it was given as. */
  check(context = this.context, name?: string): void {
    if (this.address && context === this.context) return
    throw new Error(
      `The ${this.#noun}${name ? ` for \`${name}\`` : ''} ${this.address ? 'belongs to another context' : 'is disposed'}.`,
    )
  }

  /** Does nothing the second time. */
  dispose(): void {
    if (!this.address) return
    finish(useContext(this.context))
    registry.unregister(this)
    this.context.heap.free(this.address)
    this.address = 0
  }
}
