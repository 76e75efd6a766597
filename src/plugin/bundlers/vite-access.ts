// The dev server sends a shader's includes to whoever asks for the shader, so they are held to its `server.fs` rules.
import { existsSync, realpathSync } from 'node:fs'
import { dirname, isAbsolute, join, relative, sep } from 'node:path'
import picomatch from 'picomatch'
import type { ResolvedConfig } from 'vite'
import { slashed } from '../options.ts'
import type { Guard } from '../text/files.ts'

function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

/** The package that the file is in, unless the app is in it too. */
function foreignPackageOf(path: string, root: string): string[] {
  const folder = dirname(path)
  if (folder === path || isWithin(root, folder)) return []
  return existsSync(join(folder, 'package.json')) ? [folder] : foreignPackageOf(folder, root)
}

/** Gives the guard for one module's includes. */
export type GuardFactory = (modulePath: string, forBrowser: boolean) => Guard

export function guardsOf({ root, server: { fs } }: ResolvedConfig): GuardFactory | undefined {
  if (!fs.strict) return undefined
  const patterns = fs.deny.map((pattern) => (pattern.includes('/') ? pattern : `**/${pattern}`))
  const isDenied = picomatch(patterns, { dot: true, nocase: true })
  const allowed = fs.allow.filter(existsSync).map((path) => realpathSync(path))

  return (modulePath, forBrowser) => {
    // Vite serves a linked package that the app imports, wherever it lies. So such a package may include its own files.
    const isListed = allowed.some((folder) => isWithin(modulePath, folder))
    const folders = [...allowed, ...(isListed ? [] : foreignPackageOf(modulePath, root))]
    return ({ path, realPath, packageFolder }) => {
      if ([path, realPath].some((one) => isDenied(slashed(one)))) return "Vite's `server.fs.deny` matches it"
      if (packageFolder) folders.push(packageFolder)
      if (!forBrowser || folders.some((folder) => isWithin(realPath, folder))) return undefined
      return "it is outside Vite's `server.fs.allow`; add its folder there"
    }
  }
}
