type InTurn = <Result>(signal: AbortSignal | undefined, work: () => Promise<Result>) => Promise<Result>

/** Runs one piece of work at a time, in order, and at once if there is no other. An abort gives up a place in line. */
export function createTurns(): InTurn {
  const line = new Set<() => void>()
  let isTaken = false

  function wait(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      const leave = (): void => {
        line.delete(enter)
        reject(signal!.reason)
      }
      const enter = (): void => {
        line.delete(enter)
        signal?.removeEventListener('abort', leave)
        resolve()
      }
      signal?.addEventListener('abort', leave, { once: true })
      line.add(enter)
    })
  }

  return async (signal, work) => {
    if (isTaken) await wait(signal)
    isTaken = true
    try {
      return await work()
    } finally {
      const [next] = line
      isTaken = !!next
      next?.()
    }
  }
}
