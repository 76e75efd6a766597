import type { CompilerInput } from '../../plugin/compile-hosted.ts'
import { directivesOf, lex, type Directive, type File, type Token } from '../../plugin/text/tokens.ts'

/** One file's part in a shader: a whole file, or the inside of a template in a script. */
export class View {
  /** What the compiler was given, with the includes and the host's text. */
  readonly compiled: CompilerInput
  readonly file: File
  readonly start: number
  readonly end: number
  private lexed?: { tokens: Token[]; directives: Directive[] }

  constructor(compiled: CompilerInput, file: File, start = 0, end = file.text.length) {
    this.compiled = compiled
    this.file = file
    this.start = start
    this.end = end
  }

  /** The text as it is typed, before any include or macro. */
  get written(): { tokens: Token[]; directives: Directive[] } {
    if (this.lexed) return this.lexed
    const tokens = lex(this.file, this.start, this.end)
    return (this.lexed = { tokens, directives: directivesOf(tokens) })
  }

  /** Where a directive starts and ends in the file. */
  extentOf({ from, to }: Directive): [start: number, end: number] {
    const { tokens } = this.written
    return [tokens[from].start, tokens[to]?.start ?? this.end]
  }

  /** The same shader with all that its host declares, and not only what it uses so far. */
  withWholePrefix(): View {
    const { input, wholePrefix } = this.compiled
    if (!wholePrefix) return this
    const whole = { file: { name: '<prefix>', text: wholePrefix, generated: true } }
    const view = new View({ ...this.compiled, input: [whole, ...input] }, this.file, this.start, this.end)
    view.lexed = this.lexed
    return view
  }

  /** The same shader, seen from a file that it includes. */
  ofInclude(path: string): View | undefined {
    const piece = this.compiled.input.find(({ file }) => (file as File).path === path)
    return piece && new View(this.compiled, piece.file)
  }
}
