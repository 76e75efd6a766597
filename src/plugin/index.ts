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
import type { UserConfig } from 'vite'
import { Arrivals } from './bundlers/arrivals.ts'
import { setUpEsbuild } from './bundlers/esbuild.ts'
import { runInRollup, type RollupContext } from './bundlers/rollup.ts'
import { packagesWithShaders } from './bundlers/vite-dependencies.ts'
import { DevWatcher } from './bundlers/vite-watch.ts'
import { moduleTypeRule, runInLoader, type LoaderContext } from './bundlers/webpack.ts'
import { knownHosts } from './hosts/index.ts'
import { IMPORTS_PACKAGE, SCRIPT_ID, transformScript } from './inline.ts'
import { SHADER_ID, shaderFilter, toSettings, type Options, type Settings } from './options.ts'
import { transformShader, type Transform } from './transform.ts'

const NAME = 'softshade'

/** Picks the transform for a module's id. */
function transformPicker(settings: Settings): (id: string) => Transform | undefined {
  const isShader = shaderFilter(settings)
  return (id) => (isShader(id) ? transformShader : SCRIPT_ID.test(id) ? transformScript : undefined)
}

/** Workers and pre-bundled dependencies are builds of their own, and a server leaves dependencies to Node. */
function viteConfig(config: UserConfig, options: Options, hasRolldown: boolean): UserConfig {
  const root = resolve(config.root ?? '')
  const inRoot = <T>(create: (factory: Factory) => () => T): T => create(factoryIn(root, options))()
  const servesNode = config.ssr || config.build?.ssr || config.server?.middlewareMode || process.env.VITEST
  const noExternal = servesNode && config.ssr?.noExternal !== true ? packagesWithShaders(root) : []
  return {
    worker: { plugins: () => [createVitePlugin(factory)(options)] },
    optimizeDeps: hasRolldown
      ? { rolldownOptions: { plugins: [inRoot(createRolldownPlugin)] } }
      : { esbuildOptions: { plugins: [inRoot(createEsbuildPlugin)] } },
    ...(noExternal.length > 0 && { ssr: { noExternal } }),
  }
}

type Factory = UnpluginFactory<Options | undefined, true>

function factoryIn(root: string, options: Options): Factory {
  return (_, { framework }) => pluginsFor(framework, options, root)
}

function pluginsFor(framework: string, options: Options, root: string): UnpluginOptions[] {
  const settings = toSettings(options)
  knownHosts(settings)
  if (framework === 'esbuild') {
    return [
      { name: NAME, esbuild: { setup: (build) => setUpEsbuild(build, transformPicker(settings), settings) } },
    ]
  }

  const isShader = shaderFilter(settings)
  const arrivals = new Arrivals()
  const closeWatcher = (): void => arrivals.close()
  let watcher: DevWatcher | undefined

  const handlerFor = (transform: Transform) =>
    async function (this: UnpluginBuildContext, code: string, id: string) {
      const native = this.getNativeBuildContext?.()
      if (native && 'loaderContext' in native) {
        const result = await runInLoader(native.loaderContext as LoaderContext, transform, code, settings)
        return result && (result.map ? { code: result.code, map: result.map.toString() } : result.code)
      }
      const context = this as unknown as RollupContext
      const result = await runInRollup(context, transform, [code, id], { settings, root }, (built) =>
        watcher ? watcher.record(id, built) : arrivals.expect(id, [...built.dependencies.missing]),
      )
      return result && { code: result.code, map: result.map?.toString() ?? { mappings: '' as const } }
    }

  const shaders: UnpluginOptions = {
    name: NAME,
    enforce: 'pre',
    transformInclude: isShader,
    // Where it is known, the pattern saves a native bundler from calling into JavaScript for every module.
    transform: {
      filter: options.include ? undefined : { id: SHADER_ID },
      handler: handlerFor(transformShader),
    },
    webpack: (compiler) => void compiler.options.module.rules.push(moduleTypeRule(isShader)),
    rspack: (compiler) => void compiler.options.module.rules.push(moduleTypeRule(isShader)),
    rollup: { closeWatcher },
    rolldown: { closeWatcher, options: ({ cwd }) => void (root = resolve(cwd ?? root)) },
    vite: {
      closeWatcher,
      config(config) {
        return viteConfig(config, options, !!this?.meta?.rolldownVersion)
      },
      configResolved: (config) => void (root = config.root),
      configureServer: (server) => void (watcher = new DevWatcher(server)),
      hotUpdate(update) {
        return watcher?.update(this.environment, update)
      },
    },
  }
  const scripts: UnpluginOptions = {
    name: `${NAME}:inline`,
    enforce: 'pre',
    transform: { filter: { id: SCRIPT_ID, code: IMPORTS_PACKAGE }, handler: handlerFor(transformScript) },
  }
  return [shaders, scripts]
}

export const factory: Factory = (options = {}, { framework }) => pluginsFor(framework, options, process.cwd())
