// A declaration file for each shader, so that tsc knows its uniforms.
import { readFileSync } from 'node:fs'
import { extname, join, relative, resolve } from 'node:path'
import type { Diagnostic } from '../../compiler/index.ts'
import type { Build } from '../build.ts'
import { isExportPath } from '../ids.ts'
import { isPrecompiled } from '../precompile/options.ts'
import { isFile, nameOf, type Project } from '../text/files.ts'
import { diagnosticAt } from '../text/tokens.ts'
import { exportList } from './functions.ts'
import { materialUniformsType } from './material-types.ts'
import { BANNER } from './module.ts'
import { callType, precompiledUniformsType, uniformsType } from './uniform-types.ts'
import { writeWhole } from './write.ts'

export function emitDeclaration(build: Build, path: string, project: Project): string {
  const { defaultExport } = project.settings
  const { shader, functions = [] } = build
  const lines = shader
    ? [
        `import type * as glsl from 'unplugin-softshade'\n`,
        `export type Uniforms = ${uniformsType(shader.reflection)}\n`,
        `export type MaterialUniforms = ${materialUniformsType(build)}\n`,
        'export declare const shader: glsl.Shader<Uniforms>',
        'export declare const reflection: glsl.Reflection',
        'export declare const source: glsl.Source<MaterialUniforms>',
      ]
    : ['export declare const source: string']
  if (isPrecompiled(build, path, project)) {
    lines.push(
      `\nexport type RenderUniforms = ${precompiledUniformsType(shader!.reflection)}\n`,
      'export declare function render(options: glsl.PictureOptions<RenderUniforms>): glsl.Picture',
    )
  }
  functions.forEach(({ overloads, unrunnable }, index) => {
    const calls = overloads.map(({ signature }) => `\n  | ${callType(signature)}`).join('')
    // An editor strikes the name through, and shows the reason.
    if (!calls) lines.push(`/** @deprecated Cannot be called: ${unrunnable?.replace(/\*\/|\s/g, ' ')} */`)
    lines.push(`declare const $${index}: glsl.ShaderFunction<${calls || 'never'}>`)
  })
  lines.push(...exportList(functions), `export default ${shader ? defaultExport : 'source'}`)
  return `${BANNER}${lines.join('\n')}\n`
}

/** `x.d.frag.ts`, the one name that both `bundler` and `nodenext` resolution find. None for a file that is not the project's. */
export function declarationPath(path: string, { root, settings: { dts } }: Project): string | undefined {
  // An export's would be taken for the type of the plain JSON.
  if (!dts || isExportPath(path) || /[\\/]node_modules[\\/]/.test(path) || !isFile(path)) return undefined
  const extension = extname(path)
  const beside = `${path.slice(0, path.length - extension.length)}.d${extension}.ts`
  const inside = relative(root, beside)
  return dts === true || inside.startsWith('..') ? beside : join(resolve(root, dts), inside)
}

/** Writes only what has changed, so that watchers rest, and never over a file that a person wrote. */
export function writeDeclaration(build: Build, path: string, project: Project): Diagnostic[] {
  const target = declarationPath(path, project)
  if (!target) return []
  const text = emitDeclaration(build, path, project)
  const old = isFile(target) ? readFileSync(target, 'utf8') : BANNER
  if (!old.includes(BANNER.trim())) {
    const at = { file: { name: nameOf(target, project.root), text: old }, start: 0 }
    const message = 'this declaration was not generated, so it is left as it is'
    return [diagnosticAt(at, 'warning', { code: 'foreign-declaration', message })]
  }
  if (old !== text) writeWhole(target, text)
  return []
}
