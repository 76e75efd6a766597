// Asks a worker one thing at a time.

/** How many milliseconds an answer that nobody wants any more may take, before its worker is replaced. */
const PATIENCE = 400

export class Remote<Request, Answer> {
  private readonly start: () => Worker
  private worker: Worker | undefined
  private pending: { done: Promise<unknown>; drop: () => void } | undefined
  private latest = 0

  constructor(start: () => Worker) {
    this.start = start
  }

  /** Gives undefined if something else was asked meanwhile. */
  async ask(request: Request): Promise<Answer | undefined> {
    const turn = ++this.latest
    if (this.pending)
      await Promise.race([this.pending.done, new Promise((wake) => setTimeout(wake, PATIENCE))])
    if (turn !== this.latest) return
    if (this.pending) this.stop()

    const worker = (this.worker ??= this.start())
    const { promise, resolve } = Promise.withResolvers<{ answer?: Answer; error?: string }>()
    worker.onmessage = ({ data }) => resolve(data)
    worker.onerror = ({ message }) => resolve({ error: message ?? 'A worker failed to load.' })
    worker.postMessage(request)
    const pending = (this.pending = { done: promise, drop: () => resolve({}) })
    const { answer, error } = await promise
    if (this.pending === pending) this.pending = undefined
    if (turn !== this.latest) return
    if (error) throw new Error(error)
    return answer
  }

  stop(): void {
    this.worker?.terminate()
    this.pending?.drop()
    this.worker = this.pending = undefined
  }
}

/** The worker's side. */
export function answer<Request>(respond: (request: Request) => unknown): void {
  onmessage = async ({ data }) => {
    try {
      postMessage({ answer: await respond(data) })
    } catch (error) {
      postMessage({ error: (error as Error).message })
    }
  }
}
