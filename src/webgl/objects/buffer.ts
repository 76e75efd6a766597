// A draw shades its vertices at once and copies its uniform blocks. So no recorded work ever waits on a buffer, and
// its bytes can be read and written directly.
import { checkBuffer, createBuffer, type BufferState } from '../../runtime/buffer/buffer.ts'
import { GL } from '../constants.ts'
import { IndexCache } from '../draw/primitives.ts'
import type { State } from '../state.ts'
import { GLObject } from './object.ts'

/** What an indexed target is bound to. A size of 0 stands for all of the buffer. */
export interface BufferRange {
  buffer: Buffer
  offset: number
  size: number
}

export const bytesInRange = ({ buffer, offset, size }: BufferRange): number =>
  Math.max(Math.min(size || Infinity, buffer.size - offset), 0)

export class Buffer extends GLObject {
  /** WebGL keeps indices apart from other data. The first binding settles which this is for. */
  holdsIndices = false
  /** How many transform feedbacks have begun with it and not ended. */
  recordings = 0
  usage = GL.STATIC_DRAW
  size = 0
  address = 0
  memory: BufferState | undefined
  readonly indexCache = new IndexCache()

  constructor(gl: State) {
    super(gl, 'Buffer')
  }

  /** Gives it that many zero bytes. */
  allocate(size: number): void {
    const { runtime } = this.gl
    if (this.memory && size === this.size) return void this.bytesToWrite().fill(0)
    this.release()
    this.memory = checkBuffer(createBuffer(size, { context: runtime }))
    this.address = this.memory.internal.addressIn(runtime)
    this.size = size
  }

  /** The view lasts until the runtime next allocates. */
  bytes(offset = 0, length = this.size - offset): Uint8Array {
    return this.gl.runtime.heap.bytes.subarray(this.address + offset, this.address + offset + length)
  }

  bytesToWrite(offset?: number, length?: number): Uint8Array {
    this.indexCache.clear()
    return this.bytes(offset, length)
  }

  protected override release(): void {
    this.memory?.internal.dispose()
    this.indexCache.clear()
    this.memory = undefined
    this.size = 0
  }
}
