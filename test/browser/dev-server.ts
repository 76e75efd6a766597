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

const VERTEX = 'void main() { gl_Position = vec4(position, 1); }'
/** `red(material)` draws with WebGL. Every material has the same vertex text, and `twin` the same fragment text too. */
const THREE_APP = {
  'index.html': APP['index.html'],
  'a.vert': VERTEX,
  'a.frag': '#include "lib/k"\nvoid main() { gl_FragColor = vec4(K * GAIN, 0, 0, 1); }',
  'twin.frag': `${constant('.2')}\nvoid main() { gl_FragColor = vec4(K * GAIN, 0, 0, 1); }`,
  'unused.frag': 'void main() {}',
  'lib/k.glsl': constant('.2'),
  'main.js': `import * as THREE from 'three'
import vertexShader from './a.vert'
import a from './a.frag'
import twin from './twin.frag'
import unused from './unused.frag'
const renderer = new THREE.WebGLRenderer()
const gl = renderer.getContext()
const make = (text) => new THREE.ShaderMaterial({ vertexShader, fragmentShader: '#define GAIN 1.\\n' + text })
function red(material) {
  renderer.render(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material), new THREE.Camera())
  const pixel = new Uint8Array(4)
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel)
  return pixel[0]
}
const live = make(a)
const others = [live.clone(), make(twin)]
// The plugin checks this pair as a program, and the edit must still not run this script again.
window.checked = new THREE.ShaderMaterial({ vertexShader, fragmentShader: a, defines: { GAIN: '1.' } })
Object.assign(window, { unused, drawAll: () => [live, ...others, make(a)].map(red) })
setInterval(() => (window.a = red(live)), 100)`,
}

/** `setUp` makes a project of the given files, and gives it with that Vite's `createServer`. */
export function testDevServer(setUp) {
  let browser
  beforeAll(async () => void (browser = await launchChromium()))
  afterAll(() => browser?.close())

  async function serve(files, options = {}) {
    const { project, createServer } = await setUp(files)
    const server = await createServer(
      await viteConfig(project, options, {
        server: { port: 0, host: '127.0.0.1', fs: { allow: [project.root, CHECKOUT] } },
      }),
    )
    const page = await browser.newPage()
    onTestFinished(async () => {
      // Vite 5 and 6 can hang if they are closed while the page still loads.
      await page.waitForLoadState('networkidle')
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

  test('a precompiled shader draws, and follows an edit', async () => {
    const precompiled = view('a')
      .replace(/.*\n.*/, "import { render } from './a.frag'")
      .replace('shader, ', '')
    const { write, shows } = await serve(
      { ...APP, 'a.js': precompiled, 'lib/k.glsl': constant('.2') },
      { precompile: true, wasm: 'file' },
    )
    await shows(51)
    await write('lib/k.glsl', constant('.4'))
    await shows(102)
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

  test('`hot` swaps an edit into live three materials, and reloads for a shader that none has', async () => {
    const { page, overlay, write, shows } = await serve(THREE_APP, { hot: true, defaultExport: 'source' })
    await shows(51)
    await page.evaluate("runs.push('state that a reload would lose')")
    await write('lib/k.glsl', constant('.4'))
    await shows(102)
    expect(await page.evaluate('drawAll()')).toEqual([102, 102, 51, 102])
    await write('lib/k.glsl', constant('oops'))
    expect(await overlay.textContent()).toContain('oops')
    await write('lib/k.glsl', constant('.2'))
    await shows(51)
    await write('a.vert', VERTEX.replace('position,', 'position + 9.,'))
    await shows(0)
    expect(await page.evaluate('runs.length')).toBe(1)

    await write('unused.frag', 'void main() { discard; }')
    await page.waitForFunction(() => window.unused?.includes('discard'))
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
