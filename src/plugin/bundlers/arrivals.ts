// Rolldown cannot watch a file that is not there, and watching its folder never ends if the output lies in it too.
// So missing files are polled for here, and a file that the bundler does watch is touched when one arrives.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { isFile } from '../text/files.ts'

const POLL_MILLISECONDS = 200

export class Arrivals {
  private folder: string | undefined
  /** By module id. */
  private readonly polls = new Map<string, { signal: string; timer?: NodeJS.Timeout }>()

  /** Takes the place of what the module waited for before. Returns the file to watch, if it waits for any now. */
  expect(id: string, paths: string[]): string | undefined {
    clearInterval(this.polls.get(id)?.timer)
    if (!paths.length) return undefined
    this.folder ??= mkdtempSync(join(tmpdir(), 'softshade-watch-'))
    const signal = this.polls.get(id)?.signal ?? join(this.folder, String(this.polls.size))
    if (!isFile(signal)) writeFileSync(signal, '')
    const timer = setInterval(() => {
      if (!paths.some(isFile)) return
      clearInterval(timer)
      writeFileSync(signal, String(Date.now()))
    }, POLL_MILLISECONDS).unref()
    this.polls.set(id, { signal, timer })
    return signal
  }

  close(): void {
    for (const { timer } of this.polls.values()) clearInterval(timer)
    this.polls.clear()
    if (this.folder) rmSync(this.folder, { recursive: true, force: true })
    this.folder = undefined
  }
}
