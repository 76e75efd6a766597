// The TypeScript types of what the runtime takes: a shader's uniforms, and a function's arguments.
import type { Reflection, Signature, ValueType, Variable } from '../../compiler/index.ts'
import { append } from '../text/tokens.ts'
import { literal } from './module.ts'

/** Longer arrays are typed without their length: a tuple of thousands would only slow the editor down. */
const MAX_TUPLE = 64

/** Structs and arrays put together again from the reflection's flat names. */
export type Tree = Map<string, Tree | Variable> & { isBlock?: boolean }

function tupleOf(item: string, length: number): string {
  return length > 0 && length <= MAX_TUPLE ? `glsl.Tuple<${item}, ${length}>` : `readonly (${item})[]`
}

/** The count of scalars in a scalar, a vector or a matrix. */
function lengthOf(type: string): number {
  const [, kind, columns = '1', rows = kind === 'mat' ? columns : '1'] =
    /(vec|mat)(\d)(?:x(\d))?/.exec(type) ?? []
  return Number(columns) * Number(rows)
}

const scalarOf = (type: string): string => (type.startsWith('b') ? 'boolean | number' : 'number')

/** So many scalars of the type, one after the other. */
function flatType(type: string, count: number): string {
  return `${tupleOf(scalarOf(type), count)} | glsl.TypedArray`
}

/** A scalar, or the scalars of a vector or a matrix. */
function plainType(type: string): string {
  return lengthOf(type) > 1 ? flatType(type, lengthOf(type)) : scalarOf(type)
}

/** As `plainType`, or else a library's object. */
export function elementType(type: string): string {
  const [, kind, size] = /(vec|mat)(\d)$/.exec(type) ?? []
  if (!kind) return plainType(type)
  return `${plainType(type)} | glsl.${kind === 'vec' ? 'Vector' : 'Matrix'}Object[${size}]`
}

function leafType({ type, size, array }: Variable): string {
  if (/sampler|image/.test(type)) {
    const texture = type === 'sampler2D' ? 'glsl.Image2D' : 'glsl.Texture'
    return array ? tupleOf(texture, size) : texture
  }
  if (!array) return elementType(type)
  const flat = flatType(type, lengthOf(type) * size)
  return lengthOf(type) > 1 ? `${tupleOf(elementType(type), size)} | ${flat}` : flat
}

function treeType(tree: Tree | Variable, indent: string): string {
  if (!(tree instanceof Map)) return leafType(tree)
  // A buffer's last array is as long as the buffer, and only its first element is listed.
  if (tree.has('0')) return tupleOf(treeType(tree.get('0')!, indent), tree.size > 1 ? tree.size : 0)
  if (!tree.size) return 'Record<string, never>'
  const members = [...tree].map(
    ([name, one]) => `${indent}  ${literal(name)}?: ${treeType(one, `${indent}  `)}\n`,
  )
  return `${tree.isBlock ? 'glsl.BlockData | ' : ''}{\n${members.join('')}${indent}}`
}

export function treeOf(variables: Variable[], blocks: Set<string>): Tree {
  const root: Tree = new Map()
  for (const variable of variables) {
    const path = variable.name.match(/\w+/g)!
    let tree = root
    let name = ''
    for (const step of path.slice(0, -1)) {
      if (!tree.has(step)) tree.set(step, new Map())
      tree = tree.get(step) as Tree
      name += /^\d/.test(step) ? `[${step}]` : name ? `.${step}` : step
      tree.isBlock = blocks.has(name)
    }
    tree.set(path.at(-1)!, variable)
  }
  return root
}

/** A block goes by its own name or its instance's, and takes bytes or an object. Without an instance, its members are global. */
export function uniformsType({ uniforms, blocks }: Reflection): string {
  const variables: Variable[] = uniforms.filter(({ type }) => type !== 'atomic_uint')
  const wholes = new Set<string>()
  for (const { name, instance, members } of blocks) {
    for (const spelling of instance ? [name, name.replace(/^\w+/, instance)] : [name]) {
      wholes.add(spelling)
      append(
        variables,
        members.map((member) => ({ ...member, name: `${spelling}.${member.name}` })),
      )
    }
    if (!instance) append(variables, members)
  }
  const values = treeType(treeOf(variables, wholes), '')
  return variables.length ? `glsl.BareOrBoxed<${values}>` : values
}

/** A precompiled `render` has no context, so it takes plain images and bytes in place of textures and buffers. */
export function precompiledUniformsType(reflection: Reflection): string {
  return uniformsType(reflection)
    .replaceAll('glsl.Image2D', 'glsl.PlainImage')
    .replaceAll('glsl.Texture', 'never')
    .replaceAll('glsl.BlockData', 'ArrayBuffer | ArrayBufferView')
}

/** The type of an argument, which may be spelt in several ways, or of a result. */
function valueType(type: ValueType, isArgument: boolean): string {
  if (typeof type !== 'string') {
    if ('element' in type) return tupleOf(valueType(type.element, isArgument), type.length)
    return `{ ${type.members.map((one) => `${literal(one.name)}: ${valueType(one.type, isArgument)}`).join('; ')} }`
  }
  if (isArgument) return plainType(type)
  const scalar = type === 'void' ? 'undefined' : type.startsWith('b') ? 'boolean' : 'number'
  return lengthOf(type) > 1 ? `[${Array(lengthOf(type)).fill(scalar).join(', ')}]` : scalar
}

export function callType({ parameters, returns }: Signature): string {
  const args = parameters.filter((one) => one.direction !== 'out').map(({ type }) => valueType(type, true))
  const outputs = parameters.filter((one) => one.direction !== 'in')
  const members = [{ name: 'result', type: returns }, ...outputs]
  return `{ args: [${args.join(', ')}]; result: ${valueType(outputs.length ? { struct: '', members } : returns, false)} }`
}
