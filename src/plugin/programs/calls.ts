// How each library is given its shaders.
import type * as Js from '@babel/types'
import type { Evaluator } from './evaluate.ts'
import { keyOf, lastNameOf, type Script } from './syntax.ts'
import { doubtedEntries, isAbsent, memberOf, UNKNOWN, type Entry, type Value } from './values.ts'

export type Library = 'three' | 'three-csm' | 'three-gpgpu' | 'postprocessing' | 'pixi' | 'ogl' | 'regl'

const STAGE_KEYS = [
  ['vertexShader', 'fragmentShader'],
  ['vertex', 'fragment'],
  ['vert', 'frag'],
]

/** What a call is to: a class or a function by its last names, such as 'Filter.from', and the package that has it. */
interface Callee {
  name: string
  from: string | undefined
}

/** The arguments of a call, under common names. */
export interface Arguments {
  library?: Library
  material?: string
  vertex?: Value
  fragment?: Value
  uniforms?: Value
  /** An object that may have `uniforms`, `defines` and three's other settings. */
  options?: Value
}

export class CallReader {
  private readonly script: Script
  private readonly evaluator: Evaluator

  constructor(script: Script, evaluator: Evaluator) {
    this.script = script
    this.evaluator = evaluator
  }

  private evaluate(node: Js.Node | null | undefined): Promise<Value> {
    return this.evaluator.evaluate(node, this.script)
  }

  private async calleeOf(node: Js.CallExpression | Js.NewExpression): Promise<Callee | undefined> {
    const target = node.callee.type === 'Super' ? this.script.classAround(node)?.superClass : node.callee
    const written = target && lastNameOf(target)
    const name = written && (this.script.importedAs(written) ?? written)
    if (
      !name ||
      !/Material$|^(?:ShaderPass|Effect|(?:Gl)?Program|Filter|Shader|from|addVariable|regl)$/.test(name)
    )
      return undefined
    const value = await this.evaluate(target)
    return value.kind === 'foreign'
      ? { name: value.names.slice(name === 'from' ? -2 : -1).join('.') || name, from: value.from }
      : { name, from: '.' }
  }

  /** For a call, an element or a plain object. Nothing, if it takes no shaders. */
  async argumentsOf(node: Js.Node): Promise<Arguments | undefined> {
    if (node.type === 'ObjectExpression') {
      const names = node.properties.map((one) => (one.type === 'ObjectProperty' ? keyOf(one.key) : undefined))
      const isProgram =
        names.includes('baseMaterial') || STAGE_KEYS.some((keys) => keys.every((key) => names.includes(key)))
      return isProgram ? fromOptions(await this.evaluate(node)) : undefined
    }
    if (node.type === 'JSXOpeningElement') {
      const tag = lastNameOf(node.name) ?? ''
      if (!tag.endsWith('Material') && !attributeOf(node, 'baseMaterial')) return undefined
      const material = { shaderMaterial: 'ShaderMaterial', rawShaderMaterial: 'RawShaderMaterial' }[tag]
      return fromOptions(await this.propsOf(node), material ? { library: 'three', material } : {})
    }
    const call = node as Js.CallExpression | Js.NewExpression
    const callee = await this.calleeOf(call)
    if (!callee) return undefined
    const [first, second, third] = await Promise.all([0, 1, 2].map((at) => this.evaluate(call.arguments[at])))
    const isFrom = (pattern: RegExp): boolean => callee.from === undefined || pattern.test(callee.from)

    if (
      /^(?:Raw)?ShaderMaterial$|^ShaderPass$/.test(callee.name) &&
      isFrom(/^three(?:$|\/)|^three-stdlib$/)
    ) {
      return fromOptions(first, { library: 'three', material: callee.name.replace('Pass', 'Material') })
    }
    if (callee.name === 'shaderMaterial' && isFrom(/drei|^@pmndrs\/vanilla/)) {
      const options: Value = { kind: 'object', entries: new Map(), isOpen: true }
      return {
        library: 'three',
        material: 'ShaderMaterial',
        uniforms: first,
        vertex: second,
        fragment: third,
        options,
      }
    }
    if (callee.name.endsWith('Material'))
      return fromOptions(first).then((found) => (found?.library ? found : undefined))
    if (callee.name === 'addVariable') return { library: 'three-gpgpu', fragment: second }
    if (callee.name === 'Effect' && callee.from === 'postprocessing') {
      const options: Value = isAbsent(third) ? { kind: 'object', entries: new Map(), isOpen: false } : third
      return {
        library: 'postprocessing',
        fragment: second,
        vertex: await memberOf(options, 'vertexShader'),
        options,
      }
    }
    if (callee.name === 'Program' && callee.from === 'ogl') return fromOptions(second, { library: 'ogl' })
    if (callee.name === 'regl') return fromOptions(first, { library: 'regl' })
    return /^@?pixi\b/.test(callee.from ?? '') ? this.pixiArguments(call, [first, second, third]) : undefined
  }

  /** react-three-fiber gives `args` to the constructor, and then sets the other props. */
  private async propsOf(element: Js.JSXOpeningElement): Promise<Value> {
    const props = await this.evaluate(element)
    if (props.kind !== 'object' || !props.entries.has('args')) return props
    const args = attributeOf(element, 'args')?.value
    const list = args?.type === 'JSXExpressionContainer' ? args.expression : undefined
    const options = list?.type === 'ArrayExpression' ? await this.evaluate(list.elements[0]) : UNKNOWN
    if (options.kind !== 'object') return { ...props, isOpen: true }
    const entries = new Map([
      ...(props.isOpen ? doubtedEntries(options.entries) : options.entries),
      ...props.entries,
    ])
    return { kind: 'object', entries, isOpen: options.isOpen || props.isOpen }
  }

  private async pixiArguments(
    call: Js.Node,
    [first, second, third]: Value[],
  ): Promise<Arguments | undefined> {
    // Before version 8, the shaders come one after the other.
    if (first.kind !== 'object') return { library: 'pixi', vertex: first, fragment: second, uniforms: third }
    const gl = await memberOf(first, 'gl')
    const found = await fromOptions(gl.kind === 'object' ? gl : first, { library: 'pixi' })
    if (!found) return undefined
    if (found.vertex?.kind === 'foreign' && found.vertex.names.at(-1) === 'defaultFilterVert') {
      const file = 'pixi.js/lib/filters/defaults/defaultFilter.vert.mjs'
      found.vertex = await this.evaluator.fromPackage(file, 'default', this.script)
    }
    const owner = gl.kind === 'object' ? first : await this.evaluate(this.objectWithProgram(call))
    return {
      ...found,
      options: undefined,
      uniforms: await flattenResources(await memberOf(owner, 'resources')),
    }
  }

  /** The one object that has the call's result as its `glProgram`. */
  private objectWithProgram(call: Js.Node): Js.Node | undefined {
    const { script } = this
    const isCall = (node: Js.Node): boolean => {
      const binding = node.type === 'Identifier' && script.bindingOf(node.name, node)
      return node === call || (!!binding && 'node' in binding && binding.node === call)
    }
    const users = script.nodes.filter(
      (node) => node.type === 'ObjectProperty' && keyOf(node.key) === 'glProgram' && isCall(node.value),
    )
    return users.length === 1 ? script.parentOf(users[0]) : undefined
  }
}

function attributeOf({ attributes }: Js.JSXOpeningElement, name: string): Js.JSXAttribute | undefined {
  return attributes.find(
    (one): one is Js.JSXAttribute => one.type === 'JSXAttribute' && keyOf(one.name) === name,
  )
}

/** Takes the shaders from an object, under whichever pair of keys it has. */
async function fromOptions(options: Value, known: Arguments = {}): Promise<Arguments | undefined> {
  if (options.kind !== 'object') return undefined
  const keys = STAGE_KEYS.find((pair) => pair.some((key) => options.entries.has(key)))
  if (!keys) return undefined
  const [vertex, fragment, base] = await Promise.all(
    [...keys, 'baseMaterial'].map((key) => memberOf(options, key)),
  )
  if (!options.entries.has('baseMaterial')) return { ...known, vertex, fragment, options }
  return {
    library: 'three-csm',
    material: base.kind === 'foreign' ? base.names.at(-1) : undefined,
    vertex,
    fragment,
    options,
  }
}

/** pixi's resources are textures, and groups of uniforms. */
async function flattenResources(resources: Value): Promise<Value> {
  if (resources.kind !== 'object') return UNKNOWN
  const entries = new Map<string, Entry>()
  let { isOpen } = resources
  for (const [name, entry] of resources.entries) {
    const group = await entry.value()
    for (const [key, member] of group.kind === 'object' ? group.entries : [[name, entry] as const])
      entries.set(key, member)
    isOpen ||= group.kind === 'object' ? group.isOpen : !/^u[A-Z]|Texture$|Sampler$/.test(name)
  }
  return { kind: 'object', entries, isOpen }
}
