import { useContext, type Context } from './context.ts'
import { checkInteger, checkOptions } from './errors.ts'
import type { Assembly } from './raster/assemble.ts'
import { finish } from './queue.ts'
import { Resource } from './resource.ts'
import { accessBuffer } from './shader/storage.ts'
import type { BlockSource } from './shader/uniforms.ts'

/** Bytes that are uploaded once and read by many draws: vertices, indices or a block. */
export interface Buffer {
  readonly byteLength: number
  readonly context: Context
  readonly internal: BufferInternal
}

export interface BufferInternal extends BlockSource {
  /** The kind of array that it was made from, such as `Float32Array`. */
  source: string
  /** The primitives that its indices were found to make, by draw. Whatever changes it clears this. */
  assemblies: Map<string, Assembly>
  /** How many corners those have in all, unless there are none. */
  corners: number
  /** Whether a draw or a dispatch has ever been given it to write. */
  written: boolean
  /** Throws if it is disposed, or of another context. */
  addressIn: (context: Context) => number
  dispose: () => void
}

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength)

/** The same for arrays of another realm, and for Node's `Buffer`. */
export const arrayKindOf = (view: unknown): string =>
  (view as Uint8Array | undefined)?.[Symbol.toStringTag] ?? ''

/** Copies a typed array, or makes that many zero bytes. */
export function createBuffer(data: ArrayBufferView | number, options: { context?: Context } = {}): Buffer {
  checkOptions('createBuffer', options, 'context')
  const context = useContext(options.context)
  if (typeof data !== 'number') checkView(data)
  const byteLength = typeof data === 'number' ? checkInteger('byteLength', data, 0, 2 ** 31) : data.byteLength
  const memory = new Resource(context, 'buffer', byteLength)
  if (typeof data !== 'number') context.heap.bytes.set(bytesOf(data), memory.address)

  const internal: BufferInternal = {
    source: arrayKindOf(data),
    assemblies: new Map(),
    corners: 0,
    written: false,
    addressIn(user) {
      memory.check(user)
      return memory.address
    },
    bindBlock(user, block, layout) {
      // An index is clamped to the last element, so an array that is as long as its buffer needs one.
      const { size, arrayStride, topLevelStride } = block.members.at(-1)!
      const needed = block.byteLength + (topLevelStride ?? (size ? 0 : arrayStride!))
      if (byteLength < needed)
        throw new RangeError(
          `Block \`${block.name}\` expects ${needed} bytes, but its buffer has ${byteLength}.`,
        )
      if (block.kind !== 'uniform') {
        layout.access = accessBuffer
        internal.written = true
        internal.assemblies.clear()
      }
      return [internal.addressIn(user), byteLength]
    },
    dispose() {
      memory.dispose()
      internal.assemblies.clear()
    },
  }
  return { byteLength, context, internal }
}

export function checkBuffer(buffer: Buffer): Buffer {
  if (!buffer?.internal?.addressIn) throw new TypeError('Expected a buffer from `createBuffer`.')
  return buffer
}

function checkView(data: unknown): void {
  if (!ArrayBuffer.isView(data)) throw new TypeError("A buffer's data must be a typed array.")
}

/** The live bytes of a part of a buffer, once recorded work is done with them. */
function settledBytes(buffer: Buffer, byteOffset: number, byteLength: number): Uint8Array {
  const context = useContext(checkBuffer(buffer).context)
  const start =
    buffer.internal.addressIn(context) + checkInteger('byteOffset', byteOffset, 0, buffer.byteLength)
  if (byteOffset + byteLength > buffer.byteLength)
    throw new RangeError(
      `${byteLength} bytes from ${byteOffset} on do not fit a buffer of ${buffer.byteLength}.`,
    )
  finish(context)
  return context.heap.bytes.subarray(start, start + byteLength)
}

/** Draws that were made before still see the old bytes. */
export function updateBuffer(buffer: Buffer, data: ArrayBufferView, byteOffset = 0): void {
  checkView(data)
  settledBytes(buffer, byteOffset, data.byteLength).set(bytesOf(data))
  buffer.internal.assemblies.clear()
}

/** Fills `into`, and gives it back. */
export function readBuffer<View extends ArrayBufferView>(buffer: Buffer, into: View, byteOffset = 0): View {
  checkView(into)
  bytesOf(into).set(settledBytes(buffer, byteOffset, into.byteLength))
  return into
}
