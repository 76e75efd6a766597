// Lets contexts share the kernels that any of them has made, so that a new one need only load them.
import type { KernelSource } from './kernel-cache.ts'
import { isSameState } from './same-state.ts'

const MAX_KERNELS = 512

interface Entry {
  name: string
  key: unknown
  made: ReturnType<KernelSource>
  /** V8 shares optimized code between modules of the same bytes, for as long as one of them lives. */
  module: WebAssembly.Module | undefined
}

/** The least recently used first. */
const entries: Entry[] = []

export const sharedKernels: KernelSource = (recipe, engine, sharesMemory, make) => {
  const key = [recipe, engine, sharesMemory]
  const index = entries.findLastIndex((entry) => entry.name === recipe.name && isSameState(entry.key, key))
  if (index >= 0) entries.push(...entries.splice(index, 1))
  else {
    const made = make()
    const module = engine.name === 'wasm' ? new WebAssembly.Module(made.binary as BufferSource) : undefined
    if (entries.push({ name: recipe.name, key, made, module }) > MAX_KERNELS) entries.shift()
  }
  return entries.at(-1)!.made
}
