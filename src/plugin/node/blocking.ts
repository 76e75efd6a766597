// `require` and Node's current hooks cannot wait for a promise, and a build has to: `onComplete` may be async. So a worker
// builds, while this thread blocks.
import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from 'node:worker_threads'
import type { NodeCompiler } from './compile.ts'

type Method = keyof NodeCompiler

export interface Request {
  method: Method
  args: unknown[]
}

export type Reply = { value: unknown } | { error: unknown }

export interface WorkerSetup {
  isSoftshadeCompiler: true
  port: MessagePort
  /** Holds 1 once the port has the reply. */
  replied: Int32Array
  root: string
  configPath: string | undefined
}

export class BlockingCompiler {
  private readonly replied = new Int32Array(new SharedArrayBuffer(4))
  private readonly port: MessagePort

  constructor(worker: URL, root: string, configPath: string | undefined) {
    const { port1, port2: port } = new MessageChannel()
    const workerData: WorkerSetup = {
      isSoftshadeCompiler: true,
      port,
      replied: this.replied,
      root,
      configPath,
    }
    // Without the app's flags, of which some, such as `--input-type`, stop a worker before it can say so.
    const options = { workerData, transferList: [port], execArgv: [] }
    new Worker(worker, options).unref()
    this.port = port1
  }

  call<Name extends Method>(
    method: Name,
    ...args: Parameters<NodeCompiler[Name]>
  ): Awaited<ReturnType<NodeCompiler[Name]>> {
    Atomics.store(this.replied, 0, 0)
    this.port.postMessage({ method, args } satisfies Request)
    Atomics.wait(this.replied, 0, 0)
    const reply = receiveMessageOnPort(this.port)!.message
    if ('error' in reply) throw reply.error
    return reply.value
  }
}
