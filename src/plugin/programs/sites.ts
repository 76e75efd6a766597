// A site is a place where a script hands shaders to a library.
import type * as Js from '@babel/types'
import type { Use } from '../hosts/host.ts'
import type { Defines } from '../options.ts'
import { CallReader, type Arguments, type Library } from './calls.ts'
import type { Choice, Evaluator } from './evaluate.ts'
import { keyOf, lastNameOf, type Script } from './syntax.ts'
import {
  ABSENT,
  isAbsent,
  memberOf,
  spell,
  UNKNOWN,
  type Entry,
  type Place,
  type Text,
  type Value,
} from './values.ts'

export interface Site {
  /** Missing where the object goes to code that is not known. */
  library?: Library
  place: Place
  /** Missing where the text is not known. */
  vertex?: Text
  fragment?: Text
  /** The library takes a fragment shader alone, and none other is given. */
  lacksVertex: boolean
  /** What every use of the site has in common. */
  settings: Omit<Use, 'stage' | 'host'>
  uniforms?: { place: Place; given: Map<string, Entry>; isOpen: boolean }
  /** The keys of `defines`. */
  defines: Map<string, Entry>
  /** A script that matches this may edit the texts once the material is made. */
  editedBy?: RegExp
  /** One that matches this may put other shaders in their place. */
  replacedBy?: RegExp
}

/** A quick look, which spares most scripts the parser. */
export const MAY_HAVE_SHADERS =
  /\bglsl\b|Shader|shaderMaterial|\bfrag(?:ment)?\b|\.fs\b|\bmain(?:Image|Uv)\b|addVariable\(/
const SIGNS =
  /\/\*\s*glsl\s*\*\/|\bglsl`|(?:vertex|fragment)Shader|shaderMaterial\(|<(?:rawS|s)haderMaterial\b|\bnew [\w.]*Shader(?:Material|Pass)\(|\bregl\(|addVariable\(|["']postprocessing["']|["']@?pixi\b/

export function mayHaveShaders(text: string): boolean {
  if (!MAY_HAVE_SHADERS.test(text)) return false
  return SIGNS.test(text) || (/\bfrag(?:ment)?\s*[:,}]/.test(text) && /\bvert(?:ex)?\s*[:,}]/.test(text))
}

class SiteFinder {
  private readonly script: Script
  private readonly evaluator: Evaluator
  private readonly calls: CallReader

  constructor(script: Script, evaluator: Evaluator) {
    this.script = script
    this.evaluator = evaluator
    this.calls = new CallReader(script, evaluator)
  }

  async find(): Promise<Site[]> {
    const sites: Site[] = []
    const fragments = new Set<string>()
    const { nodes } = this.script
    const calls = nodes.filter(({ type }) => /^(?:Call|New)Expression$|^JSXOpeningElement$/.test(type))
    // A plain object only counts if no call of a library has taken its shaders.
    for (const node of [...calls, ...nodes.filter(({ type }) => type === 'ObjectExpression')]) {
      for (const site of await this.sitesAt(node)) {
        const key = JSON.stringify(
          site.fragment?.parts.map((part) =>
            part.kind === 'built' ? [part.path, part.inline?.start] : part.start,
          ),
        )
        if (site.library) fragments.add(key)
        if (site.library || !fragments.has(key)) sites.push(site)
      }
    }
    return sites
  }

  /** One for each side of a condition that the arguments have. */
  private async sitesAt(node: Js.Node): Promise<Site[]> {
    const sites: Site[] = []
    const choice: Choice = { side: 'consequent' }
    this.evaluator.choice = choice
    for (const side of ['consequent', 'alternate'] as const) {
      choice.side = side
      const found = await this.calls.argumentsOf(node)
      const site = found && (await this.siteOf(found, node))
      if (site && (site.vertex || site.fragment)) sites.push(site)
      if (choice.test === undefined) break
    }
    this.evaluator.choice = undefined
    return sites
  }

  /** The ways in which a script merges the plain object with other options, or other options into the material. */
  private mergesOf(node: Js.Node): RegExp | undefined {
    const holder = this.script.holderOf(node)
    if (!holder || !/^\w+$/.test(holder)) return undefined
    const name = `(?:\\w+\\.)*${holder}\\b`
    return new RegExp(
      node.type === 'ObjectExpression'
        ? `\\.\\.\\.${name}(?!\\.)|\\bassign\\([^()]*\\b${holder}\\s*,`
        : `\\bassign\\(\\s*${name}\\s*,\\s*[^\\s{]|\\b${holder}\\.setValues\\(\\s*[^\\s{]`,
    )
  }

  /** Whether the script sets the property on what the call makes, after the call. */
  private setsLater(node: Js.Node, property: string): boolean {
    const { script } = this
    const isSuper = node.type === 'CallExpression' && node.callee.type === 'Super'
    const owner = isSuper ? 'this' : script.holderOf(node)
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

  /** The ways in which other code can reach the three material that the call makes, and change its texts. */
  private editsElsewhere(node: Js.Node): RegExp {
    const { script } = this
    const holder = script.holderOf(node)
    const isMaterial = (one: Js.Node): boolean => one === node || (!!holder && lastNameOf(one) === holder)
    const helpers = script.nodes
      .flatMap((one) => (one.type === 'CallExpression' && one.arguments.some(isMaterial) ? one.callee : []))
      .map((callee) => lastNameOf(callee) ?? '')
      .filter((name) => /^\w+$/.test(name) && !/^(?:add|push|log)$/.test(name))
    const isExported =
      !!holder && /^\w+$/.test(holder) && script.exported(holder).some((one) => 'node' in one)
    const patterns = [
      /prototype\.onBeforeCompile\s*=/.source,
      // Of three's cascaded shadow maps.
      helpers.includes('setupMaterial') && 'setupMaterial',
      helpers.length > 0 && `^(?=[^]*\\.onBeforeCompile\\s*=)(?=[^]*\\b(?:${helpers.join('|')})\\b)`,
      isExported && `\\b${holder}\\.(?:vertexShader|fragmentShader|onBeforeCompile)\\s*\\+?=[^=]`,
    ]
    return new RegExp(patterns.filter(Boolean).join('|'))
  }

  private async siteOf(found: Arguments, node: Js.Node): Promise<Site> {
    const { library, material, options = ABSENT } = found
    const { file } = this.script
    const option = async (name: string): Promise<Value> =>
      this.setsLater(node, name) ? UNKNOWN : memberOf(options, name)
    const has = (name: string): boolean => options.kind === 'object' && options.entries.has(name)
    const isPatched = ['onBeforeCompile', 'patchMap'].some((name) => has(name) || this.setsLater(node, name))
    const textOf = (value: Value | undefined, key: string): Text | undefined =>
      value?.kind === 'text'
        ? { ...value, isEdited: value.isEdited || isPatched || this.setsLater(node, key) }
        : undefined
    const takesDefines = !!library && !['pixi', 'ogl', 'regl'].includes(library)
    const givenDefines = takesDefines || has('defines') ? await option('defines') : ABSENT
    const defines = await definesOf(givenDefines)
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
      replacedBy: this.mergesOf(node),
      vertex: textOf(found.vertex, 'vertexShader'),
      fragment: textOf(found.fragment, 'fragmentShader'),
      lacksVertex:
        !!found.vertex &&
        isAbsent(found.vertex) &&
        library !== 'three' &&
        !this.setsLater(node, 'vertexShader'),
      uniforms: uniforms || undefined,
      defines: givenDefines.kind === 'object' ? givenDefines.entries : new Map(),
      settings: {
        shows: isClosed ? 'all' : 'text',
        defines: defines.known,
        openDefines: defines.unknown,
        uniforms: uniforms && !uniforms.isOpen ? [...uniforms.given.keys()] : undefined,
        material,
      },
    }
    if (library === 'three' || library === 'three-csm') {
      site.editedBy = this.editsElsewhere(node)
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

function isGlsl3(version: Value): boolean | undefined {
  if (version.kind === 'primitive') return false
  const name = version.kind === 'foreign' ? version.names.at(-1) : spell(version)
  return name === 'GLSL3' || name === '300 es' ? true : name === 'GLSL1' || name === '100' ? false : undefined
}

async function definesOf(value: Value): Promise<{ known: Defines; unknown: string[]; isOpen: boolean }> {
  const result = { known: {} as Defines, unknown: [] as string[], isOpen: !isAbsent(value) }
  if (value.kind !== 'object') return result
  for (const [key, entry] of value.entries) {
    const given = await entry.value()
    const text = spell(given)
    // A key may be a macro with its parameters.
    if (text === undefined) result.unknown.push(key.split('(')[0])
    else if (text !== 'false' || given.kind === 'text') result.known[key] = text
  }
  return { ...result, isOpen: value.isOpen || result.unknown.length > 0 }
}

export function sitesOf(script: Script, evaluator: Evaluator): Promise<Site[]> {
  return new SiteFinder(script, evaluator).find()
}
