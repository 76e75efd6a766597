// What Rollup, Rolldown and Vite have in common: the plugin's context.
import { isUtf8 } from 'node:buffer'
import { readFileSync } from 'node:fs'
import { resolve as resolvePath } from 'node:path'
import type { Diagnostic } from '../../compiler/index.ts'
import { isFile, splitId } from '../ids.ts'
import { asksForProbe } from '../probe.ts'
import { nameOf, type Project } from '../text/files.ts'
import { errorsOf, toError, warningsOf, type Transform, type Transformed } from '../transform.ts'

/** The part of Rollup's `TransformPluginContext` that all three provide. */
export interface RollupContext {
  meta: { watchMode: boolean }
  resolve(request: string, importer: string): Promise<{ id: string } | null>
  addWatchFile(path: string): void
  warn(message: string): void
  error(error: Error): never
}

export interface RollupRun extends Omit<Project, 'resolve'> {
  /** Vite's dev server, which can show an error in another file than the module's own. */
  isServer: boolean
  /** Sees every result while the bundler watches, and may give one more file to watch. */
  observe: (result: Transformed) => string | void
}

/** Rollup knows no queries, so it resolves the request without one. */
export async function resolveProbed(
  this: Pick<RollupContext, 'resolve'>,
  request: string,
  importer?: string,
): Promise<string | undefined> {
  if (!importer || !request.endsWith('?probe')) return undefined
  const resolved = await this.resolve(request.slice(0, -'?probe'.length), importer)
  return resolved ? `${resolved.id}?probe` : undefined
}

/**
 * Loads what Rollup or Rolldown would not: a file with `?probe`, and one that is not UTF-8, be it only in a comment, on
 * which Rolldown gives up without a word on why. Others are left to the bundler.
 */
export function loadAwkward(id: string): string | undefined {
  const { path, query } = splitId(id)
  const bytes = isFile(path) && readFileSync(path)
  return bytes && (asksForProbe(query) || !isUtf8(bytes)) ? bytes.toString() : undefined
}

/** Where the error is in the file. If it is in an include, that is the `#include` line. */
function placeIn(
  file: string,
  error: Diagnostic,
  root: string,
): { file: string; line: number; column: number } {
  const place = [error, ...error.notes.toReversed()].find((one) => one.file === nameOf(file, root))
  return { file, line: place?.line ?? 1, column: (place?.column ?? 1) - 1 }
}

export async function runInRollup(
  context: RollupContext,
  transform: Transform,
  [code, id]: [code: string, id: string],
  { isServer, observe, ...project }: RollupRun,
): Promise<Transformed | undefined> {
  const resolve = async (request: string, importer: string): Promise<string | undefined> =>
    (await context.resolve(request, importer))?.id
  const { path: ownPath, query } = splitId(id)
  const path = ownPath.replace(/^\0/, '')
  const result = await transform(code, path, { ...project, query, isServer, resolve })
  if (!result) return undefined
  const { dependencies } = result
  if (project.settings.watch) {
    for (const file of dependencies.read) context.addWatchFile(file)
    const signal = context.meta.watchMode && observe(result)
    if (signal) context.addWatchFile(signal)
  }
  for (const warning of warningsOf(result)) context.warn(warning)
  const errors = errorsOf(result)
  if (!errors.length) return result.isUnchanged ? undefined : result
  // A build puts the module's own name before `loc`, whatever file that names.
  const culprit = resolvePath(project.root, errors[0].file)
  const file = isServer && dependencies.read.has(culprit) ? culprit : path
  return context.error(Object.assign(toError(errors), { loc: placeIn(file, errors[0], project.root) }))
}
