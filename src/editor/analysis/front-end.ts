// Runs the compiler's preprocessor, parser and checker for what they know, and not for their messages.
import type { Observer } from '../../compiler/check/context.ts'
import { check } from '../../compiler/check/index.ts'
import type { Program } from '../../compiler/check/tree.ts'
import type { Member } from '../../compiler/check/types.ts'
import { Reporter } from '../../compiler/diagnostic.ts'
import { inferStage } from '../../compiler/infer.ts'
import { parse } from '../../compiler/parse/index.ts'
import type * as Syntax from '../../compiler/parse/syntax.ts'
import { preprocess, type Preprocessed } from '../../compiler/preprocess/index.ts'
import { makeToken, type Token } from '../../compiler/preprocess/lexer.ts'
import { parseVersion } from '../../compiler/preprocess/version.ts'
import { SourceMap, type Position } from '../../compiler/source.ts'
import type { Variant } from './pieces.ts'
import type { View } from './view.ts'

/** Keeps no diagnostics, so no number of faults stops a pass. */
class SilentReporter extends Reporter {
  override add(): void {}
}

const DECLARATIONS = new Set(['variables', 'function', 'interface', 'qualifiers', 'precision', 'broken'])

/** A chunk may be bare statements, which the checker wants inside a function. */
function withStatementsInFunction(items: Syntax.Statement[]): Syntax.Statement[] {
  const body = items.filter(({ kind }) => !DECLARATIONS.has(kind))
  if (!body.length) return items
  const type = { name: makeToken('type', 'void', 0), members: undefined, sizes: undefined }
  return [
    ...items.filter(({ kind }) => DECLARATIONS.has(kind)),
    { kind: 'function', at: 0, qualifiers: [], type, name: '', parameters: [], body },
  ]
}

/** As in `analyze`, a chunk that names no version may be in either spelling. */
function versionOf({ compiled, written }: View): string {
  const isOld = ({ text }: { text: string }): boolean => text === 'varying' || text === 'attribute'
  return compiled.options.defaultVersion ?? (compiled.chunk && !written.tokens.some(isOld) ? '300 es' : '100')
}

export class FrontEnd {
  readonly input: Preprocessed
  /** Where each member of a struct or a block is declared. */
  readonly members = new Map<Member, Position>()
  private readonly view: View
  private readonly reporter: Reporter

  private constructor(view: View, input: Preprocessed, reporter: Reporter) {
    this.view = view
    this.input = input
    this.reporter = reporter
  }

  /** Preprocesses a variant of the view's input. Gives nothing after a fault that stops the preprocessor. */
  static open(view: View, { pieces, switches = [] }: Variant): FrontEnd | undefined {
    const reporter = new SilentReporter(new SourceMap())
    const dialect = parseVersion(versionOf(view))!
    const defines = {
      ...Object.fromEntries(switches.map((name) => [name, true])),
      ...view.compiled.options.defines,
    }
    const input = reporter.attempt(() => preprocess(pieces, dialect, defines, reporter))
    return input && new FrontEnd(view, input, reporter)
  }

  get sources(): SourceMap {
    return this.reporter.sources
  }

  /** Closes what the tokens leave open, so that a function that is still being typed is not lost. */
  parse(tokens = this.input.tokens.slice(0, -1)): Syntax.Statement[] {
    const end = this.input.tokens.at(-1)!
    let open = 0
    for (const { kind } of tokens)
      open = kind === '{' ? open + 1 : kind === '}' ? Math.max(open - 1, 0) : open
    const closing: Token[] = [';', ...'}'.repeat(open)].map((text) => makeToken(text, text, end.at))
    const all = [...tokens, ...closing, end]
    return this.reporter.attempt(() => parse(all, this.input.dialect, this.reporter, true)) ?? []
  }

  check(items: Syntax.Statement[], observer: Observer): Program | undefined {
    const { compiled, written } = this.view
    const settings = {
      stage: compiled.options.stage ?? inferStage([...written.tokens, ...this.input.tokens]),
      isChunk: compiled.chunk,
      observer: { ...observer, member: (member: Member, at: Position) => void this.members.set(member, at) },
    }
    return this.reporter.attempt(() =>
      check(withStatementsInFunction(items), this.input, settings, this.reporter),
    )
  }
}
