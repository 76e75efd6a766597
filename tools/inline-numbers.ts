import { readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { transformSync } from 'esbuild'
import { walk, type Node } from 'estree-walker'
import MagicString from 'magic-string'
import type { Plugin, RollupAstNode } from 'rollup'
import { parseAst } from 'rollup/parseAst'

type Program = Node & { type: 'Program' }
type Declarator = Node & { type: 'VariableDeclarator' }

const TYPESCRIPT = { loader: 'ts' } as const

/** A module's own constants that are written as one number, by name. */
function numbersIn(path: string): Map<string, string> {
  const numbers = new Map<string, string>()
  for (const { id, init } of constantsOf(
    parseAst(transformSync(readFileSync(path, 'utf8'), TYPESCRIPT).code),
  ))
    if (id.type === 'Identifier' && init?.type === 'Literal' && typeof init.value === 'number')
      numbers.set(id.name, String(init.value))
  return numbers
}

const constantsOf = ({ body }: Program): Declarator[] =>
  body
    .map((statement) => (statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement))
    .flatMap((node) =>
      node?.type === 'VariableDeclaration' && node.kind === 'const' ? node.declarations : [],
    )

/** By how the module at `path` spells each: `TILE`, or `Op.FAdd`. */
function numbersKnownTo(path: string, program: Program, read: typeof numbersIn): Map<string, string> {
  const known = new Map(read(path))
  for (const statement of program.body) {
    if (statement.type !== 'ImportDeclaration' || !`${statement.source.value}`.startsWith('.')) continue
    for (const [name, text] of read(resolve(dirname(path), `${statement.source.value}`))) {
      for (const specifier of statement.specifiers) {
        if (specifier.type === 'ImportNamespaceSpecifier') known.set(`${specifier.local.name}.${name}`, text)
        else if (specifier.type === 'ImportSpecifier' && spellingOf(specifier.imported) === name)
          known.set(specifier.local.name, text)
      }
    }
  }
  return known
}

function spellingOf(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name
  if (node.type === 'MemberExpression' && !node.computed)
    return `${spellingOf(node.object)}.${spellingOf(node.property)}`
}

/** Writes named numbers out where they are used. Minifiers do that only in a file that has no imports. */
export function inlineNumbers(): Plugin {
  const byPath = new Map<string, Map<string, string>>()
  const read: typeof numbersIn = (path) => byPath.get(path) ?? byPath.set(path, numbersIn(path)).get(path)!
  return {
    name: 'inline-numbers',
    transform(code, path) {
      const program = this.parse(code)
      const known = numbersKnownTo(path, program, read)
      const definitions = new Set<Node>(constantsOf(program).map(({ id }) => id))
      const edited = new MagicString(code)
      walk(program, {
        enter(node, parent, key) {
          const isComputed = parent && 'computed' in parent && parent.computed
          if (key === 'specifiers' || ((key === 'key' || key === 'property') && !isComputed))
            return this.skip()
          const spelling = spellingOf(node)
          const { start, end } = node as RollupAstNode<Node>
          if (!spelling || !known.has(spelling) || definitions.has(node)) return
          // A local of the same name would be replaced where it is declared too, which fails the build.
          const label = parent?.type === 'Property' && parent.shorthand ? `${spelling}: ` : ''
          edited.update(start, end, `${label}${known.get(spelling)} /* ${spelling} */`)
          this.skip()
        },
      })
      return edited.toString()
    },
  }
}
