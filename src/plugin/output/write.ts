import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'

/** Nobody sees half of the file, and a failure leaves what was there before. */
export function writeWhole(path: string, content: string | NodeJS.ArrayBufferView): void {
  mkdirSync(dirname(path), { recursive: true })
  const partial = `${path}.${process.pid}.tmp`
  try {
    writeFileSync(partial, content)
    renameSync(partial, path)
  } finally {
    rmSync(partial, { force: true })
  }
}
