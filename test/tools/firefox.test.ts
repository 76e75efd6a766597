import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { compile } from 'unplugin-softshade/compiler'
import { formatVerdict, probe } from 'unplugin-softshade/probe'
import { render } from 'unplugin-softshade/runtime'
import { createServer } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
import { readPage } from '../docs/examples.ts'
import { CHECKOUT, createProject } from '../plugin/project.ts'

/** The page starts paused, and Firefox looks up no host of its own. */
const PREFERENCES = {
  'ui.prefersReducedMotion': 1,
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
}

/** Playwright drives only its own build of Firefox, so a script in the page does the clicking, and posts what it saw. */
async function visitPlayground() {
  let deliver
  const report = new Promise((resolve) => (deliver = resolve))
  const children = readFileSync(join(import.meta.dirname, 'firefox-page.js'), 'utf8')
  const visitor = {
    name: 'visitor',
    transformIndexHtml: () => [{ tag: 'script', attrs: { type: 'module' }, children, injectTo: 'body' }],
    configureServer({ middlewares }) {
      middlewares.use('/report', async (request, response) => {
        deliver(await json(request))
        response.end()
      })
    },
  }
  const root = join(CHECKOUT, 'playground')
  const server = await createServer({
    root,
    plugins: [visitor],
    logLevel: 'silent',
    server: { port: 0, host: '127.0.0.1' },
  })
  onTestFinished(() => server.close())
  const [url] = (await server.listen()).resolvedUrls.local

  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`)
  const profile = createProject({ 'user.js': lines.join('') }).root
  const flags = ['--headless', '--no-remote', '--profile', profile, `${url}#julia`]
  const firefox = spawn(process.env.FIREFOX ?? 'firefox-esr', flags, {
    stdio: 'ignore',
    env: { ...process.env, HOME: profile },
  })
  const ended = once(firefox, 'exit').then(
    () => ({ error: 'Firefox ended early.' }),
    () => ({ error: "This test needs Firefox: install Debian's firefox-esr, or set FIREFOX to its path." }),
  )
  onTestFinished(async () => {
    firefox.kill()
    await ended
  })
  return Promise.race([report, ended])
}

test("in Firefox, the playground gives Node's bytes on every CPU engine, probes a pixel and makes a link", async () => {
  const { shader } = compile(readPage('playground/shaders/julia.frag'), {
    filename: 'julia.frag',
    probe: true,
  })
  const uniforms = { time: 4, resolution: [320, 180], rounds: 160, zoom: 1.15, hue: 0.1 }
  const options = { width: 320, height: 180, uniforms }
  const digest = createHash('sha256').update(render(shader, options).data).digest('base64')
  expect(await visitPlayground()).toEqual({
    digests: { wasm: digest, threads: digest, interpreter: digest },
    finding: formatVerdict(probe(shader, { ...options, pixel: [160, 90] })),
    hash: expect.stringMatching(/^#julia\/[\w-]+$/),
  })
})
