// What every kind of Node's hooks asks: which files are ours, and what their code is.
import type { LoadFnOutput } from 'node:module'
import { fileURLToPath } from 'node:url'
import { findConfig } from '../config.ts'
import { ASSET_QUERY, EXPORT_QUERY, isExportId, splitId } from '../ids.ts'
import { shaderPathFilter, toSettings } from '../options.ts'
import { BlockingCompiler } from './blocking.ts'
import type { Compiled } from './compile.ts'

/** A module's id, or nothing for one that is no file. */
export function idOf(url: string): string | undefined {
  return url.startsWith('file:') ? fileURLToPath(url) + new URL(url).search : undefined
}

function codeOf({ code, warnings }: Compiled): string {
  for (const warning of warnings) console.warn(warning)
  return code
}

export class Modules {
  private readonly root = process.cwd()
  private readonly configPath = findConfig()
  private startedCompiler: BlockingCompiler | undefined
  private filter: ((path: string) => boolean) | undefined

  private readonly worker: URL

  /** `worker` is compile-worker's file. Only an entry of the build knows its own way there. */
  constructor(worker: URL) {
    this.worker = worker
  }

  /** Starts late, since each of an app's threads has its own hooks, and few of them import a shader. */
  private get compiler(): BlockingCompiler {
    return (this.startedCompiler ??= new BlockingCompiler(this.worker, this.root, this.configPath))
  }

  isShader(id: string): boolean {
    if (isExportId(id)) return true
    this.filter ??= shaderPathFilter(
      this.configPath ? this.compiler.call('patterns') : toSettings(),
      this.root,
    )
    return this.filter(splitId(id).path)
  }

  shader(id: string): string {
    const { path, query } = splitId(id)
    return codeOf(this.compiler.call('shader', path, query))
  }

  /** Compiles the inline shaders of a script that Node has loaded. */
  withInlineShaders(id: string, loaded: LoadFnOutput): LoadFnOutput {
    const { format, source } = loaded
    if (!format?.startsWith('module')) return loaded
    const text = typeof source === 'string' ? source : new TextDecoder().decode(source)
    if (!/["']unplugin-softshade["']/.test(text)) return loaded
    return { ...loaded, source: codeOf(this.compiler.call('script', splitId(id).path, text)) }
  }

  /** `require` knows no queries. So it resolves the request without one, and gets the query as a part of the file's name. */
  resolveAsset(request: string, resolve: (request: string) => string): string | undefined {
    const query = /\?[^/]*$/.exec(request)?.[0] ?? ''
    if (!ASSET_QUERY.test(query) && !EXPORT_QUERY.test(query)) return undefined
    const path = resolve(request.slice(0, -query.length))
    return this.isShader(path + query) ? path + query : undefined
  }
}
