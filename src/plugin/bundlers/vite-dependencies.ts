// Node cannot import a shader, so on the server Vite has to bundle the packages that do.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { EXTENSIONS } from '../options.ts'
import { inPackages, isFile } from '../text/files.ts'

const IMPORTS_SHADER = new RegExp(`\\bfrom\\s*["'][^"'\\n]+\\.(?:${EXTENSIONS.join('|')})["']`)

function manifestIn(folder: string): { type?: string; dependencies?: object; devDependencies?: object } {
  const path = join(folder, 'package.json')
  return isFile(path) ? JSON.parse(readFileSync(path, 'utf8')) : {}
}

function importsShaders(cwd: string): boolean {
  const find = (extensions: string[]): string[] =>
    globSync(`**/*.{${extensions}}`, { cwd, absolute: true, ignore: '**/node_modules' })
  return (
    manifestIn(cwd).type === 'module' &&
    find(EXTENSIONS).length > 0 &&
    find(['js', 'mjs']).some((path) => IMPORTS_SHADER.test(readFileSync(path, 'utf8')))
  )
}

/** The project's direct dependencies whose published code imports shader files. */
export function packagesWithShaders(root: string): string[] {
  const { dependencies, devDependencies } = manifestIn(root)
  return Object.keys({ ...dependencies, ...devDependencies }).filter((name) => {
    const folder = inPackages(name, root).find((one) => isFile(join(one, 'package.json')))
    return folder && importsShaders(folder)
  })
}
