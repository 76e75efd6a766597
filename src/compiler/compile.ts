import { FIRST_FORMAT, type Reflection, type Shader } from '../ir/module.ts'
import { analyze, type Analysis } from './analyze.ts'
import type { Diagnostic } from './diagnostic.ts'
import { lower } from './lower/index.ts'
import type { CompileOptions } from './options.ts'
import { instrument } from './probe/instrument.ts'
import { reflect } from './reflect/index.ts'
import { layOut } from './reflect/place.ts'
import type { Piece } from './source.ts'

export interface CompileResult {
  /** Missing when any diagnostic is an error. */
  shader: Shader | undefined
  /** In the order of the source. */
  diagnostics: Diagnostic[]
  /** Whether the input was taken as a chunk. */
  chunk: boolean
  /**
   * With the `webgl` option. WebGL's rules for linking go by what the text mentions, even where no code is left of it,
   * and so does `used` in this reflection.
   */
  mentioned?: { reflection: Reflection; extensions: string[] }
}

export function nameOfInput(input: string | Piece[], { filename }: CompileOptions): string {
  return filename ?? (typeof input === 'string' ? undefined : input.at(-1)?.file.name) ?? 'shader'
}

/** Compiles one stage of GLSL. Bad GLSL gives diagnostics, and never an exception. */
export function compile(input: string | Piece[], options: CompileOptions = {}): CompileResult {
  return generate(analyze(input, options), nameOfInput(input, options), options)
}

/** The second half of `compile`, for a caller that has looked at the analysis first. */
export function generate(
  { program, chunk, reporter }: Analysis,
  name: string,
  options: CompileOptions,
): CompileResult {
  const unrunnable = chunk
    ? 'it has no `main`, so it can only be included in a shader'
    : (reporter.unrunnable ?? (options.checkOnly && 'it was only checked'))
  let mentioned: CompileResult['mentioned']
  const shader =
    program &&
    reporter.attempt((): Shader => {
      const layout = layOut(program)
      if (options.webgl) mentioned = { reflection: reflect(program, layout), extensions: program.extensions }
      if (unrunnable)
        return { format: FIRST_FORMAT, name, code: '', reflection: reflect(program, layout), unrunnable }
      const { code, format, used } = lower(program, layout, options)
      const compiled: Shader = { format, name, code, reflection: reflect(program, layout, used) }
      if (options.probe && program.stage === 'fragment') compiled.probe = instrument(program, layout, options)
      return compiled
    })
  return { shader, diagnostics: reporter.sorted(), chunk, ...(mentioned && { mentioned }) }
}
