// Checks the values that users give by name, and writes them into records.
import type { Block, Field } from '../../ir/module.ts'
import type { BoundShader, Sampler } from '../../kernels/shader/expand.ts'
import { BUDGET, UNIFORM_VALUES, type Destination, type Layout } from '../../kernels/shader/layout.ts'
import { plainSampler } from '../../kernels/texture/plain-sampler.ts'
import type { ContextState } from '../core/context.ts'
import { checkInteger, quoted } from '../core/errors.ts'
import type { Work } from '../core/work.ts'
import { componentsOf, unboxed } from './library-values.ts'
import { bindPlainImage, isPlainImage, type PlainImage } from './plain-image.ts'
import { isThreeTexture, readThreeTexture } from './three-texture.ts'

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

/** Gives a record for each stage. What is unset is zero, or its default; `size` feeds the automatic ones. */
export function bindUniforms(
  context: ContextState,
  layouts: Layout[],
  { uniforms, loopBudget }: BindOptions,
  size: number[],
): Bindings[] {
  if (loopBudget !== undefined) checkInteger('loopBudget', loopBudget, 1, 2 ** 31 - 1)
  const given = (uniforms ?? {}) as Record<string, unknown>
  if (!isRecord(given)) throw new TypeError('`uniforms` must be an object of values by name.')
  const stages: Bindings[] = []
  for (const layout of layouts) {
    const record = takeZeros(context, layout.bytes)
    const bindings = {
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
    for (const { name, automatic, default: value } of layout.preset) {
      const { rows } = layout.destinations.get(name) as Destination
      const sides = automatic === 'texel' ? size.map((side) => 1 / side) : size
      const implied = automatic === 'aspect' ? size[0] / size[1] : [...sides, 1, 1].slice(0, rows)
      assignIn(bindings, name, automatic ? implied : value!.map(Number))
    }
  }
  for (const name of Object.keys(given)) {
    const value = unboxed(given[name], () => hasName(layouts, `${name}.value`))
    assign(stages, name, value)
  }
  stages.forEach(complete)
  return stages
}

/** Tells the resources that a shader is given about the work that runs it. */
export function useBindings(work: Work, { reads, writes }: Bindings): void {
  for (const resource of reads) resource.readBy(work)
  for (const resource of writes) resource.changedBy(work)
}

function hasName(layouts: Layout[], name: string): boolean {
  return layouts.some(({ destinations, groups }) => destinations.has(name) || groups.has(name))
}

function complete(bindings: Bindings): void {
  bindings.layout.shader.reflection.blocks.forEach((_, index) => blockAddress(bindings, index))
}

function takeZeros({ heap, records }: ContextState, bytes: number): number {
  const address = records.take(bytes)
  heap.bytes.fill(0, address, address + bytes)
  return address
}

function assign(stages: Bindings[], name: string, value: unknown): void {
  if (value === undefined) return
  let known = false
  for (const bindings of stages) known = assignIn(bindings, name, value) || known
  if (known) return
  const layouts = stages.map(({ layout }) => layout)
  const next = layouts.find(({ groups }) => groups.has(name))?.groups.get(name)
  const isArray = next === '['
  if (next && (isArray ? Array.isArray(value) : isRecord(value))) {
    for (const [key, part] of Object.entries(value!))
      assign(stages, isArray ? `${name}[${key}]` : `${name}.${key}`, part)
    return
  }
  const names = new Set(layouts.flatMap((layout) => [...layout.destinations.keys()]))
  const expected = quoted([...names].filter((other) => !next || other.startsWith(name + next)))
  const shaders = layouts.map(({ shader }) => shader.name).join(' and ')
  throw new TypeError(
    next
      ? `Uniform \`${name}\` of ${shaders} expects an ${isArray ? 'array' : 'object'} that holds ${expected}.`
      : `No uniform \`${name}\` in ${shaders}: expected one of ${expected}.`,
  )
}

/** Gives false if the stage has no uniform or block of that name. */
function assignIn(bindings: Bindings, name: string, value: unknown): boolean {
  const { destinations } = bindings.layout
  const whole = destinations.get(name)
  if (whole !== undefined)
    return typeof whole === 'number'
      ? writeBlock(bindings, whole, value)
      : write(bindings, whole, name, value, 0)
  if (!name.endsWith(']')) return false
  // As in OpenGL, `weights[2]` sets the elements from there on.
  const [, stem, first] = /(.*)\[(\d+)\]$/.exec(name) ?? []
  const array = destinations.get(stem) as Destination | undefined
  return !!array?.field?.array && write(bindings, array, name, value, +first)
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
  const view = isArrayBuffer(value) ? new DataView(value) : value
  const at = (record + layout.blocks + index * 8) >> 2
  if (!source?.bindBlock && !ArrayBuffer.isView(view)) return false
  if (context.heap.ints[at]) refuseTwice(block)
  if (ArrayBuffer.isView(view)) {
    if (view.byteLength < block.byteLength)
      throw new RangeError(
        `Block \`${block.name}\` expects ${block.byteLength} bytes, not ${view.byteLength}.`,
      )
    const address = blockAddress(bindings, index)
    context.heap.bytes.set(new Uint8Array(view.buffer, view.byteOffset, block.byteLength), address)
  } else context.heap.ints.set(source!.bindBlock!(bindings, index), at)
  return (bindings.whole[index] = true)
}

function refuseTwice({ name }: Block): never {
  throw new TypeError(`Block \`${name}\` is given twice: give either its bytes or its members.`)
}

function write(
  bindings: Bindings,
  destination: Destination,
  name: string,
  value: unknown,
  first: number,
): true {
  const { context, layout, record } = bindings
  const { field, block, columns, rows, base } = destination
  const { type, size, array, offset } = field
  const each = columns * rows || 1
  const whole = componentsOf(value)
  let values = (isList(whole) ? whole : [whole]) as ArrayLike<unknown>
  if (isList(componentsOf(values[0])))
    values = Array.from(values, componentsOf).flatMap((part) =>
      isList(part) && part.length === each ? [...part] : [{}],
    )
  if (block >= 0 && bindings.whole[block]) refuseTwice(layout.shader.reflection.blocks[block])
  const { length } = values
  if (
    (length || array) &&
    !(length % each) &&
    first + length / each <= size &&
    (rows
      ? writeNumbers(
          (block < 0 ? record + UNIFORM_VALUES : blockAddress(bindings, block)) + offset,
          context,
          destination,
          values,
          first,
        )
      : Array.from(values).every((texture, i) =>
          bindTexture(bindings, field, name, texture, offset + first + i),
        ))
  )
    return true
  const parts = rows
    ? `${each} ${base === 'b' ? 'boolean' : base === 'f' ? 'number' : `${base === 'u' ? 'un' : ''}signed 32-bit whole number`}${each > 1 ? 's' : ''}`
    : `a texture from \`createTexture\`${type === 'sampler2D' ? ', or the `width`, `height` and RGBA bytes of an image' : ''}`
  throw new TypeError(
    `Uniform \`${name}\` of ${layout.shader.name} is a ${type}${array ? `[${size}]` : ''}: expected ${parts}${array ? ' for each element' : ''}.`,
  )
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

/** Gives false if a value is not of the uniform's kind. */
function writeNumbers(
  address: number,
  { heap }: ContextState,
  { field: { arrayStride = 0, matrixStride = 0, rowMajor }, columns, rows, base }: Destination,
  values: ArrayLike<unknown>,
  element: number,
): boolean {
  const words = base === 'f' ? heap.floats : heap.ints
  const columnStep = rowMajor ? 4 : matrixStride
  const rowStep = rowMajor ? matrixStride : 4
  for (let i = 0, row = 0, column = 0; i < values.length; i++) {
    const part = values[i] as number
    if (
      typeof part === 'number'
        ? base !== 'f' && base !== 'b' && part !== (base === 'i' ? part | 0 : part >>> 0)
        : base !== 'b' || typeof part !== 'boolean'
    )
      return false
    words[(address + element * arrayStride + column * columnStep + row * rowStep) >> 2] =
      base === 'b' ? +!!part : part
    if (++row < rows) continue
    row = 0
    if (++column < columns) continue
    column = 0
    element++
  }
  return true
}

/** Shared or not. `instanceof` would miss one from another realm, such as a test runner's sandbox or an iframe. */
const isArrayBuffer = (value: unknown): value is ArrayBufferLike =>
  Object.prototype.toString.call(value).endsWith('ArrayBuffer]')

/** Whether it is an object of values by name: not a list, a `Map` or raw bytes. */
const isRecord = (value: unknown): boolean =>
  typeof value === 'object' &&
  !!value &&
  !(Symbol.iterator in value) &&
  !ArrayBuffer.isView(value) &&
  !isArrayBuffer(value)

const isList = (value: unknown): value is ArrayLike<unknown> & Iterable<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value)
