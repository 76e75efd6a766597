import { createRequire } from 'node:module'
import { test } from 'vitest'
import { bundlers } from '../plugin/bundle.ts'
import { SHADERS } from './app.ts'
import { succeed } from './install.ts'
import { projectWith } from './project.ts'

/** `workerd test` calls `test` as it would a handler, with no socket open. */
const WORKER = `import { render } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import a from './a.frag'
const size = { width: 256, height: 256 }
render(a, { width: 1, height: 1, engine: 'wasm' })
export default {
  async test() {
    const pictures = [render(a, { ...size, engine: 'wasm' }), await (await createPool()).render(a, size)]
    for (const { data } of pictures)
      if (data.slice(-4).join() !== '51,0,0,255') throw new Error(data.slice(-4).join())
  },
}`

test('workerd renders, also with a pool, at the compatibility date in the manual', async () => {
  const project = await projectWith(
    { workerd: '1.20261217.1' },
    {
      ...SHADERS,
      'main.js': WORKER,
      'config.capnp': `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [(name = "main", worker = (
  modules = [(name = "main.js", esModule = embed "out/main.js")],
  compatibilityDate = "2025-06-01",
))]);`,
    },
  )
  await bundlers.esbuild(project)
  const workerd = createRequire(project.path('main.js'))('workerd').default
  await succeed(workerd, ['test', 'config.capnp'], project.root)
})
