// Checks the values that users give by name, and writes them into records.
import type { Block } from '../../ir/module.ts'
import type { Context } from '../context.ts'
import { checkInteger, quoted } from '../errors.ts'
import type { Sampler, TextureInternal } from '../texture/types.ts'
import { BUDGET, type Destination, type Layout } from './layout.ts'

const DEFAULT_LOOP_BUDGET = 2 ** 20

export interface Bindings {
  layout: Layout
  record: number
  /** By texture slot, for those that the shader uses. */
  textures: TextureInternal[]
  samplers: Sampler[]
  /** Tells apart the shader and its samplers in kernel keys. */
  key: string
  /** By block, whether it was given as bytes. */
  whole?: boolean[]
}

/** A buffer's own side, as far as a block needs it. */
export interface BlockSource {
  /** Gives its address and size, or throws. */
  bindBlock: (context: Context, block: Block, layout: Layout) => [number, number]
}

export interface BindOptions {
  uniforms?: unknown
  loopBudget?: number
}

/** Gives a record for each stage. What is unset is zero, or its default; `size` feeds the automatic ones. */
export function bindUniforms(
  context: Context,
  layouts: Layout[],
  { uniforms, loopBudget = DEFAULT_LOOP_BUDGET }: BindOptions,
  size: number[],
): Bindings[] {
  const { heap } = context
  checkInteger('loopBudget', loopBudget, 1, 2 ** 31 - 1)
  const stages = layouts.map((layout): Bindings => {
    const record = takeZeros(context, layout.bytes)
    const bindings = { layout, record, textures: [], samplers: [], key: `${layout.id}` }
    heap.ints[(record + BUDGET) >> 2] = loopBudget
    for (const { name, automatic, default: value } of layout.preset) {
      const destination = layout.destinations.get(name)!
      const implied = automatic === 'aspect' ? size[0] / size[1] : [...size, 1, 1].slice(0, destination.rows)
      write(context, bindings, destination, name, automatic ? implied : value, 0)
    }
    return bindings
  })

  const assign = (name: string, value: unknown): void => {
    if (value === undefined) return
    let known = false
    for (const bindings of stages) known = assignIn(context, bindings, name, value) || known
    if (known) return
    const next = layouts.find(({ groups }) => groups.has(name))?.groups.get(name)
    const isArray = next === '['
    if (next && (isArray ? Array.isArray(value) : isRecord(value))) {
      for (const [key, part] of Object.entries(value!))
        assign(isArray ? `${name}[${key}]` : `${name}.${key}`, part)
      return
    }
    const names = [...new Set(layouts.flatMap((layout) => [...layout.destinations.keys()]))]
    const inner = names.filter((other) => other.startsWith(name + next))
    const shaders = layouts.map(({ shader }) => shader.name).join(' and ')
    throw new TypeError(
      next
        ? `Uniform \`${name}\` of ${shaders} expects an ${isArray ? 'array' : 'object'} that holds ${quoted(inner)}.`
        : `No uniform \`${name}\` in ${shaders}: expected one of ${quoted(names)}.`,
    )
  }
  const given = (uniforms ?? {}) as Record<string, unknown>
  if (!isRecord(given)) throw new TypeError('`uniforms` must be an object of values by name.')
  for (const name of Object.keys(given)) assign(name, given[name])

  for (const bindings of stages) {
    bindings.layout.shader.reflection.blocks.forEach((_, index) => blockAddress(context, bindings, index))
    bindings.samplers.forEach(({ key }, slot) => (bindings.key += ` ${slot}${key}`))
  }
  return stages
}

function takeZeros({ heap, records }: Context, bytes: number): number {
  const address = records.take(bytes)
  heap.bytes.fill(0, address, address + bytes)
  return address
}

/** Says whether the stage has something of that name. */
function assignIn(context: Context, bindings: Bindings, name: string, value: unknown): boolean {
  const { destinations, blocksByName } = bindings.layout
  const whole = destinations.get(name)
  if (whole) return write(context, bindings, whole, name, value, 0)
  const block = blocksByName.get(name)
  if (block !== undefined) return writeBlock(context, bindings, block, value)
  if (!name.endsWith(']')) return false
  // As in OpenGL, `weights[2]` sets the elements from there on.
  const [, stem, first] = /(.*)\[(\d+)\]$/.exec(name) ?? []
  const array = destinations.get(stem)
  return !!array?.field.array && write(context, bindings, array, name, value, +first)
}

/** Gives the block memory of its own, unless it has some. */
function blockAddress(context: Context, { layout, record }: Bindings, index: number): number {
  const at = (record + layout.blocks + index * 8) >> 2
  const { byteLength, kind, name, used } = layout.shader.reflection.blocks[index]
  if (context.heap.ints[at]) return context.heap.ints[at]
  if (kind !== 'uniform' && used)
    throw new TypeError(`Block \`${name}\` of ${layout.shader.name} needs a buffer from \`createBuffer\`.`)
  const address = takeZeros(context, byteLength)
  return (context.heap.ints[at] = address)
}

function writeBlock(context: Context, bindings: Bindings, index: number, value: unknown): boolean {
  const { layout, record } = bindings
  const block = layout.shader.reflection.blocks[index]
  const source = (value as { internal?: Partial<BlockSource> } | null)?.internal
  const view = value instanceof ArrayBuffer ? new DataView(value) : value
  const at = (record + layout.blocks + index * 8) >> 2
  if (!source?.bindBlock && !ArrayBuffer.isView(view)) return false
  if (context.heap.ints[at]) refuseTwice(block)
  if (ArrayBuffer.isView(view)) {
    if (view.byteLength < block.byteLength)
      throw new RangeError(
        `Block \`${block.name}\` expects ${block.byteLength} bytes, not ${view.byteLength}.`,
      )
    const address = blockAddress(context, bindings, index)
    context.heap.bytes.set(new Uint8Array(view.buffer, view.byteOffset, block.byteLength), address)
  } else context.heap.ints.set(source!.bindBlock!(context, block, layout), at)
  return ((bindings.whole ??= [])[index] = true)
}

function refuseTwice({ name }: Block): never {
  throw new TypeError(`Block \`${name}\` is given twice: give either its bytes or its members.`)
}

function write(
  context: Context,
  bindings: Bindings,
  destination: Destination,
  name: string,
  value: unknown,
  first: number,
): true {
  const { layout, record } = bindings
  const { field, block, columns, rows, base } = destination
  const { type, size, arrayStride = 0, matrixStride = 0, rowMajor } = field
  const each = columns * rows || 1
  const refuse = (): never => {
    const parts = rows
      ? `${each} ${base === 'b' ? 'boolean' : base === 'f' ? 'number' : `${base === 'u' ? 'un' : ''}signed 32-bit whole number`}${each > 1 ? 's' : ''}`
      : 'a texture from `createTexture`'
    throw new TypeError(
      `Uniform \`${name}\` of ${layout.shader.name} is a ${type}${field.array ? `[${size}]` : ''}: expected ${parts}${field.array ? ' for each element' : ''}.`,
    )
  }
  let values = (isList(value) ? value : [value]) as ArrayLike<unknown>
  if (isList(values[0])) {
    values = Array.from(values).flatMap((part) =>
      isList(part) && part.length === each ? [...part] : refuse(),
    )
  }
  if (bindings.whole?.[block]) refuseTwice(layout.shader.reflection.blocks[block])
  if (!(values.length || field.array) || values.length % each || first + values.length / each > size) refuse()

  if (!rows) {
    for (let i = 0; i < values.length; i++) {
      const texture = (values[i] as { internal?: TextureInternal } | null)?.internal
      if (!texture?.sampler) return refuse()
      if (!field.used) continue
      const slot = field.offset + first + i
      const descriptor = texture.bind(context, name, type)
      context.heap.ints[((record + layout.textures) >> 2) + slot] = descriptor
      bindings.textures[slot] = texture
      bindings.samplers[slot] = texture.sampler
    }
    return true
  }

  let address =
    (block < 0 ? record + layout.uniforms : blockAddress(context, bindings, block)) +
    field.offset +
    first * arrayStride
  const words = base === 'f' ? context.heap.floats : context.heap.ints
  const columnStep = rowMajor ? 4 : matrixStride
  const rowStep = rowMajor ? matrixStride : 4
  for (let i = 0; i < values.length; address += arrayStride) {
    for (let column = 0; column < columns; column++) {
      for (let row = 0; row < rows; row++) {
        const part = values[i++] as number
        if (
          typeof part === 'number'
            ? base !== 'f' && base !== 'b' && part !== (base === 'i' ? part | 0 : part >>> 0)
            : base !== 'b' || typeof part !== 'boolean'
        )
          refuse()
        words[(address + column * columnStep + row * rowStep) >> 2] = base === 'b' ? +!!part : part
      }
    }
  }
  return true
}

/** Neither a list nor a `Map`. */
const isRecord = (value: unknown): boolean =>
  typeof value === 'object' && !!value && !(Symbol.iterator in value)

const isList = (value: unknown): value is ArrayLike<unknown> & Iterable<unknown> =>
  Array.isArray(value) || ArrayBuffer.isView(value)
