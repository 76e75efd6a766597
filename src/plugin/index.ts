// The unplugin: one transform for shader files and one for scripts, with what each bundler needs around them.
import { resolve } from 'node:path'
import {
  createEsbuildPlugin,
  createRolldownPlugin,
  createVitePlugin,
  type UnpluginBuildContext,
  type UnpluginFactory,
  type UnpluginOptions,
} from 'unplugin'
import type { ResolvedConfig, UserConfig } from 'vite'
import { Arrivals } from './bundlers/arrivals.ts'
import { setUpEsbuild } from './bundlers/esbuild.ts'
import { loadAwkward, resolveProbed, runInRollup, type RollupContext } from './bundlers/rollup.ts'
import { exportsPlugin } from './bundlers/rollup-exports.ts'
import type { Site } from './bundlers/site.ts'
import { guardsOf } from './bundlers/vite-access.ts'
import { packagesWithShaders } from './bundlers/vite-dependencies.ts'
import { emitHotModule, hotModules } from './bundlers/vite-hot.ts'
import { DevWatcher } from './bundlers/vite-watch.ts'
import { wasmFilesInRollup, wasmInVite } from './bundlers/wasm-files.ts'
import { setUpWebpack, type Compiler } from './bundlers/webpack.ts'
import { knownHosts } from './hosts/index.ts'
import { isExportId, splitId } from './ids.ts'
import { IMPORTS_PACKAGE, isScript, SCRIPT_ID } from './inline.ts'
import { SHADER_ID, shaderFilter, toSettings, type Options, type Settings } from './options.ts'
import { MAY_HAVE_SHADERS, transformAndCheckScript } from './programs/index.ts'
import { shaderTransform, transformShader, type Transform, type Transformed } from './transform.ts'

const NAME = 'softshade'

/** Picks the transform for a module's id. */
function transformPicker(settings: Settings): (id: string) => Transform | undefined {
  const isShader = shaderFilter(settings)
  return (id) =>
    isShader(id) || isExportId(id) ? transformShader : isScript(id) ? transformAndCheckScript : undefined
}

/** Workers and pre-bundled dependencies are builds of their own, and a server leaves dependencies to Node. */
function viteConfig(config: UserConfig, options: Options, site: Site, hasRolldown: boolean): UserConfig {
  const nested: Factory = (_, { framework }) => pluginsFor(framework, { ...options, wasm: 'inline' }, site)
  const servesNode = config.ssr || config.build?.ssr || config.server?.middlewareMode || process.env.VITEST
  const noExternal =
    servesNode && config.ssr?.noExternal !== true ? packagesWithShaders(resolve(config.root ?? '')) : []
  return {
    worker: { plugins: () => [createVitePlugin(factory)(options)] },
    optimizeDeps: hasRolldown
      ? { rolldownOptions: { plugins: [createRolldownPlugin(nested)()] } }
      : { esbuildOptions: { plugins: [createEsbuildPlugin(nested)()] } },
    ...(noExternal.length > 0 && { ssr: { noExternal } }),
  }
}

/** For Rollup, and for Rolldown and Vite, which take its plugins. */
function rollupPlugins(options: Options, settings: Settings, site: Site): UnpluginOptions[] {
  const isShader = shaderFilter(settings)
  const arrivals = new Arrivals()
  const closeWatcher = (): void => arrivals.close()
  let watcher: DevWatcher | undefined
  let isHot = false
  let resolved: ResolvedConfig | undefined

  function observe(id: string, built: Transformed): string | void {
    if (watcher) return watcher.record(id, built)
    const waits = built.diagnostics.some(({ code }) => code === 'include-not-found')
    return arrivals.expect(id, waits ? [...built.dependencies.missing] : [])
  }

  /** `inPage` takes the place of `transform` for a page of the dev server that gets hot updates. */
  const handlerFor = (transform: Transform, inPage = transform) =>
    async function (this: UnpluginBuildContext, code: string, id: string, vite?: { ssr?: boolean }) {
      const chosen = isHot && !vite?.ssr ? inPage : transform
      const { environment } = this as { environment?: { config: ResolvedConfig } }
      const wasm = resolved ? wasmInVite(settings, resolved, environment?.config) : settings.wasm
      const result = await runInRollup(this as unknown as RollupContext, chosen, [code, id], {
        settings: { ...settings, wasm },
        root: site.root ?? process.cwd(),
        guard: site.guards?.(splitId(id).path, !vite?.ssr),
        isServer: !!watcher,
        observe: (built) => observe(id, built),
      })
      return result && { code: result.code, map: result.map?.toString() ?? { mappings: '' as const } }
    }

  // Where it is known, the pattern saves a native bundler from calling into JavaScript for every module.
  const filter = options.include ? undefined : { id: SHADER_ID }
  const shaders: UnpluginOptions = {
    name: NAME,
    enforce: 'pre',
    loadInclude: isShader,
    // The dev server reads any encoding itself, and checks `server.fs` only for files that no plugin loads.
    load: { filter, handler: (id) => (watcher ? undefined : loadAwkward(id)) },
    transformInclude: isShader,
    transform: { filter, handler: handlerFor(transformShader, shaderTransform(emitHotModule)) },
    rollup: { closeWatcher, resolveId: resolveProbed },
    rolldown: { closeWatcher, options: ({ cwd }) => void (site.root ??= resolve(cwd ?? '')) },
    vite: {
      closeWatcher,
      config(config) {
        return viteConfig(config, options, site, !!this?.meta?.rolldownVersion)
      },
      configResolved(config) {
        resolved = config
        site.root = config.root
        site.guards = config.command === 'serve' ? guardsOf(config) : undefined
        isHot = settings.hot && config.command === 'serve' && config.server.hmr !== false
      },
      configureServer: (server) => void (watcher = new DevWatcher(server)),
      hotUpdate(change) {
        return watcher?.update(this.environment, change)
      },
      // Called only by Vite 5, which has no `hotUpdate`.
      handleHotUpdate: (change) => watcher?.updateServer(change),
    },
  }
  // Goes before Astro's compiler, which is a `pre` plugin too, and moves the lines that errors point at.
  const first = { order: 'pre' }
  const scripts: UnpluginOptions = {
    name: `${NAME}:inline`,
    enforce: 'pre',
    transformInclude: isScript,
    transform: {
      ...first,
      filter: { id: SCRIPT_ID, code: [IMPORTS_PACKAGE, MAY_HAVE_SHADERS] },
      handler: handlerFor(transformAndCheckScript),
    },
  }
  const files = settings.wasm === 'file' ? [wasmFilesInRollup(`${NAME}:wasm`)] : []
  return [
    shaders,
    scripts,
    exportsPlugin(`${NAME}:shadertoy`, handlerFor),
    ...files,
    ...(settings.hot ? [{ name: `${NAME}:hot`, vite: hotModules }] : []),
  ]
}

function pluginsFor(framework: string, options: Options, site: Site): UnpluginOptions[] {
  const settings = toSettings(options)
  knownHosts(settings)
  if (framework === 'esbuild') {
    const transformFor = transformPicker(settings)
    return [{ name: NAME, esbuild: { setup: (build) => setUpEsbuild(build, transformFor, settings, site) } }]
  }
  if (framework === 'webpack' || framework === 'rspack') {
    const setUp = (compiler: Compiler): void => setUpWebpack(compiler, options)
    return [{ name: NAME, webpack: setUp, rspack: setUp }]
  }
  return rollupPlugins(options, settings, site)
}

type Factory = UnpluginFactory<Options | undefined, true>

export const factory: Factory = (options = {}, { framework }) => pluginsFor(framework, options, {})
