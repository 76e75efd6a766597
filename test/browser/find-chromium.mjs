import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

/** The browser that the CHROMIUM variable names, or else the one on the PATH. */
export function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  const candidates = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  )
  return process.env.CHROMIUM ?? candidates.find((path) => existsSync(path))
}
