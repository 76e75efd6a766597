// A module's id is its file's path, and perhaps a query.
import { statSync } from 'node:fs'

/** Asks for the file's text or address, in place of what it compiles to. */
export const ASSET_QUERY = /[?&](raw|url)(?:[&=]|$)/

/** Asks for a JSON file to be compiled as a Shadertoy export. */
export const EXPORT_QUERY = /[?&]shadertoy(?:[&=]|$)/

/** For a file that is known to be a shader. */
export const isExportPath = (path: string): boolean => /\.json$/i.test(path)

export function isExportId(id: string): boolean {
  return EXPORT_QUERY.test(id) && isExportPath(splitId(id).path)
}

export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false
  } catch {
    // A file in the place of a folder, or a name that no file can have.
    return false
  }
}

/** A `?` may also be in the name of a folder or a file, so the query starts where a file's path ends. */
export function splitId(id: string): { path: string; query: string } {
  const marks = [...id.matchAll(/\?/g)].map(({ index }) => index)
  if (!marks.length) return { path: id, query: '' }
  const end = [...marks, id.length].find((at) => isFile(id.slice(0, at))) ?? marks[0]
  return { path: id.slice(0, end), query: id.slice(end) }
}

/** Makes a test of paths into a test of ids, which `?raw` and `?url` fail. */
export function idFilter(acceptsPath: (path: string) => boolean): (id: string) => boolean {
  return (id) => {
    const { path, query } = splitId(id)
    return acceptsPath(path) && !ASSET_QUERY.test(query)
  }
}
