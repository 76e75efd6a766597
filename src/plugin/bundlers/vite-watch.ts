// Vite's dev server only follows what a successful transform watches, and only files that exist.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import type { DevEnvironment, EnvironmentModuleNode, HotUpdateOptions, ViteDevServer } from 'vite'
import { slashed } from '../options.ts'
import { errorsOf, type Transformed } from '../transform.ts'

export class DevWatcher {
  private readonly server: ViteDevServer
  /** By module id: the files that it depends on, and whether it failed when it was last built. */
  private readonly modules = new Map<string, { files: Set<string>; failed: boolean }>()

  constructor(server: ViteDevServer) {
    this.server = server
  }

  record(id: string, result: Transformed): void {
    const { read, missing } = result.dependencies
    this.modules.set(id, {
      files: new Set([...read, ...missing].map(slashed)),
      failed: errorsOf(result).length > 0,
    })
    const outside = (path: string): boolean => !slashed(path).startsWith(`${this.server.config.root}/`)
    this.server.watcher.add([...missing].filter((path) => outside(path) && existsSync(dirname(path))))
  }

  /** The modules to update for a file that has changed, appeared or gone. */
  update(
    environment: DevEnvironment,
    { file, modules }: HotUpdateOptions,
  ): EnvironmentModuleNode[] | undefined {
    const affected = new Set(modules)
    for (const [id, { files }] of this.modules) {
      const module = files.has(file) && environment.moduleGraph.getModuleById(id)
      if (!module) continue
      environment.moduleGraph.invalidateModule(module)
      affected.add(module)
    }
    // A module that has never run has left the page's whole graph unevaluated, which no hot update can mend.
    const neverRan = (module: EnvironmentModuleNode): boolean =>
      module.isSelfAccepting === undefined && !!this.modules.get(module.id!)?.failed
    if ([...affected].some(neverRan)) {
      environment.hot.send({ type: 'full-reload' })
      return []
    }
    return affected.size > modules.length ? [...affected] : undefined
  }
}
