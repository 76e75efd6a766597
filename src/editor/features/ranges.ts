import type { Range } from 'vscode-languageserver'
import type { TextDocument } from 'vscode-languageserver-textdocument'

export function rangeIn(document: TextDocument, start: number, end: number): Range {
  return { start: document.positionAt(start), end: document.positionAt(end) }
}

/** From the compiler's line and column, which count from 1. */
export function rangeAt({ line = 1, column = 1 }: { line?: number; column?: number }, length = 0): Range {
  const start = { line: line - 1, character: column - 1 }
  return { start, end: { ...start, character: start.character + length } }
}
