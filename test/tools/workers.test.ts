// Precompiled shaders on a local workerd, set up as the manual says. They have no interpreter, so a picture proves wasm.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, symlinkSync } from 'node:fs'
import { delimiter, dirname } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { cardPhotos, expectCard } from '../docs/card.ts'
import { distanceFromRings, filesOf } from '../docs/examples.ts'
import { bundlers } from '../plugin/bundle.ts'
import { installNode, succeed } from './install.ts'
import { projectWith } from './project.ts'

const TOOLS = { wrangler: '4.170.0', vite: '8.4.6', '@cloudflare/vite-plugin': '1.72.0' }
const MANUAL = filesOf('docs/precompile.md')
const BUNDLED_WORKER = MANUAL['worker.js'].replace('./generated/rings.frag.js', './rings.frag')
const wranglerConfig = (main) => JSON.stringify({ name: 'rings', main, compatibility_date: '2025-01-01' })

async function workerProject(files, packages) {
  const project = await projectWith({ ...TOOLS, ...packages }, { ...MANUAL, ...files })
  const node = await installNode('22')
  const env = {
    PATH: [project.root, dirname(node), process.env.PATH].join(delimiter),
    NO_COLOR: '1',
    // These keep the tools off the network, and out of the user's own settings.
    CLOUDFLARE_CF_FETCH_ENABLED: 'false',
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_SEND_ERROR_REPORTS: 'false',
    WRANGLER_HIDE_BANNER: 'true',
    XDG_CONFIG_HOME: project.path('node_modules/.config'),
  }
  /** Starts a server on a free port, and gives its address. */
  function serve(tool, ...args) {
    const server = spawn(node, [project.installed(tool), ...args, '--port', '0'], { cwd: project.root, env })
    const ended = once(server, 'exit')
    onTestFinished(async () => void (server.kill(), await ended))
    let printed = ''
    return new Promise((resolve, reject) => {
      for (const stream of [server.stdout, server.stderr]) {
        stream.on('data', (text) => {
          const address = /(?:Ready on|Local:) +(http:\S+)\s/.exec((printed += text))?.[1]
          if (address) resolve(address)
        })
      }
      ended.then(() => reject(new Error(printed)))
    })
  }
  return {
    ...project,
    wrangler: () => serve('wrangler/bin/wrangler.js', 'dev', '--inspector-port', '0'),
    vite: (command) => serve('vite/bin/vite.js', command),
    viteBuild: () => succeed(node, [project.installed('vite/bin/vite.js'), 'build'], project.root, env),
  }
}

async function expectRings(address, time = 1.5) {
  async function distance() {
    const response = await fetch(address)
    if (!response.ok) throw new Error((await response.text()).slice(0, 1000))
    return distanceFromRings(
      { width: 1200, height: 630, data: Buffer.from(await response.arrayBuffer()) },
      time,
    )
  }
  await expect.poll(distance, { timeout: 15_000 }).toBeLessThan(0.51)
}

async function expectRingsAndAnEdit(project, address) {
  await expectRings(address)
  project.write('rings.frag', project.read('rings.frag').replace('- time', '- 2.0 * time'))
  await expectRings(address, 3)
}

function linkCommand(project) {
  const command = project.path('node_modules/unplugin-softshade/dist/cli/index.js')
  chmodSync(command, 0o755)
  symlinkSync(command, project.path('softshade'))
}

test('wrangler alone runs `softshade build`, and again after an edit', async () => {
  const project = await workerProject()
  linkCommand(project)
  await expectRingsAndAnEdit(project, await project.wrangler())
})

test('the recipe for an Open Graph image runs on a Worker', async () => {
  const files = { ...filesOf('docs/recipes.md'), ...(await cardPhotos()) }
  const project = await workerProject(files, { '@cf-wasm/photon': '0.4.0' })
  linkCommand(project)
  const address = await project.wrangler()
  expect((await fetch(`${address}/?photo=gone`)).status).toBe(404)
  await expectCard(Buffer.from(await (await fetch(`${address}/?photo=halves&hue=0`)).arrayBuffer()))
})

test.each(Object.keys(bundlers))("wrangler runs what %s makes with `wasm: 'file'`", async (bundler) => {
  const project = await workerProject({
    // These builds are set up for apps, whose exports are dropped.
    'main.js': BUNDLED_WORKER.replace('export default', 'globalThis.worker ='),
    'worker.js': "import './out/main.js'\nexport default globalThis.worker",
    'wrangler.jsonc': wranglerConfig('worker.js'),
  })
  await bundlers[bundler](project, { precompile: true, wasm: 'file' })
  await expectRings(await project.wrangler())
})

test.each(['inline', 'file'])(
  "Vite serves and builds a Worker and its page, with `wasm: '%s'`",
  async (wasm) => {
    const project = await workerProject({
      'worker.js': BUNDLED_WORKER,
      'wrangler.jsonc': wranglerConfig('worker.js'),
      'index.html':
        '<script type="module">import { picture } from "./draw.js"; console.log(picture)</script>',
      'vite.config.js': `import { cloudflare } from '@cloudflare/vite-plugin'
import glsl from 'unplugin-softshade/vite'
export default {
  plugins: [glsl({ precompile: true, wasm: '${wasm}' }), cloudflare({ inspectorPort: false })],
  environments: { client: { build: { rolldownOptions: { output: { entryFileNames: 'page.js' } } } } },
}`,
    })
    await project.viteBuild()
    expect(project.read('dist/client/page.js')).toContain('0061736d')
    expect(project.read('dist/rings/index.js')).not.toContain('0061736d')
    await expectRings(`${await project.vite('preview')}card`)
    await expectRingsAndAnEdit(project, `${await project.vite('dev')}card`)
  },
)
