// A site is a place where a script hands shaders to a library. This file knows how each library is called.
import type * as Js from '@babel/types'
import type { Use } from '../hosts/host.ts'
import type { Defines } from '../options.ts'
import { keyOf, lastNameOf, type Script } from './syntax.ts'
import { Evaluator, memberOf, type Entry, type Place, type Value } from './values.ts'

export type Text = Value & { kind: 'text' }

export interface Site {
  /** Missing where the object goes to code that is not known. */
  library?: 'three' | 'three-csm' | 'three-gpgpu' | 'postprocessing' | 'pixi' | 'ogl' | 'regl'
  place: Place
  /** Missing where the text is not known. */
  vertex?: Text
  fragment?: Text
  /** The library takes a fragment shader alone, and none other is given. */
  lacksVertex: boolean
  /** What every use of the site has in common. */
  settings: Omit<Use, 'stage' | 'host'>
  uniforms?: { place: Place; given: Map<string, Entry>; isOpen: boolean }
}

/** A quick look, which spares most scripts the parser. */
export const MAY_HAVE_SHADERS = /\bglsl\b|Shader|\bfrag(?:ment)?\b|\.fs\b/
const SIGNS =
  /\/\*\s*glsl\s*\*\/|\bglsl`|fragmentShader|shaderMaterial\(|addVariable\(|["']postprocessing["']|["']@?pixi\b/

export function mayHaveShaders(text: string): boolean {
  if (!MAY_HAVE_SHADERS.test(text)) return false
  return SIGNS.test(text) || (/\bfrag(?:ment)?\s*[:,}]/.test(text) && /\bvert(?:ex)?\s*[:,}]/.test(text))
}

const STAGE_KEYS = [
  ['vertexShader', 'fragmentShader'],
  ['vertex', 'fragment'],
  ['vert', 'frag'],
]
const ABSENT: Value = { kind: 'primitive', value: undefined }
const isAbsent = (value: Value): boolean => value.kind === 'primitive' && value.value === undefined

/** What a call is to: a class or a function by its last names, such as 'Filter.from', and the package that has it. */
interface Callee {
  name: string
  from: string | undefined
}

/** The arguments of a call, under common names. */
interface Arguments {
  library?: Site['library']
  material?: string
  vertex?: Value
  fragment?: Value
  uniforms?: Value
  /** An object that may have `uniforms`, `defines` and three's other settings. */
  options?: Value
}

class SiteFinder {
  private readonly script: Script
  private readonly evaluator: Evaluator

  constructor(script: Script, evaluator: Evaluator) {
    this.script = script
    this.evaluator = evaluator
  }

  async find(): Promise<Site[]> {
    const sites: Site[] = []
    const fragments = new Set<string>()
    const { nodes } = this.script
    const calls = nodes.filter(({ type }) => /^(?:Call|New)Expression$|^JSXOpeningElement$/.test(type))
    // A plain object only counts if no call of a library has taken its shaders.
    for (const node of [...calls, ...nodes.filter(({ type }) => type === 'ObjectExpression')]) {
      const found = await this.argumentsOf(node)
      const site = found && (await this.siteOf(found, node))
      if (!site || (!site.vertex && !site.fragment)) continue
      const key = JSON.stringify(
        site.fragment?.parts.map((part) =>
          part.kind === 'built' ? [part.path, part.inline?.start] : part.start,
        ),
      )
      if (site.library) fragments.add(key)
      if (site.library || !fragments.has(key)) sites.push(site)
    }
    return sites
  }

  private evaluate(node: Js.Node | null | undefined): Promise<Value> {
    return this.evaluator.evaluate(node, this.script)
  }

  private async calleeOf(node: Js.CallExpression | Js.NewExpression): Promise<Callee | undefined> {
    const target = node.callee.type === 'Super' ? this.script.classAround(node)?.superClass : node.callee
    const name = target && lastNameOf(target)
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

  private async argumentsOf(node: Js.Node): Promise<Arguments | undefined> {
    if (node.type === 'ObjectExpression') {
      const names = node.properties.map((one) => (one.type === 'ObjectProperty' ? keyOf(one.key) : undefined))
      const isProgram = STAGE_KEYS.some((keys) => keys.every((key) => names.includes(key)))
      return isProgram ? fromOptions(await this.evaluate(node)) : undefined
    }
    if (node.type === 'JSXOpeningElement') {
      const tag = lastNameOf(node.name) ?? ''
      if (!tag.endsWith('Material')) return undefined
      const material = { shaderMaterial: 'ShaderMaterial', rawShaderMaterial: 'RawShaderMaterial' }[tag]
      const options = await this.evaluate(node)
      const hasArgs = options.kind === 'object' && options.entries.has('args')
      return fromOptions(
        hasArgs ? { ...options, isOpen: true } : options,
        material ? { library: 'three', material } : {},
      )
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
    if (callee.name === 'shaderMaterial' && isFrom(/drei/)) {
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

  /** Whether the script sets the property on what the call makes, after the call. */
  private setsLater(node: Js.Node, property: string): boolean {
    const { script } = this
    const parent = script.parentOf(node)
    const isSuper = node.type === 'CallExpression' && node.callee.type === 'Super'
    const holder =
      parent?.type === 'VariableDeclarator'
        ? parent.id
        : parent?.type === 'AssignmentExpression'
          ? parent.left
          : parent?.type === 'ClassProperty'
            ? parent.key
            : undefined
    const owner = isSuper ? 'this' : holder && lastNameOf(holder)
    if (
      isSuper &&
      script.classAround(node)!.body.body.some((member) => 'key' in member && keyOf(member.key) === property)
    )
      return true
    if (owner)
      return (
        script.assigns(owner, property) ||
        script.assigns('material', property) ||
        (isSuper && /\.setValues\(|assign\(\s*this\b/.test(script.file.text) && !property.startsWith('on'))
      )
    return script.assignments.some(
      ({ left }) => left.type === 'MemberExpression' && lastNameOf(left) === property,
    )
  }

  private async siteOf(found: Arguments, node: Js.Node): Promise<Site> {
    const { library, material, options = ABSENT } = found
    const { file } = this.script
    const option = async (name: string): Promise<Value> =>
      this.setsLater(node, name) ? { kind: 'unknown' } : memberOf(options, name)
    const has = (name: string): boolean => options.kind === 'object' && options.entries.has(name)
    const isPatched = ['onBeforeCompile', 'patchMap'].some((name) => has(name) || this.setsLater(node, name))
    const textOf = (value: Value | undefined, key: string): Text | undefined =>
      value?.kind === 'text'
        ? { ...value, isEdited: value.isEdited || isPatched || this.setsLater(node, key) }
        : undefined
    const takesDefines = !!library && !['pixi', 'ogl', 'regl'].includes(library)
    const defines = await definesOf(takesDefines || has('defines') ? await option('defines') : ABSENT)
    const isClosed = !!library && !defines.isOpen && !/\.defines\b|defines-/.test(file.text)

    const place = { file, start: node.start! }
    const given = found.uniforms ?? (await option('uniforms'))
    const isFilledLater = /uniforms\[[^\]'"]*\]\s*=[^=]|assign\([^,]*uniforms|uniforms\.set\(/.test(file.text)
    const uniforms = given.kind === 'object' && {
      place: (options.kind === 'object' && options.entries.get('uniforms')?.key) || place,
      given: given.entries,
      isOpen: given.isOpen || isFilledLater || isPatched,
    }
    const site: Site = {
      library,
      place,
      vertex: textOf(found.vertex, 'vertexShader'),
      fragment: textOf(found.fragment, 'fragmentShader'),
      lacksVertex:
        !!found.vertex &&
        isAbsent(found.vertex) &&
        library !== 'three' &&
        !this.setsLater(node, 'vertexShader'),
      uniforms: uniforms || undefined,
      settings: {
        shows: isClosed ? 'all' : 'text',
        defines: defines.known,
        openDefines: defines.unknown,
        uniforms: uniforms && !uniforms.isOpen ? [...uniforms.given.keys()] : undefined,
        material,
      },
    }
    if (library === 'three' || library === 'three-csm') {
      site.settings.isModern = isGlsl3(await option('glslVersion'))
      const vertexColors = await option('vertexColors')
      if (vertexColors.kind === 'primitive') site.settings.vertexColors = !!vertexColors.value
    }
    if (
      library === 'three' &&
      found.vertex &&
      isAbsent(found.vertex) &&
      !this.setsLater(node, 'vertexShader')
    ) {
      site.vertex = defaultVertexShader()
    }
    return site
  }
}

/** three's has no varyings. */
function defaultVertexShader(): Text {
  const text = 'void main() { gl_Position = vec4(0.); }'
  const file = { name: "three's default vertex shader", text }
  return { kind: 'text', parts: [{ kind: 'typed', file, start: 0, end: text.length, hasEscapes: false }] }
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

function isGlsl3(version: Value): boolean | undefined {
  if (version.kind === 'primitive') return false
  const name = version.kind === 'foreign' ? version.names.at(-1) : Evaluator.spell(version)
  return name === 'GLSL3' || name === '300 es' ? true : name === 'GLSL1' || name === '100' ? false : undefined
}

async function definesOf(value: Value): Promise<{ known: Defines; unknown: string[]; isOpen: boolean }> {
  const result = { known: {} as Defines, unknown: [] as string[], isOpen: !isAbsent(value) }
  if (value.kind !== 'object') return result
  for (const [key, entry] of value.entries) {
    const given = await entry.value()
    const text = Evaluator.spell(given)
    // A key may be a macro with its parameters.
    if (text === undefined) result.unknown.push(key.split('(')[0])
    else if (text !== 'false' || given.kind === 'text') result.known[key] = text
  }
  return { ...result, isOpen: value.isOpen || result.unknown.length > 0 }
}

/** pixi's resources are textures, and groups of uniforms. */
async function flattenResources(resources: Value): Promise<Value> {
  if (resources.kind !== 'object') return { kind: 'unknown' }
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

export function sitesOf(script: Script, evaluator: Evaluator): Promise<Site[]> {
  return new SiteFinder(script, evaluator).find()
}
