import { build } from 'esbuild'
import { PNG } from 'pngjs'
import { expect, onTestFinished, test } from 'vitest'
import { projectOf } from '../docs/examples.ts'
import { launchChromium } from './chromium.ts'

const FILL = `const gl = canvas.getContext('webgl2')
gl.clearColor(...color)
gl.clear(gl.COLOR_BUFFER_BIT)`

async function bundled(project, entry) {
  const { outputFiles } = await build({
    entryPoints: [project.path(entry)],
    bundle: true,
    format: 'esm',
    write: false,
  })
  return outputFiles[0].text
}

test('the recipe for a browser without WebGL shows what a page and its worker draw', async () => {
  const project = projectOf('docs/webgl.md')
  project.write(
    'worker.js',
    `import { installWebGL } from 'unplugin-softshade/webgl'
    installWebGL()
    onmessage = ({ data: [canvas, color] }) => { ${FILL} }`,
  )
  project.write(
    'app.js',
    `const [[canvas, other], color] = [document.querySelectorAll('canvas'), [1, 0, 0, 1]]
    ${FILL}
    const offscreen = other.transferControlToOffscreen()
    const script = new Blob([${JSON.stringify(await bundled(project, 'worker.js'))}], { type: 'text/javascript' })
    new Worker(URL.createObjectURL(script)).postMessage([offscreen, [0, 0, 1, 1]], [offscreen])`,
  )
  const browser = await launchChromium(['--disable-3d-apis'])
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 2, height: 1 } })
  await page.setContent(
    `<body style="margin: 0; display: flex">${'<canvas width="1" height="1"></canvas>'.repeat(2)}`,
  )
  await page.addScriptTag({ type: 'module', content: await bundled(project, 'fallback.js') })
  const shown = async () => [...PNG.sync.read(await page.screenshot()).data]
  await expect.poll(shown, { timeout: 30_000 }).toEqual([255, 0, 0, 255, 0, 0, 255, 255])
})

test('a WebGL that works is left alone, unless it is to be replaced', async () => {
  const project = projectOf('docs/webgl.md')
  project.write(
    'main.js',
    `import { installWebGL } from 'unplugin-softshade/webgl'
    const isOurs = () => document.createElement('canvas').getContext('webgl2').getParameter(0x1f00) === 'softshade'
    window.answers = [installWebGL(), isOurs(), installWebGL({ force: true }), isOurs()]`,
  )
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  await page.addScriptTag({ type: 'module', content: await bundled(project, 'main.js') })
  expect(await (await page.waitForFunction('window.answers')).jsonValue()).toEqual([false, false, true, true])
})
