import type { State } from '../state.ts'
import type { Buffer, BufferRange } from './buffer.ts'
import { exchange, GLObject } from './object.ts'
import type { Program } from './program.ts'

/** From `beginTransformFeedback` to its end. */
export interface Recording {
  program: Program
  buffers: Buffer[]
  mode: number
  /** How many have been written. */
  vertices: number
  isPaused: boolean
}

export class TransformFeedback extends GLObject {
  readonly ranges: (BufferRange | undefined)[] = []
  recording: Recording | undefined

  constructor(gl: State) {
    super(gl, 'TransformFeedback')
  }

  get isCapturing(): boolean {
    return this.recording?.isPaused === false
  }

  uses(buffer: Buffer | null | undefined): boolean {
    return !!buffer && this.ranges.some((range) => range?.buffer === buffer)
  }

  bind(index: number, range: BufferRange | undefined): void {
    exchange(this.ranges[index]?.buffer, range?.buffer)
    this.ranges[index] = range
  }

  protected override release(): void {
    this.ranges.forEach((_, index) => this.bind(index, undefined))
  }
}
