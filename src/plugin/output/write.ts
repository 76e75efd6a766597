import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  type Stats,
} from 'node:fs'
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

/** Only root can give a file away. Where the group cannot be kept, its rights must not pass to another. */
function keepAccess(path: string, { uid, gid, mode }: Stats): void {
  try {
    chownSync(path, process.getuid?.() === 0 ? uid : -1, gid)
  } catch {
    if (statSync(path).gid !== gid) mode &= ~0o070
  }
  chmodSync(path, mode & 0o777)
}

/** Nobody sees half of the file, and a failure leaves what was there before. Links and modes stay. */
export function writeWhole(path: string, content: string | NodeJS.ArrayBufferView): void {
  const old = isFile(path) ? statSync(path) : undefined
  const target = old ? realpathSync(path) : path
  const partial = `${target}.${process.pid}.tmp`
  try {
    makeFolder(dirname(target))
    writeFileSync(partial, content, { mode: old && 0o600 })
    if (old) keepAccess(partial, old)
    renameSync(partial, target)
  } catch (cause) {
    if (existsSync(partial)) rmSync(partial)
    throw new Error(`cannot write ${path}: ${explainFailure(cause)}`, { cause })
  }
}
