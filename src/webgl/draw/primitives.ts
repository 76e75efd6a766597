// The primitives of a draw. Most draws come again each frame, so these are remembered.
import type { Primitive } from '../../kernels/draw/state.ts'
import { assemble, type Assembly } from '../../runtime/raster/assemble.ts'
import type { Buffer } from '../objects/buffer.ts'

const INDEX_ARRAYS = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }
export type IndexBytes = keyof typeof INDEX_ARRAYS

/** A cache starts anew once it holds this many assemblies, or more corners than its owner allows. */
const MAX_ASSEMBLIES = 4096
const CORNERS_PER_BYTE = 4
const ARRAY_CORNERS = 2 ** 21

class AssemblyCache {
  readonly #assemblies = new Map<string, Assembly>()
  #corners = 0

  clear(): void {
    if (this.#assemblies.size) this.#assemblies.clear()
    this.#corners = 0
  }

  protected recall(key: string, maxCorners: number, make: () => Assembly): Assembly {
    let assembly = this.#assemblies.get(key)
    if (assembly) return assembly
    assembly = make()
    if (this.#assemblies.size >= MAX_ASSEMBLIES || this.#corners > maxCorners) this.clear()
    this.#corners += assembly.corners.length
    this.#assemblies.set(key, assembly)
    return assembly
  }
}

/** That of one buffer, which clears it when its bytes change. */
export class IndexCache extends AssemblyCache {
  assemble(buffer: Buffer, mode: Primitive, count: number, bytes: IndexBytes, offset: number): Assembly {
    return this.recall(`${mode} ${count} ${bytes} ${offset}`, CORNERS_PER_BYTE * buffer.size, () => {
      const { runtime, isWebGL2 } = buffer.gl
      const indices = new INDEX_ARRAYS[bytes](
        runtime.heap.bytes.buffer as ArrayBuffer,
        buffer.address + offset,
        count,
      )
      return assemble(mode, count, 0, indices, false, isWebGL2)
    })
  }
}

/** For draws without indices, whose corners are the same wherever they start. */
export class ArrayCache extends AssemblyCache {
  assemble(mode: Primitive, first: number, count: number): Assembly {
    const assembly = this.recall(`${mode} ${count}`, ARRAY_CORNERS, () => assemble(mode, count, 0))
    return first ? { ...assembly, first, limit: assembly.limit + first } : assembly
  }
}
