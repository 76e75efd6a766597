// What Vite's dev server must do in a browser, whichever version it is.
import { setTimeout } from 'node:timers/promises'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { viteConfig } from '../plugin/bundle.ts'
import { CHECKOUT, frag } from '../plugin/project.ts'
import { launchChromium } from './chromium.ts'

/** Shows the shader's red, and accepts hot updates. */
const view = (name) => `import { render } from 'unplugin-softshade/runtime'
import shader from './${name}.frag'
window.runs.push('${name}')
window.${name} = render(shader, { width: 1, height: 1 }).data[0]
import.meta.hot.accept()`

const APP = {
  'index.html': '<script>window.runs = []</script><script type="module" src="/main.js"></script>',
  'main.js': "import './a.js'\nimport './b.js'",
  'a.js': view('a'),
  'b.js': view('b'),
  'a.frag': frag('#include "lib/k"', 'vec4(K)'),
  'b.frag': frag('', 'vec4(1)'),
}
const constant = (value) => `const float K = ${value};`

/** `setUp` makes a project of the given files, and gives it with that Vite's `createServer`. */
export function testDevServer(setUp) {
  let browser
  beforeAll(async () => void (browser = await launchChromium()))
  afterAll(() => browser?.close())

  async function serve(files) {
    const { project, createServer } = await setUp(files)
    const server = await createServer(
      await viteConfig(
        project,
        {},
        { server: { port: 0, host: '127.0.0.1', fs: { allow: [project.root, CHECKOUT] } } },
      ),
    )
    const page = await browser.newPage()
    onTestFinished(async () => {
      await page.close()
      await server.close()
    })
    await page.goto((await server.listen()).resolvedUrls.local[0])
    const overlay = page.locator('vite-error-overlay .message-body')
    return {
      page,
      overlay,
      // Vite's watcher drops a file's change that comes within 50 ms of its last.
      write: (name, text) => setTimeout(200).then(() => project.write(name, text)),
      async shows(red) {
        await page.waitForFunction((red) => window.a === red, red)
        await overlay.waitFor({ state: 'detached' })
      },
    }
  }

  test('editing an include updates just its dependents, and a fault shows until it is mended', async () => {
    const { page, overlay, write, shows } = await serve({ ...APP, 'lib/k.glsl': constant('.2') })
    await shows(51)
    await write('lib/k.glsl', constant('.4'))
    await shows(102)
    await write('lib/k.glsl', constant('oops'))
    expect(await overlay.textContent()).toMatch(/lib\/k.glsl:1:17: error: .*oops/)
    await write('lib/k.glsl', constant('.6'))
    await shows(153)
    expect(await page.evaluate('runs')).toEqual(['a', 'b', 'a', 'a'])
  })

  test.each([
    ['a fault in an include', { 'lib/k.glsl': constant('oops') }, 'oops', 'lib/k.glsl', constant('.2')],
    ['a fault in the shader', { 'a.frag': frag('', 'oops') }, 'oops', 'a.frag', frag('', 'vec4(.2)')],
    ['an include that appears later', {}, 'cannot find', 'lib/k.glsl', constant('.2')],
  ])('recovers from %s at first load', async (_, files, message, name, mended) => {
    const { overlay, write, shows } = await serve({ ...APP, ...files })
    expect(await overlay.textContent()).toContain(message)
    await write(name, mended)
    await shows(51)
  })

  test('an include that is added to a running page can be created afterwards', async () => {
    const { overlay, write, shows } = await serve({ ...APP, 'lib/k.glsl': constant('.2') })
    await shows(51)
    await write('lib/k.glsl', '#include "./later"')
    expect(await overlay.textContent()).toContain('cannot find')
    await write('lib/later.glsl', constant('.4'))
    await shows(102)
  })

  test('the overlay frames and links the fault in an include', async () => {
    const { page } = await serve({ ...APP, 'lib/k.glsl': `// first\n${constant('oops')}` })
    expect(await page.locator('vite-error-overlay .file').textContent()).toMatch(/lib\/k.glsl:2:16$/)
    expect(await page.locator('vite-error-overlay .frame').textContent()).toMatch(
      /2 +\| +const float K = oops;\n +\| {18}\^/,
    )
  })

  test('a worker and a pre-bundled dependency import shaders', async () => {
    const { page } = await serve({
      'index.html': APP['index.html'],
      'node_modules/effects/package.json': '{"name":"effects","type":"module","main":"index.js"}',
      'node_modules/effects/index.js':
        "export { default } from './a.frag'\nexport const url = import.meta.url",
      'node_modules/effects/a.frag': frag(''),
      'b.frag': frag(''),
      'worker.js': "import b from './b.frag'\npostMessage(b.name)",
      'main.js': `import effect, { url } from 'effects'
new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }).onmessage = ({ data }) => (window.seen = [effect.name, url, data])`,
    })
    const seen = await (await page.waitForFunction('window.seen')).jsonValue()
    expect(seen).toEqual(['node_modules/effects/a.frag', expect.stringContaining('/.vite/deps/'), 'b.frag'])
  })
}
