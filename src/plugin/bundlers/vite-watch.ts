// Vite's dev server only follows what a successful transform watches, and only files that exist.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import type { ModuleNode, ViteDevServer } from 'vite'
import { slashed } from '../options.ts'
import { errorsOf, type Transformed } from '../transform.ts'

interface Module {
  id: string | null
  isSelfAccepting?: boolean
}

/** One of Vite's environments, or the whole server in Vite 5, which has none. */
interface Environment<Node extends Module> {
  moduleGraph: { getModuleById(id: string): Node | undefined; invalidateModule(module: Node): void }
  hot: { send(payload: { type: 'full-reload' }): void }
}

export class DevWatcher {
  private readonly server: ViteDevServer
  /** By module id: the files that it depends on, and whether it failed when it was last built. */
  private readonly modules = new Map<string, { files: Set<string>; failed: boolean }>()

  constructor(server: ViteDevServer) {
    this.server = server
    if (server.environments) return
    // Vite 5 tells plugins of changed files only.
    for (const event of ['add', 'unlink']) {
      server.watcher.on(event, (file: string) => {
        for (const module of this.updateServer({ file: slashed(file), modules: [] }) ?? [])
          void server.reloadModule(module)
      })
    }
  }

  record(id: string, result: Transformed): void {
    const { read, missing } = result.dependencies
    const files = [...read, ...missing].map(slashed)
    this.modules.set(id, { files: new Set(files), failed: errorsOf(result).length > 0 })
    const outside = (path: string): boolean => !path.startsWith(`${this.server.config.root}/`)
    this.server.watcher.add(files.filter((path) => outside(path) && existsSync(dirname(path))))
  }

  /** `update`, for Vite 5. */
  updateServer(change: { file: string; modules: ModuleNode[] }): ModuleNode[] | undefined {
    return this.update({ moduleGraph: this.server.moduleGraph, hot: this.server.ws }, change)
  }

  /** The modules to update for a file that has changed, appeared or gone. */
  update<Node extends Module>(
    environment: Environment<Node>,
    { file, modules }: { file: string; modules: Node[] },
  ): Node[] | undefined {
    const affected = new Set(modules)
    for (const [id, { files }] of this.modules) {
      const module = files.has(file) && environment.moduleGraph.getModuleById(id)
      if (!module) continue
      environment.moduleGraph.invalidateModule(module)
      affected.add(module)
    }
    // A module that has never run has left the page's whole graph unevaluated, which no hot update can mend.
    const neverRan = (module: Node): boolean =>
      module.isSelfAccepting === undefined && !!this.modules.get(module.id!)?.failed
    if ([...affected].some(neverRan)) {
      environment.hot.send({ type: 'full-reload' })
      return []
    }
    return affected.size > modules.length ? [...affected] : undefined
  }
}
