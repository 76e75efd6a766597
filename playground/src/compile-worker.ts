import { compile, hostedSource, inspect, type Diagnostic, type Inspection } from 'unplugin-softshade/compiler'
import type { ShaderFile } from './gallery/demo.ts'
import { compileOptions, inputOf, type Draft } from './draft.ts'
import { answer } from './remote.ts'

export interface Compiled extends Inspection {
  /** Missing after an error. */
  file: ShaderFile | undefined
  diagnostics: Diagnostic[]
  milliseconds: number
}

answer((draft: Draft): Compiled => {
  const { text } = draft
  const [input, options] = [inputOf(draft), compileOptions(draft)]
  const start = performance.now()
  const { shader, diagnostics } = compile(input, options)
  const milliseconds = performance.now() - start
  const inspection = inspect(input, options)
  // The listing marks the other loops as `Loop[finite]`.
  const mayNotEnd = /= Loop \{$/m.test(inspection.listing)
  const file = shader && { shader, text, source: hostedSource(text, options), mayNotEnd }
  return { ...inspection, file, diagnostics, milliseconds }
})
