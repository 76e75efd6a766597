// A parsed script, and what each name in it is bound to.
import { createRequire } from 'node:module'
import type { ParserPlugin } from '@babel/parser'
import type * as Js from '@babel/types'
import { withoutMarkup } from '../markup.ts'
import { nameOf } from '../text/files.ts'
import type { File } from '../text/tokens.ts'

/** A name stands for an expression, for a property of one, or for an export of another module ('*' for all). */
export type Binding = { node: Js.Node; property?: string } | { request: string; name: string }

/** Places and types, which have no values in them. */
const NOT_CHILDREN = new Set([
  'loc',
  'extra',
  'typeAnnotation',
  'typeParameters',
  'typeArguments',
  'returnType',
])

function childrenOf(node: Js.Node): Js.Node[] {
  const children: Js.Node[] = []
  for (const key of Object.keys(node)) {
    const value = (node as unknown as Record<string, Js.Node | Js.Node[] | null>)[key]
    if (typeof value !== 'object' || !value || NOT_CHILDREN.has(key)) continue
    for (const child of Array.isArray(value) ? value : [value]) if (child?.type) children.push(child)
  }
  return children
}

function mentions(node: Js.Node, name: string): boolean {
  return node.type === 'Identifier'
    ? node.name === name
    : childrenOf(node).some((child) => mentions(child, name))
}

/** The name of a key or a property, unless it is computed as the app runs. */
export function keyOf(key: Js.Node, isComputed = false): string | undefined {
  if (key.type === 'StringLiteral') return key.value
  return (key.type === 'Identifier' || key.type === 'JSXIdentifier') && !isComputed ? key.name : undefined
}

/** `c` in `a.b.c`, or 'this'. */
export function lastNameOf(node: Js.Node): string | undefined {
  if (node.type === 'ThisExpression') return 'this'
  if (node.type === 'JSXMemberExpression') return node.property.name
  return node.type === 'MemberExpression' ? keyOf(node.property, node.computed) : keyOf(node)
}

/** `undefined` if the statement does not declare the name, and `null` if its value cannot be told. */
function bindingIn(statement: Js.Node, name: string): Binding | null | undefined {
  switch (statement.type) {
    case 'ExportNamedDeclaration':
      return statement.declaration ? bindingIn(statement.declaration, name) : undefined
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
      return statement.id?.name === name ? null : undefined
    case 'ImportDeclaration': {
      const specifier = statement.specifiers.find(({ local }) => local.name === name)
      if (!specifier) return undefined
      const whole = specifier.type === 'ImportDefaultSpecifier' ? 'default' : '*'
      return {
        request: statement.source.value,
        name: 'imported' in specifier ? keyOf(specifier.imported)! : whole,
      }
    }
    case 'VariableDeclaration': {
      const { id, init } = statement.declarations.find((one) => mentions(one.id, name)) ?? {}
      if (!id) return undefined
      if (init && id.type === 'Identifier') return { node: init }
      // As in `const [uniforms] = useState(...)`, where nothing takes the setter.
      if (
        init &&
        id.type === 'ArrayPattern' &&
        id.elements.length === 1 &&
        id.elements[0]?.type === 'Identifier'
      )
        return { node: init, property: '0' }
      const properties = init && id.type === 'ObjectPattern' ? id.properties : []
      const taken = properties.find((one) => one.type === 'ObjectProperty' && keyOf(one.value) === name)
      const property = taken?.type === 'ObjectProperty' && keyOf(taken.key, taken.computed)
      return property ? { node: init!, property } : null
    }
  }
  return undefined
}

export class Script {
  readonly file: File & { path: string }
  /** In the order of the text. */
  readonly nodes: Js.Node[] = []
  readonly assignments: Js.AssignmentExpression[] = []
  private readonly program: Js.Program
  private readonly parents = new Map<Js.Node, Js.Node>()
  private readonly importedNames = new Map<string, string | undefined>()

  constructor(file: Script['file'], program: Js.Program) {
    this.file = file
    this.program = program
    for (const stack: Js.Node[] = [program]; stack.length;) {
      const node = stack.pop()!
      this.nodes.push(node)
      if (node.type === 'AssignmentExpression') this.assignments.push(node)
      if (node.type === 'ImportSpecifier') this.importedNames.set(node.local.name, keyOf(node.imported))
      for (const child of childrenOf(node).reverse()) {
        this.parents.set(child, node)
        stack.push(child)
      }
    }
  }

  parentOf(node: Js.Node): Js.Node | undefined {
    return this.parents.get(node)
  }

  /** The variable, the key or the field that the expression's value is put in. */
  holderOf(node: Js.Node): string | undefined {
    const parent = this.parents.get(node)
    if (parent?.type === 'TSAsExpression' || parent?.type === 'TSSatisfiesExpression')
      return this.holderOf(parent)
    if (parent?.type === 'VariableDeclarator') return lastNameOf(parent.id)
    if (parent?.type === 'AssignmentExpression') return lastNameOf(parent.left)
    return parent?.type === 'ClassProperty' || parent?.type === 'ObjectProperty'
      ? keyOf(parent.key)
      : undefined
  }

  classAround(node: Js.Node): Js.Class | undefined {
    const parent = this.parents.get(node)
    if (!parent) return undefined
    return parent.type === 'ClassDeclaration' || parent.type === 'ClassExpression'
      ? parent
      : this.classAround(parent)
  }

  /** The name that a module exports, where the script imports that under another. */
  importedAs(local: string): string | undefined {
    return this.importedNames.get(local)
  }

  /** `undefined` for a global, and `null` for a parameter or a variable that gets more than one value. */
  bindingOf(name: string, user: Js.Node): Binding | null | undefined {
    const found = this.declarationOf(name, user)
    const assignments = this.assignments.filter(
      ({ left }) =>
        left.type === 'Identifier' &&
        left.name === name &&
        this.declarationOf(name, left)?.node === found?.node,
    )
    if (!assignments.length) return found?.binding
    // As in `let uniforms`, which an `init` function sets.
    const [{ operator, right }] = assignments
    const isBare =
      found?.node.type === 'VariableDeclaration' &&
      found.node.declarations.some(({ id, init }) => !init && keyOf(id) === name)
    return isBare && assignments.length === 1 && operator === '=' ? { node: right } : null
  }

  /** The statement, or the function or loop, that declares the name. */
  private declarationOf(name: string, user: Js.Node): { node: Js.Node; binding: Binding | null } | undefined {
    for (let scope = this.parents.get(user); scope; scope = this.parents.get(scope)) {
      const heads =
        'params' in scope ? scope.params : /^For|^Catch/.test(scope.type) ? childrenOf(scope).slice(0, 1) : []
      if (heads.some((head) => mentions(head, name))) return { node: scope, binding: null }
      const body =
        scope.type === 'SwitchCase'
          ? scope.consequent
          : 'body' in scope && Array.isArray(scope.body)
            ? scope.body
            : []
      for (const statement of body) {
        const binding = bindingIn(statement, name)
        if (binding !== undefined) return { node: statement, binding }
      }
    }
    return undefined
  }

  /** What the script exports under the name, or else the modules that it passes on whole. */
  exported(name: string): Binding[] {
    const passedOn: Binding[] = []
    for (const statement of this.program.body) {
      if (statement.type === 'ExportAllDeclaration') passedOn.push({ request: statement.source.value, name })
      if (statement.type === 'ExportDefaultDeclaration' && name === 'default')
        return [{ node: statement.declaration }]
      if (statement.type !== 'ExportNamedDeclaration') continue
      const specifier = statement.specifiers.find(({ exported }) => keyOf(exported) === name)
      if (specifier?.type === 'ExportSpecifier') {
        return [
          statement.source
            ? { request: statement.source.value, name: specifier.local.name }
            : { node: specifier.local },
        ]
      }
      const binding = statement.declaration && bindingIn(statement, name) && this.bindingOf(name, statement)
      if (binding) return [binding]
    }
    return passedOn
  }

  /** Whether the script assigns to `owner.property`, or to any property of `owner` if none is named. */
  assigns(owner: string, property?: string): boolean {
    return this.assignments.some(
      ({ left }) =>
        left.type === 'MemberExpression' &&
        lastNameOf(left.object) === owner &&
        (property === undefined || lastNameOf(left) === property),
    )
  }
}

const parsed = new Map<string, { file: File; script: Script | undefined }>()

function parse(file: Script['file']): Script | undefined {
  // Most builds never need it. `import` would first search all of its text for exports, which takes longer than loading it.
  const { parse: parseText }: typeof import('@babel/parser') = createRequire(import.meta.url)('@babel/parser')
  const isTyped = !/\.(?:[cm]?js|jsx)$/.test(file.path)
  const plugins: ParserPlugin[] = ['decorators-legacy']
  if (isTyped) plugins.push('typescript')
  if (!isTyped || file.path.endsWith('x')) plugins.push('jsx')
  try {
    const options = { sourceType: 'module', errorRecovery: true, attachComment: false, plugins } as const
    return new Script(file, parseText(withoutMarkup(file.text, file.path), options).program)
  } catch {
    // Whether the script is valid is for the bundler to say.
    return undefined
  }
}

export function parseScript(path: string, text: string, root: string): Script | undefined {
  const file = { path, name: nameOf(path, root), text }
  const known = parsed.get(path)
  if (known?.file.text !== text || known.file.name !== file.name)
    parsed.set(path, { file, script: parse(file) })
  return parsed.get(path)!.script
}
