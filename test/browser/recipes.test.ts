import { expect, onTestFinished, test } from 'vitest'
import { distanceFromRings, projectOf } from '../docs/examples.ts'
import { bundlers } from '../plugin/bundle.ts'
import { launchChromium } from './chromium.ts'

test('the recipe for a canvas without WebGL draws each frame', async () => {
  const project = projectOf('docs/recipes.md')
  project.write('main.js', project.read('canvas.js'))
  await bundlers.vite(project)
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  await page.setContent('<canvas width="80" height="50"></canvas>')
  await page.addScriptTag({ type: 'module', content: project.read('out/main.js') })
  await page.waitForFunction(
    () => document.querySelector('canvas').getContext('2d').getImageData(0, 0, 1, 1).data[3],
  )

  for (let frame = 0; frame < 2; frame++) {
    // Callbacks of one frame get the same time, and the recipe's was registered first.
    const { time, data } = await page.evaluate(
      () =>
        new Promise((resolve) =>
          requestAnimationFrame((now) => {
            const { data } = document.querySelector('canvas').getContext('2d').getImageData(0, 0, 80, 50)
            resolve({ time: now / 1000, data: [...data] })
          }),
        ),
    )
    expect(distanceFromRings({ width: 80, height: 50, data }, time)).toBeLessThan(0.51)
  }
})
