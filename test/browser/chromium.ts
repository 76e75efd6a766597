import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

/** Starts the browser that the CHROMIUM variable names, or else the one on the PATH. */
export function launchChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome']
  const candidates = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  )
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path))
  if (!executablePath)
    throw new Error('The browser tests need Chromium: install it, or set CHROMIUM to its path.')
  return chromium.launch({ executablePath })
}
