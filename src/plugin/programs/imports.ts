// Finds the shaders and the project's own scripts that a script imports.
import { realpathSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { findPackage } from '../hosts/packages.ts'
import { isFile, splitId } from '../ids.ts'
import { inPackages, type Project } from '../text/files.ts'

const ENDINGS = ['', '.ts', '.tsx', '.js', '.jsx', '.mjs', '/index.ts', '/index.js']

function isPackage(request: string, folder: string): boolean {
  const name = /^(?:@[^/]+\/)?\w[^/]*/.exec(request)?.[0]
  return !!name && !!findPackage(name, folder)
}

async function placesOf(
  request: string,
  importer: string,
  isShader: boolean,
  project: Project,
): Promise<string[]> {
  const folder = dirname(importer)
  if (request.startsWith('.')) return [resolve(folder, request)]
  for (const [prefix, target] of Object.entries(project.settings.alias)) {
    if (`${request}/`.startsWith(prefix.replace(/\/?$/, '/')))
      return [join(resolve(project.root, target), request.slice(prefix.length))]
  }
  if (!isShader && isPackage(request, folder)) return []
  const resolved = await project.resolve?.(request, importer).catch(() => undefined)
  return [...(resolved ? [splitId(resolved).path] : []), ...(isShader ? inPackages(request, folder) : [])]
}

/** The real path. A package's scripts are not looked for. */
export async function findImport(
  request: string,
  importer: string,
  isShader: boolean,
  project: Project,
): Promise<string | undefined> {
  // TypeScript is imported by the name that it will have.
  const spellings = (place: string): string[] => [
    ...ENDINGS.map((ending) => place + ending),
    place.replace(/js(x?)$/, 'ts$1'),
  ]
  const found = (await placesOf(request, importer, isShader, project)).flatMap(spellings).find(isFile)
  return found && realpathSync(found)
}
