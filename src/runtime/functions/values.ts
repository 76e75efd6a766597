// A function's values, between JavaScript's shapes and lists of leaves. A leaf is a scalar, a vector or a matrix.
import type { Overload, ShaderFunction, ValueType } from '../../ir/module.ts'
import { layoutOf, shapeOfType, type Layout } from '../../kernels/shader/layout.ts'
import type { Leaf } from '../../kernels/stages/function.ts'
import { quoted } from '../core/errors.ts'
import type { Heap } from '../core/heap.ts'

/** A leaf, or else the parts of an array or a struct. */
interface Shape {
  leaf?: Leaf
  /** Left out for an array. */
  names?: string[]
  parts: Shape[]
}

/** An overload, as calls need it. */
export interface Callee {
  layout: Layout
  /** The types of its arguments, such as `vec2, float`. */
  types: string
  /** The arguments as an array, and what a call gives back. */
  takes: Shape
  gives: Shape | undefined
  inputs: Leaf[]
  outputs: Leaf[]
}

const spell = (type: ValueType): string =>
  typeof type === 'string' ? type : 'struct' in type ? type.struct : `${spell(type.element)}[${type.length}]`

/** Adds its leaves to `leaves`. */
function shapeOf(type: ValueType, leaves: Leaf[]): Shape {
  if (typeof type === 'string') {
    const { columns, rows, base } = shapeOfType(type)
    return { leaf: leaves[leaves.push({ width: columns * rows, base }) - 1], parts: [] }
  }
  if ('element' in type)
    return { parts: Array.from({ length: type.length }, () => shapeOf(type.element, leaves)) }
  const { members } = type
  return {
    names: members.map(({ name }) => name),
    parts: members.map((member) => shapeOf(member.type, leaves)),
  }
}

function calleeOf(overload: Overload): Callee {
  const { parameters, returns } = overload.signature
  const [ins, outs] = ['out', 'in'].map((other) => parameters.filter(({ direction }) => direction !== other))
  const members = returns === 'void' ? outs : [{ name: resultName(outs), type: returns }, ...outs]
  const [inputs, outputs]: Leaf[][] = [[], []]
  return {
    layout: layoutOf(overload, 'compute'),
    types: ins.map(({ type }) => spell(type)).join(', '),
    takes: { parts: ins.map(({ type }) => shapeOf(type, inputs)) },
    gives: members.length ? shapeOf(outs.length ? { struct: '', members } : returns, outputs) : undefined,
    inputs,
    outputs,
  }
}

/** An `out` parameter that is called `result` keeps its name. No parameter can be called `return`. */
const resultName = (outs: { name: string }[]): string =>
  outs.some(({ name }) => name === 'result') ? 'return' : 'result'

const callees = /* @__PURE__ */ new WeakMap<object, Callee[]>()

/** The overloads, or the one with those types. A number fits several, so those with the most floats come first. */
export function calleesOf(func: ShaderFunction<unknown>, types?: string): Callee[] {
  let all = callees.get(func)
  if (!all) {
    if (!func?.overloads) throw new TypeError('Expected a function that a GLSL file exports.')
    if (!func.overloads.length) throw new Error(`\`${func.name}\` cannot be called: ${func.unrunnable}`)
    const integers = ({ inputs }: Callee): number => inputs.filter(({ base }) => base !== 'f').length
    callees.set(func, (all = func.overloads.map(calleeOf).sort((a, b) => integers(a) - integers(b))))
  }
  if (types === undefined) return all
  const chosen = all.filter((callee) => callee.types.replace(/ /g, '') === `${types}`.replace(/\s/g, ''))
  return chosen.length ? chosen : refuse(func, all, `has no overload \`${types}\``)
}

export function refuse({ name, unrunnable }: ShaderFunction<unknown>, all: Callee[], fault: string): never {
  const choices = quoted(all.map(({ types }) => `${name}(${types})`))
  const note = unrunnable ? ` Another overload cannot be called: ${unrunnable}` : ''
  throw new TypeError(`\`${name}\` ${fault}: there ${all.length > 1 ? 'are' : 'is'} ${choices}.${note}`)
}

/** Adds the value of each leaf to `leaves`, and says whether the arrays and structs round them are all there. */
export function takeApart({ leaf, names, parts }: Shape, value: unknown, leaves: unknown[]): boolean {
  if (leaf) return !!leaves.push(value)
  const whole = value as Record<string, unknown> | null
  if (typeof whole !== 'object' || !whole || (!names && whole.length !== parts.length)) return false
  for (let i = 0; i < parts.length; i++)
    if (!takeApart(parts[i], whole[names?.[i] ?? i], leaves)) return false
  return true
}

export function putTogether({ leaf, names, parts }: Shape, next: (leaf: Leaf) => unknown): unknown {
  if (leaf) return next(leaf)
  const values = parts.map((part) => putTogether(part, next))
  return names ? Object.fromEntries(names.map((name, i) => [name, values[i]])) : values
}

const fitsScalar = (base: string, value: unknown): boolean =>
  base === 'f'
    ? typeof value === 'number'
    : Number.isInteger(value) || (base === 'b' && typeof value === 'boolean')

/** Whether it is one value of the leaf's type. */
export function fits({ width, base }: Leaf, value: unknown): boolean {
  if (width === 1) return fitsScalar(base, value)
  const list = value as unknown[] | undefined
  if (list?.length !== width) return false
  for (let i = 0; i < width; i++) if (!fitsScalar(base, list[i])) return false
  return true
}

/** The value must fit. */
export function writeLeaf(
  { floats, ints }: Heap,
  address: number,
  { width, base }: Leaf,
  value: unknown,
): void {
  for (let i = 0; i < width; i++) {
    const scalar = width > 1 ? (value as number[])[i] : (value as number)
    if (base === 'f') floats[(address >> 2) + i] = scalar
    else ints[(address >> 2) + i] = scalar
  }
}
