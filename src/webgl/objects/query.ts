// WebGL shows no result before the event loop has had a turn, so that no program comes to rely on a fast machine.
import { createQuery, readQuery, type Query as Counter } from '../../runtime/buffer/query.ts'
import { dispose } from '../../runtime/core/dispose.ts'
import { GL } from '../constants.ts'
import type { State } from '../state.ts'
import { GLObject } from './object.ts'

export class Query extends GLObject {
  target = 0
  /** Counts samples. Primitives are counted in `result` itself. */
  counter: Counter | undefined
  result = 0
  isAvailable = false
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor(gl: State) {
    super(gl, 'Query')
  }

  begin(target: number): void {
    clearTimeout(this.#timer)
    if (target !== GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN)
      this.counter ??= createQuery({ context: this.gl.runtime })
    this.target = target
    this.wasBound = true
    this.isAvailable = false
    this.result = 0
  }

  end(): void {
    if (this.counter) this.result = Math.min(readQuery(this.counter), 1)
    this.#timer = setTimeout(() => (this.isAvailable = true))
  }

  protected override release(): void {
    if (this.counter) dispose(this.counter)
  }
}

export class Sync extends GLObject {
  isSignaled = false

  constructor(gl: State) {
    super(gl, 'Sync')
    this.wasBound = true
    setTimeout(() => (this.isSignaled = true))
  }
}
