// Works out what an expression of a script is, as far as that shows without running it.
import { dirname } from 'node:path'
import type * as Js from '@babel/types'
import { isFile } from '../ids.ts'
import { matcher, shaderPathFilter, slashed } from '../options.ts'
import { inPackages, nameOf, type Project } from '../text/files.ts'
import { findImport } from './imports.ts'
import { readText } from './scripts.ts'
import { keyOf, lastNameOf, parseScript, type Binding, type Script } from './syntax.ts'
import {
  ABSENT,
  doubted,
  doubtedEntries,
  memberOf,
  spell,
  UNKNOWN,
  type Entry,
  type Part,
  type Text,
  type Value,
} from './values.ts'

/** Also ends cycles of names and of imports. */
const MAX_DEPTH = 40
/** Bounds the work for one script, in which each constant may be made of two copies of the last. */
const MAX_STEPS = 50_000

/** Which way to take at each `a ? b : c` that has the same `a` as the first to be met. Others stay unknown, as they may hang on it. */
export interface Choice {
  side: 'consequent' | 'alternate'
  test?: string
}

export class Evaluator {
  /** The files that the values came from. */
  readonly read = new Set<string>()
  choice: Choice | undefined
  private readonly project: Project
  private readonly isShader: (path: string) => boolean
  private readonly isUnchecked: (path: string) => boolean
  private steps = 0

  constructor(project: Project) {
    this.project = project
    this.isShader = shaderPathFilter(project.settings)
    this.isUnchecked = matcher(project.settings.unchecked, project.root)
  }

  async evaluate(node: Js.Node | null | undefined, script: Script, depth = 0): Promise<Value> {
    if (!node) return ABSENT
    if (++depth > MAX_DEPTH || ++this.steps > MAX_STEPS) return UNKNOWN
    const inner = (child: Js.Node): Promise<Value> => this.evaluate(child, script, depth)
    switch (node.type) {
      case 'TSAsExpression':
      case 'TSSatisfiesExpression':
      case 'TSNonNullExpression':
      case 'JSXExpressionContainer':
        return inner(node.expression)
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return { kind: 'primitive', value: node.value }
      case 'NullLiteral':
        return { kind: 'primitive', value: null }
      case 'StringLiteral':
        return { kind: 'text', parts: [typed(script, node.start! + 1, node.end! - 1)] }
      case 'TemplateLiteral':
        return this.join(
          node.quasis.flatMap((quasi, at) => [quasi, node.expressions[at] ?? []].flat()),
          script,
          depth,
        )
      case 'TemplateElement':
        return { kind: 'text', parts: [typed(script, node.start!, node.end!)] }
      case 'TaggedTemplateExpression':
        return this.tagged(node, script, depth)
      case 'BinaryExpression':
        return this.sum(node, script, depth)
      case 'ConditionalExpression':
        return this.chosen(node, script, depth)
      case 'ObjectExpression':
        return this.object(node.properties, script, depth)
      case 'JSXOpeningElement':
        return this.object(node.attributes, script, depth)
      case 'Identifier':
      case 'JSXIdentifier':
        return this.variable(node.name, node, script, depth)
      case 'MemberExpression': {
        const name = keyOf(node.property, node.computed)
        if (name === undefined) return UNKNOWN
        if (node.object.type === 'ThisExpression') return this.field(name, script, depth)
        return memberOf(await inner(node.object), name)
      }
      case 'CallExpression':
      case 'NewExpression':
        return this.call(node, script, depth)
    }
    return UNKNOWN
  }

  /** An export of a file that a package ships. */
  async fromPackage(request: string, name: string, script: Script): Promise<Value> {
    const path = inPackages(request, dirname(script.file.path)).find(isFile)
    return path ? this.exportOf(path, name, 0) : UNKNOWN
  }

  private async variable(name: string, user: Js.Node, script: Script, depth: number): Promise<Value> {
    if (name === 'undefined') return ABSENT
    const binding = script.bindingOf(name, user)
    if (binding === undefined) return { kind: 'foreign', from: undefined, names: [name] }
    return binding ? openIfChanged(await this.bound(binding, script, depth), name, script) : UNKNOWN
  }

  /** `this.name`, where the script gives it one value. */
  private async field(name: string, script: Script, depth: number): Promise<Value> {
    const sources = script.nodes.flatMap((node) => {
      if (node.type === 'ClassProperty' && keyOf(node.key) === name) return node.value ?? []
      const isSet =
        node.type === 'AssignmentExpression' &&
        node.left.type === 'MemberExpression' &&
        lastNameOf(node.left) === name
      return isSet ? node.right : []
    })
    return sources.length === 1
      ? openIfChanged(await this.evaluate(sources[0], script, depth), name, script)
      : UNKNOWN
  }

  private async bound(binding: Binding, script: Script, depth: number): Promise<Value> {
    if ('request' in binding) return this.imported(binding.request, binding.name, script, depth)
    const value = await this.evaluate(binding.node, script, depth)
    return binding.property ? memberOf(value, binding.property) : value
  }

  private async imported(id: string, name: string, script: Script, depth: number): Promise<Value> {
    const foreign: Value = {
      kind: 'foreign',
      from: id,
      names: name === '*' || name === 'default' ? [] : [name],
    }
    const [request, query] = id.split('?')
    const path = await findImport(request, script.file.path, this.isShader(request), this.project)
    if (!path) return /^[./]/.test(request) || this.isShader(request) ? UNKNOWN : foreign
    if (this.project.guard?.({ path, realPath: path }) || this.isUnchecked(path)) return UNKNOWN
    const member = async (wanted: string): Promise<Value> => {
      if (query === 'raw') return wanted === 'default' ? this.rawText(path) : UNKNOWN
      if (!this.isShader(path))
        return slashed(path).includes('/node_modules/') ? foreign : this.exportOf(path, wanted, depth)
      const isText =
        ['default', 'source', 'shader'].includes(wanted) && query !== 'url' && !path.endsWith('.wgsl')
      return isText ? { kind: 'text', parts: [{ kind: 'built', path }] } : UNKNOWN
    }
    return name === '*' ? { kind: 'module', member } : member(name)
  }

  private rawText(path: string): Value {
    const text = readText(path)
    if (text === undefined) return UNKNOWN
    this.read.add(path)
    const file = { path, name: nameOf(path, this.project.root), text }
    return { kind: 'text', parts: [{ kind: 'typed', file, start: 0, end: text.length, hasEscapes: false }] }
  }

  private async exportOf(path: string, name: string, depth: number): Promise<Value> {
    const text =
      /\.[cm]?[jt]sx?$/.test(path) && depth < MAX_DEPTH && ++this.steps < MAX_STEPS
        ? readText(path)
        : undefined
    const script = text && parseScript(path, text, this.project.root)
    if (!script) return UNKNOWN
    this.read.add(path)
    for (const binding of script.exported(name)) {
      const value = await this.bound(binding, script, depth + 1)
      if (value !== UNKNOWN) return openIfChanged(value, name, script)
    }
    return UNKNOWN
  }

  private async tagged(
    { tag, quasi }: Js.TaggedTemplateExpression,
    script: Script,
    depth: number,
  ): Promise<Value> {
    const callee = await this.evaluate(tag, script, depth)
    if (callee.kind === 'foreign' && callee.from === 'unplugin-softshade') {
      const inline = { file: script.file, start: quasi.start! + 1, end: quasi.end! - 1 }
      return { kind: 'text', parts: [{ kind: 'built', path: script.file.path, inline }] }
    }
    const value = lastNameOf(tag) === 'glsl' ? await this.evaluate(quasi, script, depth) : UNKNOWN
    const isRaw = callee.kind === 'foreign' && callee.names.join('.') === 'String.raw'
    const isPlain = isRaw || (!quasi.expressions.length && isIdentity(tag, script))
    return value.kind === 'text' ? { ...value, isEdited: value.isEdited || !isPlain } : value
  }

  private async chosen(node: Js.ConditionalExpression, script: Script, depth: number): Promise<Value> {
    const { choice } = this
    const test = script.file.text.slice(node.test.start!, node.test.end!)
    if (!choice || (choice.test ??= test) !== test) return UNKNOWN
    const outcome = choice.side === 'consequent' ? 'true' : 'false'
    const doubt = `the shader is only used where \`${test.replace(/\s+/g, ' ')}\` is ${outcome}`
    return doubted(await this.evaluate(node[choice.side], script, depth), doubt)
  }

  private async sum(node: Js.BinaryExpression, script: Script, depth: number): Promise<Value> {
    if (node.operator !== '+') return UNKNOWN
    const terms: Js.Node[] = []
    let rest: Js.Node = node
    for (; rest.type === 'BinaryExpression' && rest.operator === '+'; rest = rest.left)
      terms.unshift(rest.right)
    const value = await this.join([rest, ...terms], script, depth)
    // Until the first text, numbers would be added up, and not put side by side.
    return value.parts.slice(0, 2).some(({ kind }) => kind !== 'hole') ? value : UNKNOWN
  }

  private async join(nodes: Js.Node[], script: Script, depth: number, separator?: string): Promise<Text> {
    const parts: Part[] = []
    let isEdited = false
    let doubt: string | undefined
    for (const node of nodes) {
      const value = await this.evaluate(node, script, depth)
      const hole = { kind: 'hole', file: script.file, start: node.start! } as const
      if (separator && parts.length) parts.push({ ...hole, text: separator })
      if (value.kind !== 'text') parts.push({ ...hole, text: spell(value) })
      else for (const part of value.parts) parts.push(part)
      isEdited ||= value.kind === 'text' && !!value.isEdited
      if (value.kind === 'text') doubt ??= value.doubt
    }
    return { kind: 'text', parts, isEdited, doubt }
  }

  private async object(members: Js.Node[], script: Script, depth: number): Promise<Value> {
    let entries = new Map<string, Entry>()
    let isOpen = false
    /** For a member that may have any key, and so replace those before it. */
    function admitUnknown(): void {
      entries = doubtedEntries(entries)
      isOpen = true
    }
    for (const member of members) {
      if (member.type === 'SpreadElement' || member.type === 'JSXSpreadAttribute') {
        const spread = await this.evaluate(member.argument, script, depth)
        if (spread.kind === 'object' ? spread.isOpen : spread.kind !== 'primitive') admitUnknown()
        if (spread.kind === 'object') for (const [name, entry] of spread.entries) entries.set(name, entry)
        continue
      }
      const [key, node] = keyAndValueOf(member)
      const name = key && keyOf(key, 'computed' in member && member.computed)
      if (name === undefined) admitUnknown()
      else {
        const value = async (): Promise<Value> =>
          node ? this.evaluate(node, script, depth) : { kind: 'primitive', value: true }
        entries.set(name, {
          key: { file: script.file, start: key!.start! + Number(key!.type === 'StringLiteral') },
          value,
        })
      }
    }
    return { kind: 'object', entries, isOpen }
  }

  private merged(sources: (Js.Node | null)[], script: Script, depth: number): Promise<Value> {
    const spreads = sources.map((argument) => ({ type: 'SpreadElement', argument }) as Js.SpreadElement)
    return this.object(spreads, script, depth)
  }

  /** What a hook of React gives back, which has the initial value under `key`. */
  private hookResult(key: string, initial: Js.Node, script: Script, depth: number): Value {
    const node = initial.type === 'ArrowFunctionExpression' ? resultOf(initial) : initial
    const value = async (): Promise<Value> =>
      openIfChanged(await this.evaluate(node, script, depth), key, script)
    const entry = { key: { file: script.file, start: initial.start! }, value }
    return { kind: 'object', entries: new Map([[key, entry]]), isOpen: true }
  }

  private async call(
    node: Js.CallExpression | Js.NewExpression,
    script: Script,
    depth: number,
  ): Promise<Value> {
    const {
      callee,
      arguments: [first],
    } = node
    const receiver = callee.type === 'MemberExpression' ? callee.object : undefined
    switch (lastNameOf(callee)) {
      case 'require':
        return first?.type === 'StringLiteral' ? this.imported(first.value, '*', script, depth) : UNKNOWN
      case 'useMemo':
        return first?.type === 'ArrowFunctionExpression'
          ? this.evaluate(resultOf(first), script, depth)
          : UNKNOWN
      case 'useRef':
      case 'useState':
        return first
          ? this.hookResult(lastNameOf(callee) === 'useRef' ? 'current' : '0', first, script, depth)
          : UNKNOWN
      case 'assign':
        if (receiver && lastNameOf(receiver) === 'Object') return this.merged(node.arguments, script, depth)
        break
      case 'merge':
        if (receiver && lastNameOf(receiver) === 'UniformsUtils' && first?.type === 'ArrayExpression')
          return this.merged(first.elements, script, depth)
        break
      case 'Map':
        return !first || first.type === 'ArrayExpression'
          ? this.object(first?.elements.filter((one) => !!one) ?? [], script, depth)
          : UNKNOWN
      case 'UniformGroup':
      case 'clone':
      case 'freeze':
        return first ? this.evaluate(first, script, depth) : UNKNOWN
      case 'join': {
        const separator = first?.type === 'StringLiteral' ? first.value : undefined
        if (receiver?.type !== 'ArrayExpression' || separator === undefined) return UNKNOWN
        return this.join(
          receiver.elements.filter((one) => !!one),
          script,
          depth,
          separator,
        )
      }
      case 'trim':
        return receiver ? trimmed(await this.evaluate(receiver, script, depth)) : UNKNOWN
    }
    // Such as `source.replace(...)` or `withNoise(source)`.
    const operands = receiver && lastNameOf(callee)?.startsWith('replace') ? [receiver] : node.arguments
    const { parts, doubt } = await this.join(operands, script, depth)
    const built = parts.filter(({ kind }) => kind === 'built')
    return built.length ? { kind: 'text', parts: built, isEdited: true, doubt } : UNKNOWN
  }
}

function typed({ file }: Script, start: number, end: number): Part {
  return { kind: 'typed', file, start, end, hasEscapes: true }
}

function trimmed(value: Value): Value {
  if (value.kind !== 'text' || value.parts[0]?.kind !== 'typed') return value
  const [first, ...rest] = value.parts
  const start = first.end - first.file.text.slice(first.start, first.end).trimStart().length
  return { ...value, parts: [{ ...first, start }, ...rest] }
}

/** Of an object's property, of an element's attribute, or of a `Map`'s pair. */
function keyAndValueOf(member: Js.Node): [key?: Js.Node, value?: Js.Node | null] {
  if (member.type === 'ObjectProperty') return [member.key, member.value]
  if (member.type === 'ObjectMethod') return [member.key, member]
  if (member.type === 'JSXAttribute') return [member.name, member.value]
  const [key, value] = member.type === 'ArrayExpression' ? member.elements : []
  return key?.type === 'StringLiteral' ? [key, value] : []
}

/** What a function gives that does nothing else. Anything more is left as it is, and cannot be evaluated. */
function resultOf({ body }: Js.ArrowFunctionExpression): Js.Node {
  const [only] = body.type === 'BlockStatement' && body.body.length === 1 ? body.body : []
  return (only?.type === 'ReturnStatement' && only.argument) || body
}

/** Whether the tag is only there for the editor's colours, as `const glsl = (strings) => strings[0]` is. */
function isIdentity(tag: Js.Node, script: Script): boolean {
  const binding = tag.type === 'Identifier' && script.bindingOf(tag.name, tag)
  const node = binding && 'node' in binding ? binding.node : undefined
  const result = node?.type === 'ArrowFunctionExpression' && resultOf(node)
  return (
    !!result &&
    /^\w+(?:\.raw)?(?:\[0\]|\.toString\(\)|\.join\(['"]*\))?$/.test(
      script.file.text.slice(result.start!, result.end!),
    )
  )
}

/** An object that the script adds to has more than its literal shows, and what it assigns to is no longer known. */
function openIfChanged(value: Value, name: string, script: Script): Value {
  if (value.kind !== 'object') return value
  const word = name.replaceAll('$', '\\$')
  const isFilled = new RegExp(`assign\\(\\s*(?:[\\w.]+\\.)?${word}\\s*,|\\b${word}\\.set\\(`).test(
    script.file.text,
  )
  if (!isFilled && !script.assigns(name)) return value
  const entries = [...value.entries].map(([key, entry]): [string, Entry] => [
    key,
    script.assigns(name, key) ? { ...entry, value: async () => UNKNOWN } : entry,
  ])
  return { kind: 'object', entries: new Map(entries), isOpen: true }
}
