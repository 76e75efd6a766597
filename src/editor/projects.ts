// Which project a file belongs to, and that project's options.
import { statSync } from 'node:fs'
import { dirname, join, resolve, sep } from 'node:path'
import { findConfig, loadOptions } from '../plugin/config.ts'
import { knownHosts } from '../plugin/hosts/index.ts'
import { toSettings } from '../plugin/options.ts'
import { isFile, type Project } from '../plugin/text/files.ts'

const isWithin = (path: string, folder: string): boolean => path.startsWith(join(folder, sep))

export class Projects {
  /** The editor's open folders. A config is a program, so none from outside them is run. */
  folders: string[] = []
  private readonly config: string | undefined

  constructor(config?: string) {
    this.config = config && resolve(config)
  }

  /** The nearest folder with a config, or else with a package.json. A package's files belong to the app. */
  private rootOf(path: string): string {
    if (this.config) return dirname(this.config)
    const candidates = []
    for (let at = path; this.folders.some((folder) => at !== folder && isWithin(at, folder));) {
      at = dirname(at)
      if (!at.split(sep).includes('node_modules')) candidates.push(at)
    }
    return (
      candidates.find((folder) => findConfig(folder)) ??
      candidates.find((folder) => isFile(join(folder, 'package.json'))) ??
      candidates.at(-1) ??
      this.folders[0]
    )
  }

  /** Options are relative to the working directory, so this moves there. Throws if they are faulty. */
  async enter(path: string): Promise<Project> {
    const root = this.rootOf(path)
    process.chdir(root)
    const config = this.config ?? findConfig(root)
    try {
      const revision = config && statSync(config, { throwIfNoEntry: false })?.mtimeMs
      const settings = toSettings(await loadOptions(config, revision || undefined))
      knownHosts(settings)
      return { settings, root }
    } catch (cause) {
      throw new Error(`cannot use ${config}: ${(cause as Error).message}`, { cause })
    }
  }
}
