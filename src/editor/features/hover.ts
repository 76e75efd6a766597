import { MarkupKind, type Hover } from 'vscode-languageserver'
import type { TextDocument } from 'vscode-languageserver-textdocument'
import type { Place } from '../../compiler/source.ts'
import { endOf, type Cursor } from '../analysis/cursor.ts'
import { findMeaning, placesOf } from '../analysis/meaning.ts'
import { spellMeaning, summaryOf } from '../analysis/spelling.ts'
import { rangeIn } from './ranges.ts'

/** The comment directly above a declaration that starts its line, or else the one that ends that line. */
function commentAt({ file, line, column }: Place): string[] {
  const lines = file.text.split(/\r\n?|\n/, line)
  const own = lines.pop()!
  if (/[({;]/.test(own.slice(0, column - 1))) return []
  const isBlock = /\*\/\s*$/.test(lines.at(-1) ?? '')
  const first = isBlock
    ? lines.findLastIndex((text) => text.includes('/*'))
    : lines.findLastIndex((text) => !/^\s*\/\//.test(text)) + 1
  const above = /^\s*\//.test(lines[first] ?? '') ? lines.slice(first) : (own.match(/\/\/.*/) ?? [])
  return above.map((text) => text.trim().replace(/^\*/, ' *'))
}

/** A fence that nothing in the code can close. */
function fenced(code: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}glsl\n${code}\n${fence}`
}

export function hover(cursor: Cursor, document: TextDocument, asMarkdown: boolean): Hover | undefined {
  const found = findMeaning(cursor)
  if (!found) return undefined
  const { meaning } = found
  const [place] = placesOf(found)
  const origin = place && place.file !== cursor.view.file ? [`// from ${place.file.name}`] : []
  const code = [...origin, ...(place ? commentAt(place) : []), ...spellMeaning(meaning)].join('\n')
  const summary = meaning.kind === 'function' && summaryOf(meaning.overloads[0])
  return {
    contents: {
      kind: asMarkdown ? MarkupKind.Markdown : MarkupKind.PlainText,
      value: [asMarkdown ? fenced(code) : code, summary].filter(Boolean).join('\n\n'),
    },
    range: rangeIn(document, cursor.word!.start, endOf(cursor.word!)),
  }
}
