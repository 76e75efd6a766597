import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { explainFailure, isFile } from '../text/files.ts'

/** Node's own `recursive` retries for ever where a parent is there and the system still says that it is not. */
function makeFolder(path: string): void {
  if (existsSync(path)) return
  if (dirname(path) !== path) makeFolder(dirname(path))
  try {
    mkdirSync(path)
  } catch (error) {
    // Another process may have been quicker.
    if (!existsSync(path)) throw error
  }
}

/** Nobody sees half of the file, and a failure leaves what was there before. A link stays a link. */
export function writeWhole(path: string, content: string | NodeJS.ArrayBufferView): void {
  const target = isFile(path) ? realpathSync(path) : path
  const partial = `${target}.${process.pid}.tmp`
  try {
    makeFolder(dirname(target))
    writeFileSync(partial, content)
    renameSync(partial, target)
  } catch (cause) {
    if (existsSync(partial)) rmSync(partial)
    throw new Error(`cannot write ${path}: ${explainFailure(cause)}`, { cause })
  }
}
