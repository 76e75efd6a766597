// What Rollup, Rolldown and Vite have in common: the plugin's context.

import type { Diagnostic } from '../../compiler/index.ts'
import { pathOf, type Settings } from '../options.ts'
import { nameOf } from '../text/files.ts'
import { errorsOf, toError, warningsOf, type Transform, type Transformed } from '../transform.ts'

/** The part of Rollup's `TransformPluginContext` that all three provide. */
export interface RollupContext {
  meta: { watchMode: boolean }
  resolve(request: string, importer: string): Promise<{ id: string } | null>
  addWatchFile(path: string): void
  warn(message: string): void
  error(error: Error): never
}

/** The bundler puts the module's own name before `loc`, so it has to be a place in that file: the `#include`, if need be. */
function placeInModule(error: Diagnostic, name: string): { line: number; column: number } {
  const place = [error, ...error.notes.toReversed()].find(({ file }) => file === name)
  return { line: place?.line ?? 1, column: (place?.column ?? 1) - 1 }
}

export async function runInRollup(
  context: RollupContext,
  transform: Transform,
  [code, id]: [code: string, id: string],
  { settings, root }: { settings: Settings; root: string },
  /** Sees every result while the bundler watches, and may give one more file to watch. */
  observe: (result: Transformed) => string | void,
): Promise<Transformed | undefined> {
  const resolve = async (request: string, importer: string): Promise<string | undefined> =>
    (await context.resolve(request, importer))?.id
  const path = pathOf(id).replace(/^\0/, '')
  const result = await transform(code, path, { settings, root, resolve })
  if (!result) return undefined
  const { dependencies } = result
  if (settings.watch) {
    for (const file of dependencies.read) context.addWatchFile(file)
    const signal = context.meta.watchMode && observe(result)
    if (signal) context.addWatchFile(signal)
  }
  for (const warning of warningsOf(result)) context.warn(warning)
  const errors = errorsOf(result)
  if (!errors.length) return result
  const loc = { file: path, ...placeInModule(errors[0], nameOf(path, root)) }
  return context.error(Object.assign(toError(errors), { loc }))
}
