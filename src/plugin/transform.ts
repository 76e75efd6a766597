// What is done to a module, whichever bundler asks.
import { createHash } from 'node:crypto'
import type { SourceMap } from 'magic-string'
import { formatDiagnostic, type Diagnostic } from '../compiler/index.ts'
import type { Build, CompiledBuild } from './build.ts'
import { isError } from './compile-hosted.ts'
import { isExportPath } from './ids.ts'
import type { Settings } from './options.ts'
import { writeDeclaration } from './output/declarations.ts'
import { emitModule } from './output/module.ts'
import { withEmbeddedTexels } from './passes/texels.ts'
import { asksForProbe, probedShaderOf } from './probe.ts'
import { buildInProgram } from './programs/index.ts'
import { importsFrom } from './precompile/imports.ts'
import { isPrecompiled } from './precompile/options.ts'
import { shippedName, type Dependencies, type Project } from './text/files.ts'

export interface Transformed {
  code: string
  /** Left out for a shader file, where no line of the module stands for a line of the source. */
  map?: SourceMap
  /** The script was only checked, so the bundler should go on with what it has. */
  isUnchanged?: true
  diagnostics: Diagnostic[]
  dependencies: Dependencies
}

export type Transform = (code: string, path: string, project: Project) => Promise<Transformed | undefined>

export function errorsOf({ diagnostics }: Transformed): Diagnostic[] {
  return diagnostics.filter(isError)
}

export function warningsOf({ diagnostics }: Transformed): string[] {
  return diagnostics.filter((one) => !isError(one)).map(formatDiagnostic)
}

/** Bundlers lose or overwrite a location that is given as data, so the message has all of it. */
export function toError(errors: Diagnostic[]): Error {
  const error = new Error(errors.map(formatDiagnostic).join('\n'))
  // The plugin's own call stack says nothing about the shader.
  error.stack = String(error)
  return error
}

/** The digests of the modules that this process has made. A file's own text cannot vouch for it being one. */
const emitted = new Set<string>()
const digestOf = (code: string): string => createHash('sha256').update(code).digest('base64')

/** Makes the transform for shader files, given the way to write a module. */
export function shaderTransform(emit: (build: Build, settings: Settings, path: string) => string): Transform {
  return async (text, path, project) => {
    // The plugin can be listed twice, as for Vite's workers.
    if (emitted.has(digestOf(text))) return undefined
    const build = await withEmbeddedTexels(await buildInProgram(text, path, project))
    const { diagnostics, dependencies } = build
    if (!build.failed) diagnostics.push(...writeDeclaration(build, path, project))
    const isProbed = !!build.shader && asksForProbe(project.query ?? '')
    if (isProbed) build.shader = probedShaderOf(build as CompiledBuild, shippedName)
    let code = emit(
      build,
      isProbed || isExportPath(path) ? { ...project.settings, defaultExport: 'shader' } : project.settings,
      path,
    )
    if (isPrecompiled(build, path, project)) {
      // Only a project that precompiles loads the code generator.
      const { emitRender } = await import('./precompile/module.ts')
      code += emitRender(build.shader!, path, project, importsFrom(path, project.root)).code
    }
    emitted.add(digestOf(code))
    return { code, diagnostics, dependencies }
  }
}

export const transformShader = shaderTransform(emitModule)
