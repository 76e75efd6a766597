// One app, bundled for the web, on pages that allow more or less: see docs/platforms.md and docs/threads.md.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { compile } from 'unplugin-softshade/compiler'
import { render } from 'unplugin-softshade/runtime'
import { build } from 'vite'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import webpack from 'webpack'
import { plugin, viteConfig, webpackLike } from '../plugin/bundle.ts'
import { createProject, frag } from '../plugin/project.ts'
import { launchChromium } from './chromium.ts'

const WAVES = frag('', 'vec4(sin(gl_FragCoord.xyx * vec3(.1, .07, .03)), 1)')
const SIZE = { width: 300, height: 200 }
const checksum = ({ data }) => data.reduce((sum, byte) => (Math.imul(sum, 31) + byte) | 0, 0)
const SUM = checksum(render(compile(WAVES, { stage: 'fragment' }).shader, SIZE))

const APP = {
  'waves.frag': WAVES,
  'endless.frag': frag(
    'float f() { float x = gl_FragCoord.x; while (x > -2.) x = sin(x); return x; }',
    'vec4(f())',
  ),
  'jobs.js': `import { render } from 'unplugin-softshade/runtime'
import { createPool } from 'unplugin-softshade/threads'
import endless from './endless.frag'
import waves from './waves.frag'
const checksum = ${checksum}
const size = ${JSON.stringify(SIZE)}
const messageOf = (work) => work.catch((error) => error.message)
export const jobs = {
  async plain() {
    const wasm = await messageOf((async () => checksum(render(waves, { ...size, engine: 'wasm' })))())
    return { sum: checksum(render(waves, size)), wasm }
  },
  async pooled() {
    const { threads, fallback, render, dispose } = await createPool({ threads: 3 })
    const trap = await messageOf(render(endless, { ...size, loopBudget: 100 }))
    const sum = checksum(await render(waves, size))
    dispose()
    return { threads, fallback, trap, sum }
  },
  // One batch of this takes a minute, so the timer only fires in time if the page's thread neither shades nor waits.
  async stuck() {
    const pool = await createPool({ threads: 1 })
    setTimeout(pool.dispose, 50)
    return messageOf(pool.render(endless, { width: 1, height: 1, loopBudget: 2 ** 31 - 1 }))
  },
}`,
  'worker.js': `import { jobs } from './jobs.js'
onmessage = async ({ data }) => postMessage(await jobs[data]())`,
  'main.js': `import { jobs } from './jobs.js'
const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })
const inWorker = (job) => new Promise((resolve) => {
  worker.onmessage = ({ data }) => resolve(data)
  worker.postMessage(job)
})
const results = {}
for (const job of location.hash.slice(1).split(',')) {
  const [name, where] = job.split('-')
  results[job] = await (where ? inWorker(name) : jobs[name]())
}
console.info(JSON.stringify(results))`,
}

const BUNDLERS = {
  async vite(project) {
    const rolldownOptions = { input: 'main.js', output: { entryFileNames: 'main.js' } }
    await build(await viteConfig(project, {}, { build: { outDir: 'out', rolldownOptions } }))
  },
  webpack: async ({ root, path }) =>
    webpackLike(webpack, {
      mode: 'production',
      context: root,
      entry: './main.js',
      output: { path: path('out'), publicPath: '/' },
      plugins: [await plugin('webpack')],
    }),
}

const ISOLATED = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
}
const policy = (more = '') => ({ ...ISOLATED, 'Content-Security-Policy': `default-src 'self' ${more}` })

let browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser?.close())

/** Bundles the app, and gives a function that runs jobs on a page that is served with some headers. */
async function deploy(bundler) {
  const project = createProject(APP)
  await BUNDLERS[bundler](project)
  return async (headers, ...jobs) => {
    const server = createServer(({ url }, response) => {
      const isScript = url.endsWith('.js')
      response.writeHead(200, { ...headers, 'Content-Type': isScript ? 'text/javascript' : 'text/html' })
      response.end(isScript ? project.read(`out${url}`) : '<script type="module" src="/main.js"></script>')
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    const page = await browser.newPage()
    const results = new Promise((resolve, reject) => {
      page.on('console', (message) => message.type() === 'info' && resolve(JSON.parse(message.text())))
      page.on('pageerror', reject)
    })
    await page.goto(`http://127.0.0.1:${server.address().port}/#${jobs}`)
    return Object.values(await results.finally(() => page.close()))
  }
}

const trap = expect.stringContaining('endless.frag: a loop did not end')
const alone = (reason) => ({ threads: 1, fallback: expect.stringContaining(reason), trap, sum: SUM })

test.each(Object.keys(BUNDLERS))(
  'bundled by %s, it draws on a page and in a worker, alone or on threads',
  async (name) => {
    const visit = await deploy(name)
    const [plain, pooled] = [
      { sum: SUM, wasm: SUM },
      { threads: 3, trap, sum: SUM },
    ]
    const results = await visit(ISOLATED, 'plain', 'plain-worker', 'pooled', 'pooled-worker', 'stuck')
    expect(results).toEqual([plain, plain, pooled, pooled, 'The pool is disposed.'])
  },
)

test('it gives the same bytes without isolation, and under a CSP that forbids wasm or workers', async () => {
  const visit = await deploy('vite')
  expect(await visit({}, 'pooled')).toEqual([alone('cross-origin isolated')])
  const interpreted = { sum: SUM, wasm: expect.stringMatching(/Content Security Policy|disallowed/i) }
  expect(await visit(policy(), 'plain', 'plain-worker', 'pooled')).toEqual([
    interpreted,
    interpreted,
    alone('WebAssembly'),
  ])
  expect(await visit(policy("'wasm-unsafe-eval'"), 'pooled')).toEqual([alone('worker-src blob:')])
  expect(await visit(policy("'wasm-unsafe-eval'; worker-src 'self' blob:"), 'pooled')).toEqual([
    { threads: 3, trap, sum: SUM },
  ])
})
