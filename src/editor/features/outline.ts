import { SymbolKind, type DocumentSymbol } from 'vscode-languageserver'
import type { TextDocument } from 'vscode-languageserver-textdocument'
import type * as Syntax from '../../compiler/parse/syntax.ts'
import type { Position } from '../../compiler/source.ts'
import { codeOf, type Token } from '../../plugin/text/tokens.ts'
import { endOf } from '../analysis/cursor.ts'
import { FrontEnd } from '../analysis/front-end.ts'
import type { View } from '../analysis/view.ts'
import { rangeIn } from './ranges.ts'

/** The last token of the declaration whose name is at `index`: its `;`, or the brace that closes it. */
function lastTokenOf(code: Token[], index: number): Token {
  for (let depth = 0; index < code.length - 1; index++) {
    const { text } = code[index]
    if (text === '{') depth++
    else if (text === '}' ? --depth <= 0 : text === ';' && depth === 0) break
  }
  return code[index]
}

const spellHead = ({ qualifiers, type }: Syntax.Variables | Syntax.Func): string =>
  [...qualifiers.map(({ word }) => word).filter((word) => word !== 'layout'), type.name.text].join(' ')

export function outline(view: View, document: TextDocument): DocumentSymbol[] {
  const frontEnd = FrontEnd.open(view, { pieces: view.compiled.input })
  if (!frontEnd) return []
  const { sources } = frontEnd
  const code = codeOf(view.written.tokens)
  const indexAt = new Map(code.map(({ start }, index) => [start, index]))

  /** The index of the typed token that a position comes from, if that is in this file. */
  function indexOf(at: Position): number | undefined {
    const { file, offset } = sources.locate(sources.useOf(at))
    return file === view.file ? indexAt.get(offset) : undefined
  }

  function symbol(
    kind: SymbolKind,
    start: Position,
    at: Position,
    detail: string,
    members?: Syntax.Variables[],
  ): DocumentSymbol[] {
    const index = indexOf(at)
    if (index === undefined) return []
    const name = code[index]
    const first = code[Math.min(indexOf(start) ?? index, index)]
    return [
      {
        name: name.text,
        kind,
        detail,
        range: rangeIn(document, first.start, endOf(lastTokenOf(code, index))),
        selectionRange: rangeIn(document, name.start, endOf(name)),
        children: members?.flatMap((member) => variables(member, SymbolKind.Field)),
      },
    ]
  }

  function variables(node: Syntax.Variables, kind: SymbolKind): DocumentSymbol[] {
    const { members, name } = node.type
    return [
      ...(members ? symbol(SymbolKind.Struct, node.at, name.at, 'struct', members) : []),
      ...node.declarators.flatMap(({ at }) => symbol(kind, members ? at : node.at, at, spellHead(node))),
    ]
  }

  function symbolsOf(item: Syntax.Statement): DocumentSymbol[] {
    if (item.kind === 'variables') {
      const isConstant = item.qualifiers.some(({ word }) => word === 'const')
      return variables(item, isConstant ? SymbolKind.Constant : SymbolKind.Variable)
    }
    if (item.kind === 'interface')
      return symbol(
        SymbolKind.Interface,
        item.qualifiers[0].at,
        item.at,
        item.qualifiers.at(-1)!.word,
        item.members,
      )
    if (item.kind !== 'function' || !item.body) return []
    const detail = `${spellHead(item)} (${item.parameters.map(spellHead).join(', ')})`
    return symbol(SymbolKind.Function, item.type.name.at, item.at, detail)
  }

  const macros = view.written.directives
    .filter(({ name, words }) => name === 'define' && words[0]?.kind === 'name')
    .map((directive): DocumentSymbol => {
      const [name] = directive.words
      return {
        name: name.text,
        kind: SymbolKind.Constant,
        detail: '#define',
        range: rangeIn(document, ...view.extentOf(directive)),
        selectionRange: rangeIn(document, name.start, endOf(name)),
      }
    })
  return [...macros, ...frontEnd.parse().flatMap(symbolsOf)].sort(
    (a, b) => a.range.start.line - b.range.start.line,
  )
}
