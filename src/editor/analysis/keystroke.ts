// A keystroke seldom changes a shader's includes or its host, so an answer need not wait for the next build.
import type { Piece, SourceFile } from '../../compiler/index.ts'
import { View } from './view.ts'

/** A longer edit, such as a paste, is likelier to change the host. */
const MAX_LENGTH = 16

/** The part of the old text that the new one has replaced. */
function changedPart(old: string, text: string): [start: number, end: number] {
  const shorter = Math.min(old.length, text.length)
  let [start, kept] = [0, 0]
  while (start < shorter && old[start] === text[start]) start++
  while (start + kept < shorter && old[old.length - 1 - kept] === text[text.length - 1 - kept]) kept++
  return [start, old.length - kept]
}

function touchesDirective(text: string, start: number, end: number): boolean {
  const lineEnd = text.indexOf('\n', end)
  return text.slice(text.lastIndexOf('\n', start - 1) + 1, lineEnd < 0 ? undefined : lineEnd).includes('#')
}

/** The view for its file's new text, if the edit is small and lies inside one piece of plain code. */
export function afterKeystroke(view: View, text: string): View | undefined {
  const { file, compiled } = view
  const [from, to] = changedPart(file.text, text)
  const growth = text.length - file.text.length
  const isCutAt = (offset?: number): boolean =>
    offset !== undefined && offset !== view.start && offset !== view.end && from <= offset && offset <= to
  if (
    Math.max(to - from, to - from + growth) > MAX_LENGTH ||
    from < view.start ||
    to > view.end ||
    touchesDirective(file.text, from, to) ||
    touchesDirective(text, from, to + growth) ||
    compiled.input.some((piece) => piece.file === file && (isCutAt(piece.start) || isCutAt(piece.end)))
  )
    return undefined

  const shift = (offset: number): number => (offset > from ? offset + growth : offset)
  const files = new Map<SourceFile, SourceFile>([[file, { ...file, text }]])
  function moveFile(old: SourceFile): SourceFile {
    if (!files.has(old) && old.includedFrom) {
      const { file: includer, offset } = old.includedFrom
      const includedFrom = { file: moveFile(includer), offset: includer === file ? shift(offset) : offset }
      files.set(old, { ...old, includedFrom })
    }
    return files.get(old) ?? old
  }
  function movePiece(piece: Piece): Piece {
    if (piece.file !== file) return { ...piece, file: moveFile(piece.file) }
    const { start = 0, end = file.text.length } = piece
    return { ...piece, file: moveFile(file), start: shift(start), end: end < to ? end : end + growth }
  }
  return new View(
    { ...compiled, input: compiled.input.map(movePiece) },
    moveFile(file),
    view.start,
    view.end + growth,
  )
}
