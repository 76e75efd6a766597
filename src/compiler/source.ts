// The compiler's input, and the way back from a token to the place where someone typed it.
import { countLeading } from './search.ts'

export interface SourceFile {
  /** As messages should show it. */
  name: string
  text: string
  /** The directive that brought this file in. A file included twice is two objects. */
  includedFrom?: { file: SourceFile; offset: number }
  /** Text that the user did not write, such as a host's prefix. It gets no warnings. */
  generated?: boolean
}

/**
 * A stretch of input. Pieces are cut between tokens and outside comments. A line ends wherever
 * the next piece belongs to another file.
 */
export interface Piece {
  file: SourceFile
  /** Offsets into the file's text. By default, all of it. */
  start?: number
  end?: number
  /** Compiled in place of the stretch, and located at its start. */
  text?: string
  /**
   * Reported at the stretch, in place of compiling it, unless an `#if` skips it. A 'warning' stands for text that only
   * the host has: any undeclared name may come from it, and the shader is `unrunnable`.
   */
  fault?: { code: string; message: string; severity?: 'error' | 'warning' }
}

/** A token's place in the input, as a small integer. Only a `SourceMap` can read it. */
export type Position = number

export interface Place {
  file: SourceFile
  offset: number
  /** From 1. Columns count UTF-16 units, as editors do, and a byte order mark is not one. */
  line: number
  column: number
}

/** One use of a macro. The tokens of its body take the positions `-base`, `-base - 1` and so on. */
export interface Expansion {
  base: number
  name: string
  call: Position
  /** Where the body's tokens are written. */
  body: Position[]
}

/** The index of the last item whose key is at most `value`, or else 0. */
function lastAtMost(count: number, keyAt: (index: number) => number, value: number): number {
  return Math.max(countLeading(count, (index) => keyAt(index) <= value) - 1, 0)
}

export class SourceMap {
  private readonly pieces: Piece[] = []
  private readonly bases: number[] = []
  private readonly expansions: Expansion[] = []
  private readonly lineStarts = new Map<string, number[]>()
  private nextBase = 0
  private nextExpansion = 1

  /** Gives positions to the `length` characters of a piece, and to its end. Returns the first. */
  addPiece(piece: Piece, length: number): Position {
    this.pieces.push(piece)
    this.bases.push(this.nextBase)
    this.nextBase += length + 1
    return this.bases.at(-1)!
  }

  /** Gives positions to one use of a macro's body. Returns the first; the rest count down from it. */
  addExpansion(name: string, call: Position, body: Position[]): Position {
    const base = this.nextExpansion
    this.expansions.push({ base, name, call, body })
    this.nextExpansion += body.length
    return -base
  }

  /** The macro use that made the token, if one did. */
  expansionOf(at: Position): Expansion | undefined {
    const { expansions } = this
    return at < 0 ? expansions[lastAtMost(expansions.length, (i) => expansions[i].base, -at)] : undefined
  }

  /** The outermost macro use that made the token, or else the token itself. */
  useOf(at: Position): Position {
    while (at < 0) at = this.expansionOf(at)!.call
    return at
  }

  /** Where the token is written, which may be in a macro's definition. */
  locate(at: Position): Place {
    const expansion = this.expansionOf(at)
    if (expansion) at = expansion.body[-at - expansion.base]
    const index = lastAtMost(this.bases.length, (i) => this.bases[i], at)
    const { file, start = 0, text } = this.pieces[index]
    return this.placeIn(file, text === undefined ? start + at - this.bases[index] : start)
  }

  placeIn(file: SourceFile, offset: number): Place {
    const starts = this.linesOf(file)
    const line = lastAtMost(starts.length, (i) => starts[i], offset)
    return { file, offset, line: line + 1, column: Math.max(offset - starts[line], 0) + 1 }
  }

  /** The text of a line, without its ending. */
  lineText({ file, line }: Place): string {
    const starts = this.linesOf(file)
    return file.text.slice(starts[line - 1], starts[line]).replace(/\r?\n?$/, '')
  }

  private linesOf({ text }: SourceFile): number[] {
    let starts = this.lineStarts.get(text)
    if (!starts) {
      starts = [text.charCodeAt(0) === 0xfeff ? 1 : 0]
      for (const ending of text.matchAll(/\r\n?|\n/g)) starts.push(ending.index + ending[0].length)
      this.lineStarts.set(text, starts)
    }
    return starts
  }
}
