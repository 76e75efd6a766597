// For `import` before Node 26. These hooks run on a thread of their own.
import type { LoadHook } from 'node:module'
import { idOf, Modules } from './modules.ts'

const modules = new Modules(new URL('./compile-worker.ts', import.meta.url))

export const load: LoadHook = async (url, context, nextLoad) => {
  const id = idOf(url)
  if (id && modules.isShader(id)) return { format: 'module', source: modules.shader(id), shortCircuit: true }
  const loaded = await nextLoad(url, context)
  return id ? modules.withInlineShaders(id, loaded) : loaded
}
