// The loader for webpack, Rspack and Turbopack. It takes shader files, and scripts with inline shaders.
import { dirname } from 'node:path'
import { lacksOnComplete, unpackOptions, type PackedOptions } from './plugin/bundlers/loader-options.ts'
import { knownHosts } from './plugin/hosts/index.ts'
import { ASSET_QUERY, isFile } from './plugin/ids.ts'
import { isScriptPath, transformScript } from './plugin/inline.ts'
import { toSettings, type Options } from './plugin/options.ts'
import { literal } from './plugin/output/module.ts'
import { transformAndCheckScript } from './plugin/programs/index.ts'
import { inPackages } from './plugin/text/files.ts'
import { errorsOf, toError, transformShader, warningsOf, type Transformed } from './plugin/transform.ts'

/** The part of webpack's `LoaderContext` that all three provide. */
interface Context {
  resourcePath: string
  resourceQuery?: string
  rootContext: string
  loaders?: { path: string }[]
  _module?: { type?: string }
  _compiler?: { watchMode?: boolean }
  /** A rule's own options, or the plugin's. */
  getOptions(): Options | PackedOptions
  getResolve(options: object): (folder: string, request: string) => Promise<string | false | undefined>
  async(): (error: Error | null, code?: string, map?: object) => void
  cacheable?(flag: boolean): void
  addDependency(path: string): void
  addMissingDependency(path: string): void
  emitWarning(warning: Error): void
  emitError(error: Error): void
}

const TEXT_LOADER = /\b(?:raw-loader|glslify-loader|webpack-glsl-loader|ts-shader-loader)\b/

/** The manifests of the installed libraries that are hosts. A shader is checked with their text, which an upgrade changes. */
function hostManifests({ resourcePath, rootContext }: Context, options: Options): string[] {
  return knownHosts(toSettings(options)).flatMap(({ package: name }) => {
    const folders = name ? [dirname(resourcePath), rootContext] : []
    return folders.flatMap((folder) => inPackages(`${name}/package.json`, folder)).find(isFile) ?? []
  })
}

/** The bundler's cache must know all that a result rests on, or else not keep it. */
function declareInputs(loader: Context, { dependencies }: Transformed, options: Options): void {
  const { read, missing } = dependencies
  for (const path of hostManifests(loader, options)) loader.addDependency(path)
  // A dependency cannot be declared without being watched.
  const hidesIncludes =
    options.watch === false && !!loader._compiler?.watchMode && read.size + missing.size > 0
  // What `onComplete` reads is unknown.
  if (hidesIncludes || options.onComplete) loader.cacheable?.(false)
  if (hidesIncludes) return
  for (const path of read) loader.addDependency(path)
  for (const path of missing) loader.addMissingDependency(path)
}

async function load(loader: Context, code: string): Promise<Pick<Transformed, 'code' | 'map'> | undefined> {
  if (loader._module?.type?.startsWith('asset')) return undefined
  const given = loader.getOptions()
  const options = 'packed' in given ? unpackOptions(given) : given
  if (options.wasm === 'file' && !('packed' in given))
    throw new Error(
      "softshade: the loader alone cannot emit `wasm: 'file'`; use the plugin, or `softshade build`",
    )
  const isScript = 'packed' in given ? given.kind === 'script' : isScriptPath(loader.resourcePath)
  if (!isScript) {
    const leftover = loader.loaders?.map(({ path }) => TEXT_LOADER.exec(path)?.[0]).find(Boolean)
    if (leftover) throw new Error(`softshade: remove the rule that also gives this file to ${leftover}`)
    // A rule that names the loader itself goes by the path alone.
    if (ASSET_QUERY.exec(loader.resourceQuery ?? '')?.[1] === 'raw')
      return { code: `export default ${literal(code)}\n` }
  }

  // A script's programs cannot be checked without `onComplete`, and that is no reason to fail it.
  const forScript = 'packed' in given && lacksOnComplete(given) ? transformScript : transformAndCheckScript
  const result = await (isScript ? forScript : transformShader)(code, loader.resourcePath, {
    settings: toSettings(options),
    root: loader.rootContext,
    query: loader.resourceQuery,
    resolve: async (request, importer) =>
      (await loader.getResolve({})(dirname(importer), request)) || undefined,
  })
  if (!result) return undefined
  declareInputs(loader, result, options)
  for (const warning of warningsOf(result))
    loader.emitWarning(Object.assign(new Error(warning), { stack: '' }))
  if (errorsOf(result).length) throw Object.assign(toError(errorsOf(result)), { stack: '' })
  return result.isUnchanged ? undefined : result
}

export default function loader(this: Context, code: string, map?: object): void {
  const done = this.async()
  load(this, code).then(
    (result) => (result ? done(null, result.code, result.map) : done(null, code, map)),
    (error: Error) => {
      if (!('packed' in this.getOptions())) return done(error)
      // Rspack loses the message of what a loader throws in thread-loader's workers.
      this.emitError(error)
      // Rspack 1 would cache the module without its error, and pass the next build.
      this.cacheable?.(false)
      done(null, `throw new Error(${literal(error.message)})`)
    },
  )
}
