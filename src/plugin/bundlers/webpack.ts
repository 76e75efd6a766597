// Sets webpack or Rspack up to run our loader. unplugin's own loader takes functions as its options, which thread-loader
// cannot send to its workers.
import { createHash } from 'node:crypto'
import { createRequire } from 'node:module'
import { serialize } from 'node:v8'
import type { Compiler as WebpackCompiler } from 'webpack'
import { ASSET_QUERY, EXPORT_QUERY, isExportPath } from '../ids.ts'
import { isScriptPath } from '../inline.ts'
import { shaderPathFilter, toSettings, type Options } from '../options.ts'
import { packOptions } from './loader-options.ts'
import { wasmFilesInWebpack } from './wasm-files.ts'

/** The part of a `Compiler` that both have. */
export interface Compiler {
  options: { module: { rules: unknown[] }; cache?: unknown; experiments?: object }
}

const require = createRequire(import.meta.url)

/** A persistent cache does not look at a plugin's options, but it is dropped when its own version changes. */
function versionCache({ options: config }: Compiler, options: Options): void {
  const { version } = require('unplugin-softshade/package.json')
  const inputs = serialize([version, { ...options, onComplete: String(options.onComplete) }])
  const digest = createHash('sha256').update(inputs).digest('hex').slice(0, 16)
  // Rspack 1 has it among the experiments.
  for (const { cache } of [config, config.experiments ?? {}] as {
    cache?: { type?: string; version?: string }
  }[]) {
    if (cache?.type === 'filesystem' || cache?.type === 'persistent')
      cache.version = `${cache.version ?? ''}-softshade-${digest}`
  }
}

export function setUpWebpack(compiler: Compiler, options: Options): void {
  const isShader = shaderPathFilter(toSettings(options))
  const loader = require.resolve('unplugin-softshade/loader')
  // `new URL('./x.frag', import.meta.url)` asks for the file itself, as `?raw` and `?url` do.
  const asModule = { resourceQuery: { not: [ASSET_QUERY] }, dependency: { not: ['url'] } }
  const ruleFor = (kind: 'shader' | 'script', test: (path: string) => boolean): object => ({
    ...asModule,
    test,
    enforce: 'pre',
    use: [{ loader, options: packOptions(kind, options) }],
  })
  const { rules } = compiler.options.module
  // Loaders run from the last rule to the first, so ours gets what the user's own `pre` loaders make.
  rules.unshift(
    ruleFor('shader', isShader),
    { ...ruleFor('shader', isExportPath), resourceQuery: EXPORT_QUERY },
    ruleFor('script', (path) => isScriptPath(path) && !isShader(path)),
  )
  // Goes last, to overrule a leftover `asset/source` rule, which would make the import the text of our JavaScript.
  rules.push({ ...asModule, test: isShader, type: 'javascript/auto' })
  rules.push({ test: isExportPath, resourceQuery: EXPORT_QUERY, type: 'javascript/auto' })
  versionCache(compiler, options)
  if (options.wasm === 'file') wasmFilesInWebpack(compiler as WebpackCompiler)
}
