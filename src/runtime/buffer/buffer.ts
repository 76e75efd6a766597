import { accessBuffer } from '../../kernels/shader/storage.ts'
import { surveyOf } from '../../kernels/shader/survey.ts'
import { arrayKindOf, bytesOf } from '../core/arrays.ts'
import { Contents } from '../core/contents.ts'
import { useContext, type Context, type ContextState } from '../core/context.ts'
import { checkInteger, checkOptions } from '../core/errors.ts'
import { asHandle, type Handle } from '../core/handle.ts'
import { bytesFor, Resource, update } from '../core/resource.ts'
import { makeRoom, type Work } from '../core/work.ts'
import type { Assembly } from '../raster/assemble.ts'
import type { BlockSource } from '../shader/uniforms.ts'

/** Bytes that are uploaded once and read by many draws: vertices, indices or a block. */
export interface Buffer extends Handle<'buffer'> {
  readonly byteLength: number
  readonly context: Context
}

export interface BufferState extends Buffer {
  readonly context: ContextState
  readonly internal: BufferInternal
}

export interface BufferInternal extends BlockSource {
  /** The kind of array that it was made from, such as `Float32Array`. */
  source: string
  /** The primitives that its indices were found to make, by draw. Whatever changes it clears this. */
  assemblies: Map<string, Assembly>
  /** How many corners those have in all, unless there are none. */
  corners: number
  contents: Contents
  /** For all work that writes it. */
  changedBy: (work: Work) => void
  /** Throws if it is disposed, or of another context. */
  addressIn: (context: ContextState) => number
  dispose: () => void
}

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
    contents: new Contents(memory),
    changedBy(work) {
      internal.contents.changedBy(work)
      internal.assemblies.clear()
    },
    addressIn(user) {
      memory.check(user)
      return memory.address
    },
    bindBlock({ context: user, layout, shader, reads, writes }, index) {
      const block = layout.shader.reflection.blocks[index]
      // An index is clamped to the last element, so an array that is as long as its buffer needs one.
      const { size, arrayStride, topLevelStride } = block.members.at(-1)!
      const needed = block.byteLength + (topLevelStride ?? (size ? 0 : arrayStride!))
      if (byteLength < needed)
        throw new RangeError(
          `Block \`${block.name}\` expects ${needed} bytes, but its buffer has ${byteLength}.`,
        )
      if (block.kind !== 'uniform') {
        shader.access = accessBuffer
        if (surveyOf(layout).writtenBlocks.has(index)) writes.push(internal)
      }
      if (block.used) reads.push(internal.contents)
      return [internal.addressIn(user), byteLength]
    },
    dispose() {
      memory.dispose()
      internal.assemblies.clear()
    },
  }
  return asHandle<BufferState>({ byteLength, context, internal })
}

export function checkBuffer(handle: Buffer): BufferState {
  const buffer = handle as BufferState
  if (!buffer?.internal?.addressIn) throw new TypeError('Expected a buffer from `createBuffer`.')
  return buffer
}

function checkView(data: unknown): void {
  if (!ArrayBuffer.isView(data)) throw new TypeError("A buffer's data must be a typed array.")
}

/** Checks that a part lies within a buffer, and gives its address. */
function addressOfPart(buffer: Buffer, byteOffset: number, byteLength: number): number {
  const context = useContext(buffer.context)
  const start =
    checkBuffer(buffer).internal.addressIn(context) +
    checkInteger('byteOffset', byteOffset, 0, buffer.byteLength)
  if (byteOffset + byteLength > buffer.byteLength)
    throw new RangeError(
      `${byteLength} bytes from ${byteOffset} on do not fit a buffer of ${buffer.byteLength}.`,
    )
  return start
}

/** Draws that were made before still see the old bytes. */
export function updateBuffer(buffer: Buffer, data: ArrayBufferView, byteOffset = 0): void {
  checkView(data)
  const { context, internal } = checkBuffer(buffer)
  const address = addressOfPart(buffer, byteOffset, data.byteLength)
  makeRoom(context)
  update(internal.contents.resource, (work) => {
    const bytes = bytesFor(work, data)
    internal.changedBy(work)
    if (bytes.length === buffer.byteLength) internal.contents.replacedBy(work)
    work.add(() => context.heap.bytes.set(bytes, address))
  })
}

/** Fills `into`, and gives it back. */
export function readBuffer<View extends ArrayBufferView>(buffer: Buffer, into: View, byteOffset = 0): View {
  checkView(into)
  const { context, internal } = checkBuffer(buffer)
  const address = addressOfPart(buffer, byteOffset, into.byteLength)
  internal.contents.settle()
  bytesOf(into).set(context.heap.bytes.subarray(address, address + into.byteLength))
  return into
}
