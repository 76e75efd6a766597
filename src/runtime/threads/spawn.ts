// Starts a worker in Node or in a browser. Its program is text, so that no bundler has a file to find or to emit.
import type { Engine } from '../../kernels/engine.ts'
import { runCalls } from '../core/calls.ts'
import { claim, settle, withdraw } from './board.ts'
import { serve, type Update } from './serve.ts'

export interface Thread {
  postMessage: (update: Update) => void
  terminate: () => unknown
}

export interface Listeners {
  message: () => void
  death: (cause: unknown) => void
}

function program(port: string, engines: Engine[]): string {
  const attach = engines.map(({ name, workerSource }) => `${JSON.stringify(name)}: ${workerSource!()}`)
  const tools = Object.entries({ claim, settle, withdraw, runCalls }).map(
    ([name, tool]) => `${name}: ${tool}`,
  )
  return `(${serve})(${port}, { ${tools}, attach: { ${attach} } })`
}

export function countCores(): number {
  const os = globalThis.process?.getBuiltinModule?.('node:os')
  return os?.availableParallelism() || globalThis.navigator?.hardwareConcurrency || 1
}

/** `ready` must be called once the worker has answered. From then on it keeps no process alive. */
export function spawn(
  engines: Engine[],
  { message, death }: Listeners,
): { thread: Thread; ready: () => void } {
  const node = globalThis.process?.getBuiltinModule?.('node:worker_threads')
  if (node) {
    const text = program("process.getBuiltinModule('node:worker_threads').parentPort", engines)
    // The app's own flags, such as its loaders, would only slow the start.
    const thread = new node.Worker(text, { eval: true, execArgv: [], name: 'softshade' })
    thread.on('message', message).on('error', death)
    thread.on('exit', (status) => death(`it ended with status ${status}`))
    return { thread, ready: () => thread.unref() }
  }
  const url = URL.createObjectURL(new Blob([program('self', engines)], { type: 'text/javascript' }))
  const thread = new Worker(url, { name: 'softshade' })
  thread.onmessage = message
  thread.onerror = (event) => death(event.message ?? 'it was refused; a CSP must allow `worker-src blob:`')
  return { thread, ready: () => URL.revokeObjectURL(url) }
}
