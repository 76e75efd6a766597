import { chromium } from 'playwright-core'
import { findChromium } from './find-chromium.mjs'

export function launchChromium(args = []) {
  const executablePath = findChromium()
  if (!executablePath)
    throw new Error('The browser tests need Chromium: install it, or set CHROMIUM to its path.')
  return chromium.launch({ executablePath, args })
}
