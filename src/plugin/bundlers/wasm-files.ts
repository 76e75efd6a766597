// For `wasm: 'file'`. Bundlers would take a kernel's file for code of their own to link, so its import is left to the
// host, and the file is put beside each output that imports it.
import { readFileSync } from 'node:fs'
import { dirname, posix, resolve } from 'node:path'
import type { Plugin as RollupPlugin } from 'rollup'
import type { UnpluginOptions } from 'unplugin'
import type { ResolvedConfig } from 'vite'
import type { Compilation, Compiler } from 'webpack'
import type { Settings } from '../options.ts'
import { WASM_FILE } from '../precompile/imports.ts'

/** Keeps the path of each file by its import, `./NAME`, which stays so in the output. */
class WasmFiles extends Map<string, string> {
  /** Gives the request back, if it is for a kernel. */
  add(request: string, folder: string): string | undefined {
    if (!WASM_FILE.test(request)) return undefined
    this.set(request, resolve(folder, request))
    return request
  }

  /** The files that go with an output, each as its name among the outputs and its bytes. */
  *beside(output: string, code: string): Generator<[string, Buffer]> {
    for (const [id, path] of this)
      if (code.includes(id)) yield [posix.join(posix.dirname(output), id), readFileSync(path)]
  }
}

interface Environment {
  resolve: { conditions: string[] }
}

const isWorkerd = (environment?: Environment): boolean =>
  !!environment?.resolve.conditions.includes('workerd')

/** Cloudflare's plugin loads a Worker's code too late to compile any, and imports files. Nothing else in a dev server does. */
export function wasmInVite(
  { wasm }: Settings,
  config: ResolvedConfig,
  environment: Environment | undefined,
): Settings['wasm'] {
  if (isWorkerd(environment)) return 'file'
  const hasWorker = Object.values(config.environments ?? {}).some(isWorkerd)
  return hasWorker || config.command === 'serve' || config.isWorker ? 'inline' : wasm
}

export function wasmFilesInRollup(name: string): UnpluginOptions {
  const files = new WasmFiles()
  const hooks: Partial<RollupPlugin> = {
    resolveId(request, importer) {
      if (!importer || isWorkerd((this as { environment?: { config: Environment } }).environment?.config))
        return undefined
      const id = files.add(request, dirname(importer))
      return id && { id, external: true, moduleSideEffects: false }
    },
    generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter((output) => output.type === 'chunk')
      const needed = new Map(chunks.flatMap(({ fileName, code }) => [...files.beside(fileName, code)]))
      for (const [fileName, source] of needed) this.emitFile({ type: 'asset', fileName, source })
    },
  }
  return { name, enforce: 'pre', rollup: hooks, rolldown: hooks, vite: hooks } as UnpluginOptions
}

/** Rspack has the same API. */
export function wasmFilesInWebpack(compiler: Compiler): void {
  const files = new WasmFiles()
  const { ExternalsPlugin, sources, Compilation } = compiler.webpack
  new ExternalsPlugin('module', ({ request = '', context = '' }, done) =>
    done(undefined, files.add(request, context)),
  ).apply(compiler)
  function addFiles(compilation: Compilation): void {
    for (const { name, source } of compilation.getAssets()) {
      for (const [file, bytes] of /\.m?js$/.test(name) ? files.beside(name, String(source.source())) : [])
        if (!compilation.getAsset(file)) compilation.emitAsset(file, new sources.RawSource(bytes))
    }
  }
  compiler.hooks.thisCompilation.tap('softshade', (compilation) =>
    compilation.hooks.processAssets.tap(
      { name: 'softshade', stage: Compilation.PROCESS_ASSETS_STAGE_SUMMARIZE },
      () => addFiles(compilation),
    ),
  )
}
