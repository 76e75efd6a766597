// A declaration file for each shader, so that tsc knows its uniforms.
import { readFileSync } from 'node:fs'
import { extname, join, relative, resolve } from 'node:path'
import type { Diagnostic, Reflection, Signature, ValueType, Variable } from '../../compiler/index.ts'
import type { Build } from '../build.ts'
import type { Settings } from '../options.ts'
import { isFile, nameOf, type Project } from '../text/files.ts'
import { append, diagnosticAt } from '../text/tokens.ts'
import { exportList } from './functions.ts'
import { BANNER, literal } from './module.ts'
import { writeWhole } from './write.ts'

/** Longer arrays are typed without their length: a tuple of thousands would only slow the editor down. */
const MAX_TUPLE = 64

/** Structs and arrays put together again from the reflection's flat names. */
type Tree = Map<string, Tree | Variable> & { isBlock?: boolean }

function tupleOf(item: string, length: number): string {
  return length > 0 && length <= MAX_TUPLE ? `glsl.Tuple<${item}, ${length}>` : `readonly (${item})[]`
}

/** The count of scalars in a scalar, a vector or a matrix. */
function lengthOf(type: string): number {
  const [, kind, columns = '1', rows = kind === 'mat' ? columns : '1'] =
    /(vec|mat)(\d)(?:x(\d))?/.exec(type) ?? []
  return Number(columns) * Number(rows)
}

function leafType({ type, size, array }: Pick<Variable, 'type' | 'size' | 'array'>): string {
  const texture = type === 'sampler2D' ? 'glsl.Texture | glsl.PlainImage' : 'glsl.Texture'
  if (/sampler|image/.test(type)) return array ? tupleOf(texture, size) : texture
  const length = lengthOf(type)
  const scalar = type.startsWith('b') ? 'boolean | number' : 'number'
  const flat = (count: number): string => `${tupleOf(scalar, count)} | glsl.TypedArray`
  if (!array) return length > 1 ? flat(length) : scalar
  return length > 1 ? `${tupleOf(flat(length), size)} | ${flat(length * size)}` : flat(size)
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

function treeOf(variables: Variable[], blocks: Set<string>): Tree {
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
function uniformsType({ uniforms, blocks }: Reflection): string {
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
  return treeType(treeOf(variables, wholes), '')
}

/** The type of an argument, which may be spelt in several ways, or of a result. */
function valueType(type: ValueType, isArgument: boolean): string {
  if (typeof type !== 'string') {
    if ('element' in type) return tupleOf(valueType(type.element, isArgument), type.length)
    return `{ ${type.members.map((one) => `${literal(one.name)}: ${valueType(one.type, isArgument)}`).join('; ')} }`
  }
  if (isArgument) return leafType({ type, size: 1 })
  const scalar = type === 'void' ? 'undefined' : type.startsWith('b') ? 'boolean' : 'number'
  return lengthOf(type) > 1 ? `[${Array(lengthOf(type)).fill(scalar).join(', ')}]` : scalar
}

function callType({ parameters, returns }: Signature): string {
  const args = parameters.filter((one) => one.direction !== 'out').map(({ type }) => valueType(type, true))
  const outputs = parameters.filter((one) => one.direction !== 'in')
  const members = [{ name: 'result', type: returns }, ...outputs]
  return `{ args: [${args.join(', ')}]; result: ${valueType(outputs.length ? { struct: '', members } : returns, false)} }`
}

function emitDeclaration({ shader, functions = [] }: Build, { defaultExport }: Settings): string {
  const lines = ['export declare const source: string']
  if (shader) {
    lines.unshift(
      `import type * as glsl from 'unplugin-softshade'\n`,
      `export type Uniforms = ${uniformsType(shader.reflection)}\n`,
      'export declare const shader: glsl.Shader<Uniforms>',
      'export declare const reflection: glsl.Reflection',
    )
  }
  functions.forEach(({ overloads, unrunnable }, index) => {
    const calls = overloads.map(({ signature }) => `\n  | ${callType(signature)}`).join('')
    // An editor strikes the name through, and shows the reason.
    if (!calls) lines.push(`/** @deprecated Cannot be called: ${unrunnable?.replace(/\*\/|\s/g, ' ')} */`)
    lines.push(`declare const $${index}: glsl.ShaderFunction<${calls || 'never'}>`)
  })
  lines.push(...exportList(functions), `export default ${shader ? defaultExport : 'source'}`)
  return `${BANNER}${lines.join('\n')}\n`
}

/** `x.d.frag.ts`, the one name that both `bundler` and `nodenext` resolution find. None for a file that is not the project's. */
export function declarationPath(path: string, { root, settings: { dts } }: Project): string | undefined {
  if (!dts || /[\\/]node_modules[\\/]/.test(path) || !isFile(path)) return undefined
  const extension = extname(path)
  const beside = `${path.slice(0, path.length - extension.length)}.d${extension}.ts`
  const inside = relative(root, beside)
  return dts === true || inside.startsWith('..') ? beside : join(resolve(root, dts), inside)
}

/** Writes only what has changed, so that watchers rest, and never over a file that a person wrote. */
export function writeDeclaration(build: Build, path: string, project: Project): Diagnostic[] {
  const target = declarationPath(path, project)
  if (!target) return []
  const text = emitDeclaration(build, project.settings)
  const old = isFile(target) ? readFileSync(target, 'utf8') : BANNER
  if (!old.includes(BANNER.trim())) {
    const at = { file: { name: nameOf(target, project.root), text: old }, start: 0 }
    const message = 'this declaration was not generated, so it is left as it is'
    return [diagnosticAt(at, 'warning', { code: 'foreign-declaration', message })]
  }
  if (old !== text) writeWhole(target, text)
  return []
}
