// A linked program's uniforms. Each stage keeps its values as the runtime's record has them, so a draw only copies that.
import type { Block, Field } from '../../ir/module.ts'
import { shapeOfType, UNIFORM_VALUES, type Layout, type TypeShape } from '../../kernels/shader/layout.ts'
import { GL } from '../constants.ts'
import { infoOf } from './variables.ts'

export interface ActiveUniform extends TypeShape {
  info: WebGLActiveInfo
  field: Field
  /** Its index among the program's blocks, or -1. */
  block: number
  /** Its words in each stage that uses it. For a sampler, the one list of its elements' texture units. */
  words: (Float32Array | Int32Array | Uint32Array)[]
}

export interface ActiveBlock {
  block: Block
  binding: number
  /** By stage, its index in the shader's own list, or -1. */
  indices: number[]
}

/** One element of a sampler, in one stage. */
export interface TextureSlot {
  uniform: ActiveUniform
  element: number
  stage: number
  slot: number
  target: number
  isShadow: boolean
}

const targetOf = (type: string): number =>
  /Cube/.test(type)
    ? GL.TEXTURE_CUBE_MAP
    : /3D/.test(type)
      ? GL.TEXTURE_3D
      : /Array/.test(type)
        ? GL.TEXTURE_2D_ARRAY
        : GL.TEXTURE_2D

export class Uniforms {
  /** By stage. */
  readonly records: Int32Array[]
  readonly active: ActiveUniform[] = []
  readonly blocks: ActiveBlock[] = []
  readonly slots: TextureSlot[] = []
  /** By name, without the `[0]` of an array. Members of blocks are not in it. */
  readonly byName = new Map<string, ActiveUniform>()

  constructor(layouts: Layout[]) {
    this.records = layouts.map(({ bytes }) => new Int32Array(bytes / 4))
    layouts.forEach(({ shader }, stage) => {
      for (const field of shader.reflection.uniforms) if (field.used) this.#addUniform(field, stage)
    })
    if (layouts.some(({ shader }) => 'gl_DepthRange' in shader.reflection.builtins)) {
      for (const member of ['near', 'far', 'diff'])
        this.#add({ name: `gl_DepthRange.${member}`, type: 'float', size: 1, used: true, offset: 0 }, -1)
    }
    layouts.forEach(({ shader }, stage) =>
      shader.reflection.blocks.forEach((block, index) => (this.#blockFor(block).indices[stage] = index)),
    )
  }

  #add(field: Field, block: number): ActiveUniform {
    const uniform = { ...shapeOfType(field.type), info: infoOf(field), field, block, words: [] }
    this.active.push(uniform)
    return uniform
  }

  #addUniform(field: Field, stage: number): void {
    const uniform = this.byName.get(field.name) ?? this.#add(field, -1)
    this.byName.set(field.name, uniform)
    const { base, columns, rows, words } = uniform
    if (rows) {
      const Words = base === 'f' ? Float32Array : base === 'u' ? Uint32Array : Int32Array
      const record = this.records[stage].buffer as ArrayBuffer
      return void words.push(new Words(record, UNIFORM_VALUES + field.offset, field.size * columns * rows))
    }
    words[0] ??= new Int32Array(field.size)
    const [target, isShadow] = [targetOf(field.type), field.type.endsWith('Shadow')]
    for (let element = 0; element < field.size; element++)
      this.slots.push({ uniform, element, stage, slot: field.offset + element, target, isShadow })
  }

  /** A `std140` block is active with all its members, whether they are used or not. */
  #blockFor(block: Block): ActiveBlock {
    const known = this.blocks.find((other) => other.block.name === block.name)
    if (known) return known
    // The blocks of an array share one list of members.
    const [stem, subscript = '0]'] = block.name.split('[')
    for (const member of subscript === '0]' ? block.members : [])
      this.#add(block.instance ? { ...member, name: `${stem}.${member.name}` } : member, this.blocks.length)
    this.blocks.push({ block, binding: 0, indices: [-1, -1] })
    return this.blocks.at(-1)!
  }
}
