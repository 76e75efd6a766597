import { countInstructions, print } from '../ir/print.ts'
import { analyze } from './analyze.ts'
import type { Diagnostic } from './diagnostic.ts'
import { lower } from './lower/index.ts'
import type { CompileOptions } from './options.ts'
import { layOut } from './reflect/place.ts'
import type { Piece } from './source.ts'

export interface Inspection {
  /** The IR, with the source lines that it comes from. Empty for a shader that has no code. */
  listing: string
  /** How many instructions there are of each op, the commonest first. */
  counts: Record<string, number>
  diagnostics: Diagnostic[]
}

/** Shows what `compile` makes of a shader. */
export function inspect(input: string | Piece[], options: CompileOptions = {}): Inspection {
  const { program, chunk, reporter } = analyze(input, options)
  const hasCode = program && !chunk && !reporter.unrunnable
  const ir = hasCode && reporter.attempt(() => lower(program, layOut(program), options).ir)
  const diagnostics = reporter.sorted()
  if (!ir) return { listing: '', counts: {}, diagnostics }
  const { sources } = program
  const sourceOf = (at: number): string => {
    const place = sources.locate(sources.useOf(at))
    return `${place.file.name}:${place.line}: ${sources.lineText(place).trim().slice(0, MAX_EXCERPT)}`
  }
  return { listing: print(ir, sourceOf), counts: countInstructions(ir), diagnostics }
}

const MAX_EXCERPT = 120
