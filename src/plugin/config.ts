// Options for the tools that have no bundler's configuration to take them from.
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { isFile } from './ids.ts'
import type { Options } from './options.ts'

const NAMES = ['softshade.config.js', 'softshade.config.mjs']

/** The configuration file of a folder, if it has one. */
export function findConfig(folder = '.'): string | undefined {
  return NAMES.map((name) => resolve(folder, name)).find(isFile)
}

/** The default export of the given file, or of the one in the working directory. A new `revision` reads it again. */
export async function loadOptions(path = findConfig(), revision?: number): Promise<Options> {
  if (path === undefined) return {}
  if (!isFile(path)) throw new Error(`there is no file ${path}`)
  const { default: options } = await import(
    pathToFileURL(resolve(path)).href + (revision ? `?${revision}` : '')
  )
  if (typeof options !== 'object')
    throw new TypeError(`${path} must export the plugin's options as its default`)
  return options
}
