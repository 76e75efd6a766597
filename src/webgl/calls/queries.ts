// Queries and fences.
import { GL } from '../constants.ts'
import { checkEnum, invalidEnum, invalidOperation, invalidValue } from '../errors.ts'
import { deleteObject } from '../objects/object.ts'
import { Query, Sync } from '../objects/query.ts'
import type { State } from '../state.ts'

const SAMPLE_TARGETS = [GL.ANY_SAMPLES_PASSED, GL.ANY_SAMPLES_PASSED_CONSERVATIVE]

const checkTarget = (target: number): number =>
  checkEnum('target', target, [...SAMPLE_TARGETS, GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN])

const isActive = (query: Query): boolean => query.gl.queries.get(query.target) === query

export const createQuery = (gl: State): Query => new Query(gl)

export function deleteQuery(gl: State, given: Query | null): void {
  deleteObject(gl, given, (query) => isActive(query) && endQuery(gl, query.target))
}

export function beginQuery(gl: State, target: number, query: Query): void {
  checkTarget(target)
  gl.checkUsable(query)
  const rivals = SAMPLE_TARGETS.includes(target) ? SAMPLE_TARGETS : [target]
  if (rivals.some((each) => gl.queries.has(each))) invalidOperation('a query of that kind is active already')
  if (query.wasBound && query.target !== target)
    invalidOperation('the query was first used with another target')
  query.begin(target)
  gl.queries.set(target, query)
}

export function endQuery(gl: State, target: number): void {
  const query = gl.queries.get(checkTarget(target)) ?? invalidOperation('no query is active')
  gl.queries.delete(target)
  query.end()
}

export function getQuery(gl: State, target: number, name: number): Query | null {
  checkEnum('parameter', name, [GL.CURRENT_QUERY])
  return gl.queries.get(checkTarget(target)) ?? null
}

export function getQueryParameter(gl: State, query: Query, name: number): number | boolean {
  gl.checkUsable(query)
  if (!query.wasBound || isActive(query)) invalidOperation('the query has not ended')
  if (name === GL.QUERY_RESULT_AVAILABLE) return query.isAvailable
  return name === GL.QUERY_RESULT ? (query.isAvailable ? query.result : 0) : invalidEnum('parameter', name)
}

export function fenceSync(gl: State, condition: number, flags: number): Sync {
  checkEnum('condition', condition, [GL.SYNC_GPU_COMMANDS_COMPLETE])
  if (flags) invalidValue('the flags must be 0')
  gl.flush()
  return new Sync(gl)
}

export const deleteSync = (gl: State, sync: Sync | null): void => deleteObject(gl, sync)

export function clientWaitSync(gl: State, sync: Sync, flags: number, timeout: number): number {
  gl.checkUsable(sync)
  if (flags & ~GL.SYNC_FLUSH_COMMANDS_BIT) invalidValue('the flags have an unknown bit')
  if (timeout) invalidOperation('the timeout is above MAX_CLIENT_WAIT_TIMEOUT_WEBGL')
  return sync.isSignaled ? GL.ALREADY_SIGNALED : GL.TIMEOUT_EXPIRED
}

export function waitSync(gl: State, sync: Sync, flags: number, timeout: number): void {
  gl.checkUsable(sync)
  if (flags || timeout !== GL.TIMEOUT_IGNORED)
    invalidValue('the flags must be 0, and the timeout TIMEOUT_IGNORED')
}

export function getSyncParameter(gl: State, sync: Sync, name: number): number {
  gl.checkUsable(sync)
  if (name === GL.OBJECT_TYPE) return GL.SYNC_FENCE
  if (name === GL.SYNC_STATUS) return sync.isSignaled ? GL.SIGNALED : GL.UNSIGNALED
  if (name === GL.SYNC_CONDITION) return GL.SYNC_GPU_COMMANDS_COMPLETE
  return name === GL.SYNC_FLAGS ? 0 : invalidEnum('parameter', name)
}
