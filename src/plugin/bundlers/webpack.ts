// What webpack, Rspack and Turbopack have in common: the loader's context.
import { dirname } from 'node:path'
import { ASSET_QUERY, type Settings } from '../options.ts'
import { errorsOf, toError, warningsOf, type Transform, type Transformed } from '../transform.ts'

/** The part of webpack's `LoaderContext` that all three provide. */
export interface LoaderContext {
  resourcePath: string
  rootContext: string
  loaders?: { path: string }[]
  _module?: { type?: string }
  getResolve(options: object): (folder: string, request: string) => Promise<string | false | undefined>
  addDependency(path: string): void
  addMissingDependency(path: string): void
  emitWarning(warning: Error): void
}

const TEXT_LOADER = /\b(?:raw-loader|glslify-loader|webpack-glsl-loader|ts-shader-loader)\b/

export async function runInLoader(
  loader: LoaderContext,
  transform: Transform,
  code: string,
  settings: Settings,
): Promise<Transformed | undefined> {
  // `new URL('./x.frag', import.meta.url)` asks for the file itself.
  if (loader._module?.type?.startsWith('asset')) return undefined
  const leftover = loader.loaders?.map(({ path }) => TEXT_LOADER.exec(path)?.[0]).find(Boolean)
  if (leftover) throw new Error(`softshade: remove the rule that also gives this file to ${leftover}`)

  const result = await transform(code, loader.resourcePath, {
    settings,
    root: loader.rootContext,
    resolve: async (request, importer) =>
      (await loader.getResolve({})(dirname(importer), request)) || undefined,
  })
  if (!result) return undefined
  if (settings.watch) {
    for (const path of result.dependencies.read) loader.addDependency(path)
    for (const path of result.dependencies.missing) loader.addMissingDependency(path)
  }
  for (const warning of warningsOf(result))
    loader.emitWarning(Object.assign(new Error(warning), { stack: '' }))
  if (errorsOf(result).length) throw Object.assign(toError(errorsOf(result)), { stack: '' })
  return result
}

/** Goes last, to overrule a leftover `asset/source` rule, which would make the import the text of our JavaScript. */
export function moduleTypeRule(isShader: (id: string) => boolean): object {
  return {
    test: isShader,
    resourceQuery: { not: [ASSET_QUERY] },
    dependency: { not: ['url'] },
    type: 'javascript/auto',
  }
}
