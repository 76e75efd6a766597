import type { Primitive } from '../../kernels/draw/state.ts'
import type { Buffer, BufferState } from '../buffer/buffer.ts'
import { arrayKindOf } from '../core/arrays.ts'
import type { ContextState } from '../core/context.ts'
import { checkChoice, checkInteger } from '../core/errors.ts'
import { assemble, type Assembly, type Indices } from '../raster/assemble.ts'

const INDEX_ARRAYS = { Uint8Array, Uint16Array, Uint32Array }
const MAX_COUNT = 2 ** 27
/** A buffer remembers up to this many draws of its indices, with this many corners for each index that it has. */
const MAX_ASSEMBLIES = 4096
const MAX_CORNERS = 8

export interface Range {
  indices?: Buffer | Indices
  first?: number
  count?: number
}

let last = { mode: '', first: 0, length: 0, exact: false, key: '' }

/** Draws in a row mostly have the same key, and a new string would have to be hashed again. */
function keyOf(mode: Primitive, first: number, length: number, exact: boolean): string {
  if (mode !== last.mode || first !== last.first || length !== last.length || exact !== last.exact)
    last = { mode, first, length, exact, key: `${mode} ${first} ${length} ${exact}` }
  return last.key
}

/** The primitives of a draw. */
export function assemblyOf(
  context: ContextState,
  mode: Primitive,
  { indices, first = 0, count }: Range,
  exact: boolean,
): Assembly {
  if (!indices)
    return assemble(
      mode,
      checkInteger('count', count, 0, MAX_COUNT),
      checkInteger('first', first, 0, 2 ** 30),
    )
  const buffer = (indices as Partial<BufferState>).internal
  const kind = (buffer?.source ?? arrayKindOf(indices)) as keyof typeof INDEX_ARRAYS
  const Indices = INDEX_ARRAYS[kind] ?? checkChoice('kind of `indices`', kind, Object.keys(INDEX_ARRAYS))
  const total = indices.byteLength / Indices.BYTES_PER_ELEMENT
  const available = total - checkInteger('first', first, 0, total)
  const length = checkInteger('count', count ?? available, 0, MAX_COUNT)
  if (length > available)
    throw new RangeError(`The draw reads ${first + length} indices, but there are only ${total}.`)
  if (!buffer) return assemble(mode, length, 0, (indices as Indices).subarray(first, first + length), exact)

  const address = buffer.addressIn(context)
  const key = keyOf(mode, first, length, exact)
  let assembly = buffer.assemblies.get(key)
  if (!assembly) {
    buffer.contents.settle()
    assembly = assemble(
      mode,
      length,
      0,
      new Indices(
        context.heap.bytes.buffer as ArrayBuffer,
        address + first * Indices.BYTES_PER_ELEMENT,
        length,
      ),
      exact,
    )
    if (buffer.assemblies.size >= MAX_ASSEMBLIES || buffer.corners > MAX_CORNERS * total)
      buffer.assemblies.clear()
    buffer.corners = (buffer.assemblies.size && buffer.corners) + assembly.corners.length
    buffer.assemblies.set(key, assembly)
  }
  return assembly
}
