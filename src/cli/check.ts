import { readFileSync } from 'node:fs'
import { extname } from 'node:path'
import type { Diagnostic } from '../compiler/index.ts'
import { isError, isSamePlace } from '../plugin/hosts/attempt.ts'
import { IMPORTS_PACKAGE, SCRIPT_ID } from '../plugin/inline.ts'
import { shaderPathFilter } from '../plugin/options.ts'
import { buildInProgram, isCheckable, transformAndCheckScript } from '../plugin/programs/index.ts'
import { withoutRepeats } from '../plugin/text/tokens.ts'
import { counted, FAULTY_SHADER, findFiles, openProject, show, type BuildFlags } from './project.ts'

const DECLARATION = /\.d(?:\.\w+)?\.[cm]?ts$/

/** The pattern is for module ids, where a `?` would start a query. */
const isScript = (path: string): boolean => SCRIPT_ID.test(extname(path))

export async function check(
  patterns: string[],
  flags: BuildFlags & { json?: true; strict?: true },
): Promise<void> {
  const project = await openProject(flags)
  const isShader = shaderPathFilter(project.settings)
  function mayHaveShaders(path: string): boolean {
    const text = isScript(path) && !DECLARATION.test(path) && readFileSync(path, 'utf8')
    return !!text && (IMPORTS_PACKAGE.test(text) || isCheckable(text, path, project))
  }
  const paths = await findFiles(patterns, (path) => isShader(path) || mayHaveShaders(path))

  const found: Diagnostic[] = []
  for (const path of paths) {
    const build = isScript(path) && !isShader(path) ? transformAndCheckScript : buildInProgram
    found.push(...((await build(readFileSync(path, 'utf8'), path, project))?.diagnostics ?? []))
  }
  // What a file alone leaves in doubt, its script may make sure.
  const faults = found.filter(isError)
  const diagnostics = withoutRepeats(
    found.filter((one) => isError(one) || !faults.some((fault) => isSamePlace(fault, one))),
  )
  const errors = diagnostics.filter(isError).length
  if (flags.json) {
    console.log(JSON.stringify(diagnostics, undefined, 2))
  } else {
    for (const diagnostic of diagnostics) console.log(show(diagnostic))
    const warnings = counted(diagnostics.length - errors, 'warning')
    console.log(`${counted(errors, 'error')} and ${warnings} in ${counted(paths.length, 'file')}`)
  }
  if (flags.strict ? diagnostics.length : errors) process.exitCode = FAULTY_SHADER
}
