// The renderers that can play a scene, by name.
import { build } from 'esbuild'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { findChromium } from '../../browser/find-chromium.mjs'
import { INSTALL_CHROMIUM, openInBrowser } from './browser.mjs'
import { hasMesa, INSTALL_MESA } from './mesa.mjs'

const PLAYER = join(import.meta.dirname, '../player.ts')

/** Without tsconfig.json's `paths`, the package's name means what was built. */
const bundle = (file, { source }, options) =>
  build({ entryPoints: [file], bundle: true, format: 'esm', ...(!source && { tsconfigRaw: {} }), ...options })

async function softshade(settings) {
  const outfile = join(import.meta.dirname, '../../../.cache/bench/player.mjs')
  await bundle(PLAYER, settings, { packages: 'external', platform: 'node', outfile })
  return (await import(pathToFileURL(outfile))).open(settings)
}

async function inChromium(file, settings) {
  const { outputFiles } = await bundle(file, settings, { write: false })
  return openInBrowser(findChromium(), outputFiles[0].text, settings)
}

const chromiumAdvice = () => (findChromium() ? undefined : INSTALL_CHROMIUM)

/** `missing` says what to install, if anything. A player that is `webgl` has no compute or geometry shaders. */
export const PLAYERS = {
  wasm: { open: (settings) => softshade({ ...settings, engine: 'wasm' }) },
  native: { open: (settings) => softshade({ ...settings, engine: 'native' }) },
  'native-avx2': { open: (settings) => softshade({ ...settings, engine: 'native-avx2' }) },
  interpreter: { open: (settings) => softshade({ ...settings, threads: 1, engine: 'interpreter' }) },
  chromium: {
    open: (settings) => inChromium(PLAYER, { ...settings, threads: 1, engine: 'wasm' }),
    missing: chromiumAdvice,
  },
  llvmpipe: {
    open: async (settings) => (await import('./llvmpipe.mjs')).open(settings),
    missing: () => (hasMesa() ? undefined : INSTALL_MESA),
  },
  swiftshader: {
    webgl: true,
    open: (settings) => inChromium(join(import.meta.dirname, 'swiftshader.mjs'), settings),
    missing: chromiumAdvice,
  },
}
