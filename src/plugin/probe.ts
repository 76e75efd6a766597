// A built shader, with the code that the probe runs: for an import with `?probe`, and for the command line.
import { compile, formatDiagnostic, type Shader } from '../compiler/index.ts'
import type { Build } from './build.ts'

export const asksForProbe = (query: string): boolean => /[?&]probe(?:[&=]|$)/.test(query)

/** A shader that cannot run, or is of another stage, stays as it is, and the probe says why. */
export function withProbe(
  { shader, compiled }: Required<Pick<Build, 'shader' | 'compiled'>>,
  rename = (file: string): string => file,
): Shader {
  if (shader.unrunnable) return shader
  const again = compile(compiled.input, { ...compiled.options, probe: true })
  if (!again.shader) throw new Error(again.diagnostics.map(formatDiagnostic).join('\n'))
  const { probe } = again.shader
  if (!probe) return shader
  return {
    ...shader,
    probe: { ...probe, lines: probe.lines.map((line) => ({ ...line, file: rename(line.file) })) },
  }
}
