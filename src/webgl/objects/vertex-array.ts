import type { AttributeFormat } from '../../kernels/stages/attributes.ts'
import { GL } from '../constants.ts'
import { LIMITS } from '../limits.ts'
import type { State } from '../state.ts'
import type { Buffer } from './buffer.ts'
import { exchange, GLObject } from './object.ts'

export class AttributeArray {
  isEnabled = false
  buffer: Buffer | null = null
  type = GL.FLOAT
  isInteger = false
  /** As it was given: 0 leaves no gaps. */
  stride = 0
  offset = 0
  divisor = 0
  /** Those of one vertex. */
  bytes = 16
  format: AttributeFormat = { type: 'float32', size: 4, normalized: false, perInstance: false }
}

export class VertexArray extends GLObject {
  readonly attributes = Array.from({ length: LIMITS.attributes }, () => new AttributeArray())
  indices: Buffer | null = null

  constructor(gl: State) {
    super(gl, 'VertexArrayObject')
  }

  /** Lets go of one buffer, or of all. */
  detach(buffer?: Buffer): void {
    if (!buffer || this.indices === buffer) this.indices = exchange(this.indices, null)
    for (const array of this.attributes)
      if (!buffer || array.buffer === buffer) array.buffer = exchange(array.buffer, null)
  }

  protected override release(): void {
    this.detach()
  }
}
