// esbuild's own `onLoad` can give an error a real frame, and keeps watching after one.
import { readFile } from 'node:fs/promises'
import { dirname, extname, resolve as resolvePath } from 'node:path'
import type { Loader, PartialMessage, PluginBuild } from 'esbuild'
import type { Diagnostic } from '../../compiler/index.ts'
import type { Settings } from '../options.ts'
import { KERNEL_FILE, WASM_FILE } from '../precompile/imports.ts'
import { errorsOf, type Transform } from '../transform.ts'
import type { Site } from './site.ts'

function toMessage({ message, file, line, column, length, excerpt, notes }: Diagnostic): PartialMessage {
  return {
    text: message,
    // esbuild counts columns in bytes, from 0.
    location: {
      file,
      line,
      column: Buffer.byteLength(excerpt.slice(0, column - 1)),
      length,
      lineText: excerpt,
    },
    notes: notes.map((note) => ({
      text: note.file ? `${note.message} ${note.file}:${note.line}` : note.message,
    })),
  }
}

function loaderFor(path: string, build: PluginBuild): Loader {
  const language = /\.[cm]?(tsx?|jsx)$/.exec(path)?.[1] as Loader | undefined
  return build.initialOptions.loader?.[extname(path)] ?? language ?? 'js'
}

export function setUpEsbuild(
  build: PluginBuild,
  transformFor: (id: string) => Transform | undefined,
  settings: Settings,
  site: Site,
): void {
  const root = site.root ?? build.initialOptions.absWorkingDir ?? process.cwd()
  const resolve = async (request: string, importer: string): Promise<string | undefined> =>
    (await build.resolve(request, { resolveDir: dirname(importer), kind: 'import-statement' })).path ||
    undefined

  // esbuild lists a folder once a build, and would miss the kernels that are written after that.
  build.onResolve({ filter: KERNEL_FILE }, ({ path, resolveDir }) => ({
    path: resolvePath(resolveDir, path),
    sideEffects: false,
  }))
  // `copy` leaves the import in the output, and points it at a copy of the file.
  build.onLoad({ filter: WASM_FILE }, async ({ path }) => ({
    contents: await readFile(path),
    loader: 'copy',
  }))

  build.onLoad({ filter: /./, namespace: 'file' }, async ({ path, suffix }) => {
    const result = await transformFor(path + suffix)?.(await readFile(path, 'utf8'), path, {
      settings,
      root,
      resolve,
      query: suffix,
      guard: site.guards?.(path, true),
    })
    if (!result) return undefined
    const { code, map, diagnostics, dependencies } = result
    return {
      contents: result.isUnchanged ? undefined : map ? `${code}\n//# sourceMappingURL=${map.toUrl()}` : code,
      loader: map ? loaderFor(path, build) : 'js',
      errors: errorsOf(result).map(toMessage),
      warnings: diagnostics.filter(({ severity }) => severity === 'warning').map(toMessage),
      watchFiles: settings.watch ? [path, ...dependencies.read, ...dependencies.missing] : [path],
    }
  })
}
