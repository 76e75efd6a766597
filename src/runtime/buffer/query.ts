import type { Context } from '../core/context.ts'
import { asHandle, type Handle } from '../core/handle.ts'
import { checkBuffer, createBuffer, readBuffer, updateBuffer, type BufferState } from './buffer.ts'

/** Counts the samples that pass the depth and stencil tests, in the draws that are given it. */
export interface Query extends Handle<'query'> {}

interface QueryState extends Query {
  readonly counter: BufferState
  readonly internal: { dispose: () => void }
}

export function createQuery(options?: { context?: Context }): Query {
  const counter = checkBuffer(createBuffer(4, options))
  return asHandle<QueryState>({ counter, internal: counter.internal })
}

export function counterOf(query: Query): BufferState {
  const counter = (query as QueryState)?.counter
  if (!counter) throw new TypeError('Expected a query from `createQuery`.')
  return counter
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
