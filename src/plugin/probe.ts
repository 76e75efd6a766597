// A built shader, with the code that the probe runs: for an import with `?probe`, and for the command line.
import { compile, formatDiagnostic, type Shader } from '../compiler/index.ts'
import { hasPasses } from '../ir/passes.ts'
import type { CompiledBuild } from './build.ts'
import type { CompilerInput } from './compile-hosted.ts'

export const asksForProbe = (query: string): boolean => /[?&]probe(?:[&=]|$)/.test(query)

/** A shader that cannot run, or is of another stage, stays as it is, and the probe says why. */
export function withProbe(
  { shader, compiled }: { shader: Shader; compiled: CompilerInput },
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

/** The same for a whole build, which may have several passes. */
export function probedShaderOf(
  { shader, compiled, passes: built }: CompiledBuild,
  rename?: (file: string) => string,
): Shader {
  if (!hasPasses(shader)) return withProbe({ shader, compiled: compiled! }, rename)
  const passes = shader.passes.map((pass) => {
    const own = built!.compiled.get(pass.name)
    return own ? { ...pass, shader: withProbe({ shader: pass.shader, compiled: own }, rename) } : pass
  })
  return Object.assign({}, shader, { passes })
}
