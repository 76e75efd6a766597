// The other end of `BlockingCompiler`.
import { workerData } from 'node:worker_threads'
import type { Reply, Request, WorkerSetup } from './blocking.ts'

const { port, replied, root, configPath } = workerData as WorkerSetup

function reply(message: Reply): void {
  port.postMessage(message)
  Atomics.store(replied, 0, 1)
  Atomics.notify(replied, 0)
}

// The caller is blocked, and would never hear of this thread's end in any other way.
process.on('exit', () => reply({ error: new Error('softshade: the thread that compiles shaders has ended') }))

// Imported late, so that a failure to load is an answer too.
const start = async () => (await import('./compile.ts')).NodeCompiler.start(root, configPath)
let started: ReturnType<typeof start> | undefined

port.on('message', async ({ method, args }: Request) => {
  try {
    const compiler = await (started ??= start())
    reply({ value: await Reflect.apply(compiler[method], compiler, args) })
  } catch (error) {
    reply({ error })
  }
})
