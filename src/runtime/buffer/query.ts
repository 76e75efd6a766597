import type { Context } from '../core/context.ts'
import { createBuffer, readBuffer, updateBuffer, type Buffer } from './buffer.ts'

/** Counts the samples that pass the depth and stencil tests, in the draws that are given it. */
export interface Query {
  readonly counter: Buffer
  readonly internal: { dispose: () => void }
}

export function createQuery(options?: { context?: Context }): Query {
  const counter = createBuffer(4, options)
  return { counter, internal: counter.internal }
}

export function counterOf(query: Query): Buffer {
  if (!query?.counter) throw new TypeError('Expected a query from `createQuery`.')
  return query.counter
}

/** Gives the count, modulo 2^32, and starts it again from 0. A count that was lost throws, and starts again too. */
export function readQuery(query: Query): number {
  const counter = counterOf(query)
  try {
    return readBuffer(counter, new Uint32Array(1))[0]
  } finally {
    updateBuffer(counter, new Uint32Array(1))
  }
}
