import { join } from 'node:path'
import { inPackages, isFile } from '../text/files.ts'

/** Only finds are kept, as a package may be installed while a dev server runs. */
const found = new Map<string, string>()

/** The folder of the package that a file in `folder` would import. */
export function findPackage(name: string, folder: string): string | undefined {
  const key = `${name} ${folder}`
  const place = found.get(key) ?? inPackages(name, folder).find((path) => isFile(join(path, 'package.json')))
  if (place) found.set(key, place)
  return place
}
