// `node --import unplugin-softshade/register app.js` lets plain Node import and require shaders.
import { workerData } from 'node:worker_threads'
import { hookNode } from './plugin/node/hook.ts'
import { Modules } from './plugin/node/modules.ts'

// Through NODE_OPTIONS this also runs in the thread that compiles for the hooks, which must not wait for itself.
if (!workerData?.isSoftshadeCompiler) {
  const modules = new Modules(new URL('./plugin/node/compile-worker.ts', import.meta.url))
  hookNode(modules, new URL('./plugin/node/async-hooks.ts', import.meta.url))
}
