// How the plugin hands its options to the loader. thread-loader runs that in another process, and sends it only JSON.
import { deserialize, serialize } from 'node:v8'
import type { Options } from '../options.ts'

export interface PackedOptions {
  kind: 'shader' | 'script'
  /** The options that are data, in a form that keeps regular expressions. */
  packed: string
  /** Arrives only in the bundler's own process. */
  onComplete?: Options['onComplete']
  hasOnComplete: boolean
}

export function packOptions(kind: PackedOptions['kind'], { onComplete, ...data }: Options): PackedOptions {
  return { kind, packed: serialize(data).toString('base64'), onComplete, hasOnComplete: !!onComplete }
}

function refuseWorker(): never {
  throw new Error(
    "softshade: thread-loader cannot send `onComplete` to its workers; exclude this file from thread-loader's rule",
  )
}

/** Whether the function was lost on the way to a worker. */
export function lacksOnComplete({ onComplete, hasOnComplete }: PackedOptions): boolean {
  return hasOnComplete && !onComplete
}

export function unpackOptions(given: PackedOptions): Options {
  const data: Options = deserialize(Buffer.from(given.packed, 'base64'))
  return { ...data, onComplete: lacksOnComplete(given) ? refuseWorker : given.onComplete }
}
