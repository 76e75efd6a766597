// Turns files into modules for plain Node. It runs on a thread of its own.
import { readFile } from 'node:fs/promises'
import { pathToFileURL } from 'node:url'
import { loadOptions } from '../config.ts'
import { ASSET_QUERY } from '../ids.ts'
import { transformScript } from '../inline.ts'
import { toSettings, type Settings } from '../options.ts'
import { literal } from '../output/module.ts'
import { errorsOf, toError, transformShader, warningsOf, type Transform } from '../transform.ts'

export interface Compiled {
  code: string
  warnings: string[]
}

export class NodeCompiler {
  private readonly settings: Settings
  private readonly root: string

  static async start(root: string, configPath: string | undefined): Promise<NodeCompiler> {
    const settings = toSettings(configPath ? await loadOptions(configPath) : {})
    // Node has no import that gives a `WebAssembly.Module`.
    return new NodeCompiler({ ...settings, wasm: 'inline' }, root)
  }

  private constructor(settings: Settings, root: string) {
    this.settings = settings
    this.root = root
  }

  /** The options that say which files are shaders. */
  patterns(): Pick<Settings, 'include' | 'exclude'> {
    return { include: this.settings.include, exclude: this.settings.exclude }
  }

  async shader(path: string, query: string): Promise<Compiled> {
    const text = await readFile(path, 'utf8')
    const asset = ASSET_QUERY.exec(query)?.[1]
    if (!asset) return this.run(transformShader, text, path, query)
    return {
      code: `export default ${literal(asset === 'raw' ? text : pathToFileURL(path).href)}`,
      warnings: [],
    }
  }

  script(path: string, text: string): Promise<Compiled> {
    return this.run(transformScript, text, path)
  }

  private async run(transform: Transform, text: string, path: string, query = ''): Promise<Compiled> {
    const result = await transform(text, path, { settings: this.settings, root: this.root, query })
    if (!result) return { code: text, warnings: [] }
    if (errorsOf(result).length) throw toError(errorsOf(result))
    const code = result.map ? `${result.code}\n//# sourceMappingURL=${result.map.toUrl()}` : result.code
    return { code, warnings: warningsOf(result) }
  }
}
