// Edits to the compiler's input, for looking at one place in it.
import type { Piece, SourceFile } from '../../compiler/index.ts'
import { nestingOf, textOf, type Directive, type Token } from '../../plugin/text/tokens.ts'
import { endOf } from './cursor.ts'
import type { View } from './view.ts'

/** Text of the editor's own, on lines of its own. */
export const insertion = (text: string): Piece => ({ file: { name: '<editor>', text, generated: true } })

export function isIncludedBy(inner: SourceFile, outer: SourceFile): boolean {
  return inner === outer || (!!inner.includedFrom && isIncludedBy(inner.includedFrom.file, outer))
}

/** What comes before an offset in a file, and the rest. */
export function splitAt(pieces: Piece[], file: SourceFile, offset: number): [Piece[], Piece[]] {
  const reachesPast = ({ file: own, start = 0, end = own.text.length }: Piece): boolean =>
    own === file && (start >= offset || end > offset)
  let index = pieces.findIndex(reachesPast)
  if (index < 0) {
    index = pieces.findLastIndex((piece) => isIncludedBy(piece.file, file)) + 1 || pieces.length
    return [pieces.slice(0, index), pieces.slice(index)]
  }
  const piece = pieces[index]
  const [before, after] = [pieces.slice(0, index), pieces.slice(index + 1)]
  if ((piece.start ?? 0) >= offset) return [before, [piece, ...after]]
  return [
    [...before, { ...piece, end: offset }],
    [{ ...piece, start: offset }, ...after],
  ]
}

/** What the build has made of some typed tokens, which glslify may have renamed. */
export function piecesOf({ compiled, file }: View, tokens: Token[]): Piece[] {
  if (!tokens.length) return []
  const [, rest] = splitAt(compiled.input, file, tokens[0].start)
  return splitAt(rest, file, endOf(tokens.at(-1)!))[0].filter((piece) => piece.file === file)
}

/** For each `#if` that is open at the offset, its arms so far. */
function openConditionals(view: View, offset: number): Directive[][] {
  const open: Directive[][] = []
  for (const directive of view.written.directives) {
    if (view.extentOf(directive)[1] >= offset) break
    if (nestingOf(directive) > 0) open.push([directive])
    else if (nestingOf(directive) < 0) open.pop()
    else if (directive.name === 'else' || directive.name === 'elif') open.at(-1)?.push(directive)
  }
  return open
}

/** The macros that an arm asks to be defined and that no text defines. Other arms on them declare what this one uses. */
function switchesOf({ name, words }: Directive, { compiled }: View): string[] {
  const condition = name === 'ifdef' ? `defined(${textOf(words)})` : textOf(words)
  const isDefined = (macro: string): boolean =>
    compiled.input.some(({ file }) => new RegExp(`define\\s+${macro}\\b`).test(file.text))
  return [...condition.matchAll(/(?<!!)defined\(?(\w+)/g)]
    .map(([, macro]) => macro)
    .filter((macro) => !isDefined(macro))
}

export interface Variant {
  pieces: Piece[]
  /** Macros to define besides the build's. */
  switches?: string[]
}

/** The input with its conditions changed so that the offset is not skipped, and how many are open there. */
export function takeBranchAt(view: View, offset: number): Variant & { depth: number } {
  const conditionals = openConditionals(view, offset)
  let pieces = view.compiled.input
  for (const arms of conditionals) {
    arms.forEach((arm, index) => {
      const [start, end] = view.extentOf(arm)
      const condition = insertion(`${index ? '#elif' : '#if'} ${Number(arm === arms.at(-1))}`)
      pieces = [...splitAt(pieces, view.file, start)[0], condition, ...splitAt(pieces, view.file, end)[1]]
    })
  }
  const switches = conditionals.flatMap((arms) => switchesOf(arms.at(-1)!, view))
  return { pieces, switches, depth: conditionals.length }
}
