// Writes what users give a shader into records in a context's memory.
import type { Field } from '../../ir/module.ts'
import type { BoundShader, Sampler } from '../../kernels/shader/expand.ts'
import {
  BUDGET,
  numbersExpected,
  UNIFORM_VALUES,
  type Destination,
  type Layout,
} from '../../kernels/shader/layout.ts'
import { plainSampler } from '../../kernels/texture/plain-sampler.ts'
import type { ContextState } from '../core/context.ts'
import { checkInteger } from '../core/errors.ts'
import type { Work } from '../core/work.ts'
import { assignPart, assignPresets, assignUniforms, type Writer } from './names.ts'
import { bindPlainImage, isPlainImage, PLAIN_IMAGE, type PlainImage } from './plain-image.ts'
import { isThreeTexture, readThreeTexture } from './three-texture.ts'
import { bytesOfBlock, itemsOf, refuseTwice, refuseValue, writeNumbers } from './values.ts'

export interface Bindings {
  context: ContextState
  layout: Layout
  record: number
  /** By texture slot, for those that the shader uses. */
  textures: TextureSource[]
  /** The part that its kernels depend on. */
  shader: BoundShader
  /** By block, whether it was given as bytes. */
  whole: boolean[]
  /** The textures and buffers that the shader may read, and those that it may write. */
  reads: { readBy: (work: Work) => void }[]
  writes: { changedBy: (work: Work) => unknown }[]
}

/** A texture's own side, as far as a sampler or an image needs it. */
export interface TextureSource {
  sampler: Sampler
  /**
   * Called for each draw that reads it, before that is recorded. It throws if the texture is disposed, of another
   * context or no match for the uniform; submits whatever makes it fit to sample; adds it to the bindings; and gives
   * its descriptor's address.
   */
  bind: (bindings: Bindings, slot: number, name: string) => number
}

/** A buffer's own side, as far as a block needs it. */
export interface BlockSource {
  /** Gives its address and size, or throws. */
  bindBlock: (bindings: Bindings, index: number) => [number, number]
}

export interface BindOptions {
  uniforms?: unknown
  loopBudget?: number
}

const WRITER: Writer<Bindings, Destination | number> = { write, assignPart }

/** Gives a record for each stage. What is unset is zero, or its default; `size` feeds the automatic ones. */
export function bindUniforms(
  context: ContextState,
  layouts: Layout[],
  { uniforms, loopBudget }: BindOptions,
  size: number[],
): Bindings[] {
  if (loopBudget !== undefined) checkInteger('loopBudget', loopBudget, 1, 2 ** 31 - 1)
  const stages: Bindings[] = []
  for (const layout of layouts) {
    const record = takeZeros(context, layout.bytes)
    const bindings: Bindings = {
      context,
      layout,
      record,
      textures: [],
      shader: { layout, samplers: [] },
      whole: [],
      reads: [],
      writes: [],
    }
    stages.push(bindings)
    context.heap.ints[(record + BUDGET) >> 2] = loopBudget ?? 0
    assignPresets(bindings, layout.preset, size, WRITER)
  }
  assignUniforms(stages, uniforms, WRITER)
  stages.forEach(complete)
  return stages
}

/** Tells the resources that a shader is given about the work that runs it. */
export function useBindings(work: Work, { reads, writes }: Bindings): void {
  for (const resource of reads) resource.readBy(work)
  for (const resource of writes) resource.changedBy(work)
}

function complete(bindings: Bindings): void {
  bindings.layout.shader.reflection.blocks.forEach((_, index) => blockAddress(bindings, index))
}

function takeZeros({ heap, records }: ContextState, bytes: number): number {
  const address = records.take(bytes)
  const { ints } = heap
  // `fill` is slow to start, and on shared memory it goes byte by byte. A record has room for whole words.
  for (let at = address >> 2; at < (address + bytes + 3) >> 2; at++) ints[at] = 0
  return address
}

/** Gives the block memory of its own, unless it has some. */
function blockAddress({ context, layout, record }: Bindings, index: number): number {
  const at = (record + layout.blocks + index * 8) >> 2
  const { byteLength, kind, name, used } = layout.shader.reflection.blocks[index]
  if (context.heap.ints[at]) return context.heap.ints[at]
  if (kind !== 'uniform' && used)
    throw new TypeError(`Block \`${name}\` of ${layout.shader.name} needs a buffer from \`createBuffer\`.`)
  const address = takeZeros(context, byteLength)
  return (context.heap.ints[at] = address)
}

function writeBlock(bindings: Bindings, index: number, value: unknown): boolean {
  const { context, layout, record } = bindings
  const block = layout.shader.reflection.blocks[index]
  const source = (value as { internal?: Partial<BlockSource> } | null)?.internal
  const bytes = bytesOfBlock(block, value)
  const at = (record + layout.blocks + index * 8) >> 2
  if (!source?.bindBlock && !bytes) return false
  if (context.heap.ints[at]) refuseTwice(block)
  if (bytes) {
    const address = blockAddress(bindings, index)
    context.heap.bytes.set(bytes, address)
  } else context.heap.ints.set(source!.bindBlock!(bindings, index), at)
  return (bindings.whole[index] = true)
}

function write(
  bindings: Bindings,
  destination: Destination | number,
  name: string,
  value: unknown,
  first: number,
): boolean {
  if (typeof destination === 'number') return writeBlock(bindings, destination, value)
  const { context, layout, record } = bindings
  const { field, block, rows } = destination
  if (block >= 0 && bindings.whole[block]) refuseTwice(layout.shader.reflection.blocks[block])
  const items = itemsOf(destination, value, first)
  if (rows) {
    const start = block < 0 ? record + UNIFORM_VALUES : blockAddress(bindings, block)
    if (items && writeNumbers(start + field.offset, context.heap, destination, items, first)) return true
    refuseValue(layout, name, field, numbersExpected(destination))
  }
  const slot = field.offset + first
  if (items && Array.from(items).every((item, i) => bindTexture(bindings, field, name, item, slot + i)))
    return true
  const orImage = field.type === 'sampler2D' ? `, or ${PLAIN_IMAGE}` : ''
  refuseValue(layout, name, field, `a texture from \`createTexture\`${orImage}`)
}

/** Gives false if the value is neither a texture nor an image that this sampler can read. */
function bindTexture(bindings: Bindings, field: Field, name: string, value: unknown, slot: number): boolean {
  const { context, layout, record } = bindings
  const texture = (value as { internal?: TextureSource } | null)?.internal
  const isImage = field.type === 'sampler2D' && (isThreeTexture(value) || isPlainImage(value))
  if (!texture?.sampler && !isImage) return false
  if (!field.used) return true
  const [image, sampler] = isThreeTexture(value)
    ? readThreeTexture(value, name)
    : [value as PlainImage, texture?.sampler ?? plainSampler]
  const descriptor = texture ? texture.bind(bindings, slot, name) : bindPlainImage(context, image)
  context.heap.ints[((record + layout.textures) >> 2) + slot] = descriptor
  bindings.shader.samplers[slot] = sampler
  return true
}
