// A record holds all that a shader reads besides its inputs, for one draw:
// the loop budget, its uniforms, each texture's descriptor, and each block's address and size.
import { FORMAT, type Field, type Shader, type Uniform } from '../../ir/module.ts'
import type { Survey } from './survey.ts'

export const BUDGET = 0
export const UNIFORM_VALUES = 16

/** Where a value that users set by name goes. */
export interface Destination extends TypeShape {
  field: Field
  /** The index of its block, or -1. */
  block: number
}

/** There is one for each shader, and state records hold it by identity. */
export class Layout {
  declare readonly shader: Shader<unknown>
  /** Offsets in the record. */
  declare readonly textures: number
  declare readonly blocks: number
  declare readonly bytes: number
  /** The uniform of each texture slot. */
  readonly slots: Uniform[] = []
  /** A whole block has only its index. */
  readonly destinations = new Map<string, Destination | number>()
  /** For the name of each struct, block and array of them: the `.` or the `[` that follows it. */
  readonly groups = new Map<string, string>()
  /** Uniforms that are not zero when unset. */
  readonly preset: Uniform[]
  /** Kept by `surveyOf`. */
  survey?: Survey

  constructor(shader: Shader<unknown>) {
    const { uniforms, uniformBytes, blocks } = shader.reflection
    const { destinations, groups, slots } = this
    const add = (name: string, field: Field, block: number): Destination => {
      const destination = Object.assign(shapeOfType(field.type), { field, block })
      destinations.set(name, destination)
      for (const { index } of name.matchAll(/[.[]/g)) groups.set(name.slice(0, index), name[index])
      return destination
    }
    for (const uniform of uniforms) {
      if (uniform.type === 'atomic_uint' || add(uniform.name, uniform, -1).rows) continue
      for (let i = 0; i < uniform.size; i++) slots[uniform.offset + i] = uniform
    }
    blocks.forEach(({ name, instance, members }, index) => {
      const alias = instance && name.replace(/^\w+/, instance)
      destinations.set(name, index).set(alias ?? name, index)
      for (const member of members) {
        add(`${name}.${member.name}`, member, index)
        add(alias ? `${alias}.${member.name}` : member.name, member, index)
      }
    })
    this.shader = shader
    this.textures = UNIFORM_VALUES + uniformBytes
    this.blocks = this.textures + slots.length * 4
    this.bytes = this.blocks + blocks.length * 8
    this.preset = uniforms.filter((uniform) => uniform.default ?? uniform.automatic)
  }
}

const layouts = /* @__PURE__ */ new WeakMap<object, Layout>()

/** Also checks that the shader can run, and is of the stage that is wanted. */
export function layoutOf(shader: Shader<unknown>, stage: string): Layout {
  let layout = layouts.get(shader)
  if (!layout) {
    if (!shader?.format)
      throw new TypeError(
        'Expected a compiled shader: the `shader` export of a GLSL file, or what `compile` gives.',
      )
    if (shader.format > FORMAT)
      throw new Error(
        `${shader.name} was compiled to format ${shader.format}, and this runtime reads up to ${FORMAT}: upgrade unplugin-softshade.`,
      )
    if (shader.unrunnable) throw new Error(`${shader.name} cannot run on the CPU: ${shader.unrunnable}`)
    layouts.set(shader, (layout = new Layout(shader)))
  }
  const actual = shader.reflection.stage
  if (actual !== stage)
    throw new TypeError(`${shader.name} is a ${actual} shader, but a ${stage} shader is needed here.`)
  return layout
}

export interface TypeShape {
  columns: number
  /** 0 for a sampler or an image. */
  rows: number
  /** The first letter of `float`, `int`, `uint` or `bool`. */
  base: string
}

/** Takes a GLSL type such as `mat2x3`. */
export function shapeOfType(type: string): TypeShape {
  const [, kind, first = 1, rows = first] = /(mat|vec)(\d)x?(\d)?/.exec(type) ?? []
  return {
    columns: kind === 'mat' ? +first : 1,
    rows: /sampler|image/.test(type) ? 0 : +rows,
    base: /^[iub]/.exec(type)?.[0] ?? 'f',
  }
}

/** What one element of a type takes, in the words of a message. */
export function numbersExpected({ columns, rows, base }: TypeShape): string {
  const whole = `${base === 'u' ? 'unsigned' : 'signed'} 32-bit whole number`
  const count = columns * rows
  return `${count} ${base === 'b' ? 'boolean' : base === 'f' ? 'number' : whole}${count > 1 ? 's' : ''}`
}
