// From a generator to an engine's code. It needs no context and no memory, so it can also run at build time.
import { removeDeadCode } from '../ir/dead-code.ts'
import { applyMasks } from '../ir/masks.ts'
import { BATCH_QUADS } from './batch.ts'
import { KernelBuilder, type KernelDraft } from './builder.ts'
import type { Engine } from './engine.ts'
import { widenAccesses } from './widen.ts'

export interface KernelRecipe {
  /** The shader that it runs, for messages. */
  name: string
  /** Runs on one quad in place of a batch. */
  single?: boolean
  /** Most of its work is on one quad at a time. */
  isSerial?: boolean
  build: (b: KernelBuilder) => void
}

export interface MadeKernel<Binary> {
  binary: Binary
  /** Whoever runs it puts these words in memory, and passes their address. */
  data: number[]
  scratchBytes: number
}

export function makeKernel<Binary>(
  { single, build }: KernelRecipe,
  engine: Engine<Binary>,
  sharesMemory = false,
): MadeKernel<Binary> {
  const draft: KernelDraft = {
    functions: [],
    quads: single ? 1 : BATCH_QUADS,
    data: [],
    scratchBytes: 0,
    sharesMemory,
    abilities: engine.abilities,
    tables: new Map(),
  }
  build(new KernelBuilder(draft))
  draft.functions = draft.functions.map((body) => {
    removeDeadCode(body)
    const masked = applyMasks(body)
    if (widenAccesses(masked)) removeDeadCode(masked)
    return masked
  })
  const binary = engine.compile(draft)
  return { binary, data: draft.data, scratchBytes: draft.scratchBytes }
}
