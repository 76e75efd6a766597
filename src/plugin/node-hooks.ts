// Node's module hooks, which run on a thread of their own.
import { readFile } from 'node:fs/promises'
import type { InitializeHook, LoadHook } from 'node:module'
import { fileURLToPath } from 'node:url'
import { loadOptions } from './config.ts'
import { transformScript } from './inline.ts'
import { shaderFilter, toSettings } from './options.ts'
import type { Project } from './text/files.ts'
import { errorsOf, toError, transformShader, warningsOf, type Transform } from './transform.ts'

let project: Project | undefined
let isShader: (id: string) => boolean

export const initialize: InitializeHook = async () => {
  const settings = toSettings(await loadOptions())
  isShader = shaderFilter(settings)
  project = { settings, root: process.cwd() }
}

async function run(transform: Transform, text: string, path: string): Promise<string | undefined> {
  const result = await transform(text, path, project!)
  if (!result) return undefined
  if (errorsOf(result).length) throw toError(errorsOf(result))
  for (const warning of warningsOf(result)) console.warn(warning)
  return result.map ? `${result.code}\n//# sourceMappingURL=${result.map.toUrl()}` : result.code
}

export const load: LoadHook = async (url, context, nextLoad) => {
  if (!project || !url.startsWith('file:')) return nextLoad(url, context)
  const path = fileURLToPath(url)
  if (isShader(path)) {
    return {
      format: 'module',
      source: await run(transformShader, await readFile(path, 'utf8'), path),
      shortCircuit: true,
    }
  }
  const loaded = await nextLoad(url, context)
  if (!loaded.format?.startsWith('module')) return loaded
  const text = typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source)
  return { ...loaded, source: (await run(transformScript, text, path)) ?? loaded.source }
}
