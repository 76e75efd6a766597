import { bytesOf } from './arrays.ts'
import type { ContextState } from './context.ts'
import { Ledger, type Block } from './ledger.ts'
import { complete, makeRoom, recordWork, submit, type Work } from './work.ts'

const ledgers = /* @__PURE__ */ new WeakMap<ContextState, Ledger>()

/** Owns a block of a context's memory, which starts as zeros, and puts the work that uses it in order. */
export class Resource {
  readonly context: ContextState
  readonly address: number
  readonly bytes: number
  isDisposed = false
  readonly #ledger: Ledger
  readonly #block: Block
  readonly #noun: string
  /** How many pending pieces of work use it. */
  #users = 0
  /** The last work that changes it, and the pending work that reads it after that. */
  #writer: Work | undefined
  readonly #readers = new Set<Work>()

  constructor(context: ContextState, noun: string, bytes: number) {
    makeRoom(context)
    this.#ledger = ledgers.get(context) ?? new Ledger(context.heap)
    ledgers.set(context, this.#ledger)
    this.#block = this.#ledger.allocate(this, bytes)
    const { address } = this.#block
    context.heap.bytes.fill(0, address, address + bytes)
    this.context = context
    this.address = address
    this.bytes = bytes
    this.#noun = noun
  }

  /** Throws unless it can be used in that context. `name` is what it was given as. */
  check(context = this.context, name?: string): void {
    if (!this.isDisposed && context === this.context) return
    throw new Error(
      `The ${this.#noun}${name ? ` for \`${name}\`` : ''} ${this.isDisposed ? 'is disposed' : 'belongs to another context'}.`,
    )
  }

  /** Keeps the block for as long as the work is pending, and puts that after the earlier work that it conflicts with. */
  usedBy(work: Work, changes: boolean): void {
    const changesAlready = work.resources.get(this)
    if (changesAlready || changesAlready === changes) return
    work.resources.set(this, changes)
    if (changesAlready === undefined) {
      this.#users++
      work.onEnd(() => this.#releasedBy(work))
    }
    if (this.#writer) work.after.add(this.#writer)
    if (!changes) return void this.#readers.add(work)
    for (const reader of this.#readers) if (reader !== work) work.after.add(reader)
    this.#readers.clear()
    this.#writer = work
  }

  /** Work that is recorded already still gets to use it. Does nothing the second time. */
  dispose(): void {
    if (this.isDisposed) return
    this.isDisposed = true
    if (this.#users) this.context.heldBytes += this.bytes
    else this.#ledger.free(this.#block)
  }

  #releasedBy(work: Work): void {
    this.#readers.delete(work)
    if (--this.#users) return
    this.#writer = undefined
    if (!this.isDisposed) return
    this.context.heldBytes -= this.bytes
    this.#ledger.free(this.#block)
  }
}

/** Records work that updates a resource. Unless earlier work is in its way, it runs at once, even with a pool. */
export function update(resource: Resource, record: (work: Work) => void): void {
  const work = recordWork(resource.context, (upkeep) => {
    upkeep.isUpkeep = true
    resource.usedBy(upkeep, true)
    record(upkeep)
  })
  if (work.after.size) submit(work)
  else complete(work)
  if (work.failure) throw work.failure.cause
}

/** The bytes that an update is to write. If it has to wait they are a copy, since the caller may change its array. */
export function bytesFor(work: Work, data: ArrayBufferView): Uint8Array {
  if (!work.after.size) return bytesOf(data)
  work.context.heldBytes += data.byteLength
  const { byteLength } = data
  work.onEnd(() => (work.context.heldBytes -= byteLength))
  return bytesOf(data).slice()
}
