// Runs a player inside headless Chromium.
import { chromium } from 'playwright-core'

export const INSTALL_CHROMIUM = `Chromium is not installed. On Debian, get it with
  apt-get install chromium
or set CHROMIUM to its path.`

const FLAGS = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-gpu-watchdog']

/** Typed arrays travel as base64, each once, so that draws which share data still do. */
function pack(scene) {
  const arrays = new Map()
  const json = JSON.stringify(scene, (_, value) => {
    if (!ArrayBuffer.isView(value)) return value
    if (!arrays.has(value)) arrays.set(value, arrays.size)
    return { typedArray: arrays.get(value) }
  })
  const encode = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength).toString('base64')
  return { json, arrays: [...arrays.keys()].map((array) => [array.constructor.name, encode(array)]) }
}

/** `source` is a module without imports that exports `open`. */
export async function openInBrowser(executablePath, source, settings) {
  // The browser must not pick up Mesa's libraries.
  const env = { ...process.env, LD_LIBRARY_PATH: undefined, __EGL_VENDOR_LIBRARY_DIRS: undefined }
  const browser = await chromium.launch({ executablePath, args: FLAGS, env })
  const page = await browser.newPage()
  await page.evaluate(
    async ([source, settings]) => {
      const { open } = await import(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })))
      globalThis.player = await open(settings)
    },
    [source, settings],
  )

  // The clocks run inside the page, so that the trip to Node does not count.
  async function load(scene) {
    const loaded = await page.evaluateHandle(async ({ json, arrays }) => {
      const data = arrays.map(([type, text]) => new globalThis[type](Uint8Array.fromBase64(text).buffer))
      const scene = JSON.parse(json, (_, value) =>
        value?.typedArray === undefined ? value : data[value.typedArray],
      )
      const start = performance.now()
      return { ...(await globalThis.player.load(scene)), loadTime: performance.now() - start }
    }, pack(scene))
    return {
      frame: async (index) =>
        Buffer.from(await loaded.evaluate(async (it, i) => (await it.frame(i)).toBase64(), index), 'base64'),
      loadTime: await loaded.evaluate((it) => it.loadTime),
      timeFrame: (index) =>
        loaded.evaluate(async (it, i) => {
          const start = performance.now()
          await it.frame(i)
          return performance.now() - start
        }, index),
      dispose: () => loaded.evaluate((it) => it.dispose()),
    }
  }

  return {
    check: (sources, link) => page.evaluate((args) => globalThis.player.check(...args), [sources, link]),
    load,
    close: () => browser.close(),
  }
}
