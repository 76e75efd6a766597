import { readFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { walk, type Node } from 'estree-walker'
import MagicString from 'magic-string'
import type { Plugin, RollupAstNode } from 'rollup'

/** As the formatter writes one at the top of a module. */
const NAMED_NUMBER = /^(?:export )?const ([A-Z]\w*) = (\d[\w.]*)$/gm
/** What stands before any name that is defined there. */
const DEFINITION = /^(?:export )?const /gm

const numbersIn = (path: string): Map<string, string> =>
  new Map([...readFileSync(path, 'utf8').matchAll(NAMED_NUMBER)].map(([, name, text]) => [name, text]))

/** By how the module at `path` spells each: `TILE`, or `Op.FAdd`. */
function numbersKnownTo(path: string, program: Node & { type: 'Program' }): Map<string, string> {
  const known = numbersIn(path)
  for (const statement of program.body) {
    if (statement.type !== 'ImportDeclaration' || !`${statement.source.value}`.startsWith('.')) continue
    for (const [name, text] of numbersIn(resolve(dirname(path), `${statement.source.value}`))) {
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
  return {
    name: 'inline-numbers',
    transform(code, path) {
      const program = this.parse(code)
      const known = numbersKnownTo(path, program)
      const definitions = new Set(
        [...code.matchAll(DEFINITION)].map(({ 0: before, index }) => index + before.length),
      )
      const edited = new MagicString(code)
      walk(program, {
        enter(node, parent, key) {
          const isComputed = parent && 'computed' in parent && parent.computed
          if (key === 'specifiers' || ((key === 'key' || key === 'property') && !isComputed))
            return this.skip()
          const spelling = spellingOf(node)
          const { start, end } = node as RollupAstNode<Node>
          if (!spelling || !known.has(spelling) || definitions.has(start)) return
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
