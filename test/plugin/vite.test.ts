import { readdirSync, symlinkSync } from 'node:fs'
import { build, createServer } from 'vite'
import { describe, expect, onTestFinished, test } from 'vitest'
import { bundlers, viteConfig } from './bundle.ts'
import { createProject, frag } from './project.ts'

const DEPENDENCY = {
  'package.json': '{"type":"module","dependencies":{"effects":"1"}}',
  'node_modules/effects/package.json': '{"type":"module","main":"index.js"}',
  'node_modules/effects/index.js': "export { default } from './a.frag'",
  'node_modules/effects/a.frag': frag(''),
  'main.js': "import effect from 'effects'\nexport const { stage } = effect.reflection",
}

test("?raw and ?url stay Vite's, and other queries do no harm", async () => {
  const main = `import raw from './a.frag?raw'\nimport url from './a.frag?url'\nimport shader from './a.frag?v=2'
console.log(JSON.stringify([raw, url.slice(0, 5), shader.name]))`
  const project = createProject({ 'a.frag': frag('// a comment'), 'main.js': main })
  await bundlers.vite(project)
  expect(JSON.parse((await project.node('out/main.js')).stdout)).toEqual([
    frag('// a comment'),
    'data:',
    'a.frag',
  ])
})

test("a worker's build has the plugin", async () => {
  const project = createProject({
    'a.frag': frag('uniform float inWorker;'),
    'worker.js': "import a from './a.frag'\npostMessage(a)",
    'main.js': "new Worker(new URL('./worker.js', import.meta.url), { type: 'module' })",
  })
  await bundlers.vite(project)
  expect(project.read(`out/assets/${readdirSync(project.path('out/assets'))[0]}`)).toContain('inWorker')
})

test('a dependency with shaders works on the server, in dev and built', async () => {
  const project = createProject(DEPENDENCY)
  const server = await createServer(
    await viteConfig(project, {}, { server: { middlewareMode: true, ws: false } }),
  )
  onTestFinished(() => server.close())
  expect((await server.ssrLoadModule('/main.js')).stage).toBe('fragment')

  await build(await viteConfig(project, {}, { build: { ssr: 'main.js', outDir: 'out' } }))
  expect(
    (await project.node('-e', "import('./out/main.js').then(({ stage }) => console.log(stage))")).stdout,
  ).toBe('fragment\n')
})

describe('the dev server', () => {
  /** Serves the project's folder `app`, which is all that `server.fs` allows. */
  async function serveApp(project, fs = {}) {
    const root = project.path('app')
    const options = { middlewareMode: true, ws: false, watch: null, fs: { allow: [root], ...fs } }
    const server = await createServer(await viteConfig(project, {}, { root, server: options }))
    onTestFinished(() => server.close())
    return server
  }
  const codeOf = (server, url) =>
    server.transformRequest(url).then(
      ({ code }) => code,
      ({ message }) => message,
    )

  test('serves no include that `server.fs` refuses', async () => {
    const requests = [
      '#include "../outside.glsl"',
      '#include "./.env"',
      '#include "link.glsl"',
      '#include "pack/../../outside.glsl"',
      '#pragma glslify: require(./.env.local)',
      "#pragma glslify: import('./key.pem')",
    ]
    const project = createProject({
      ...Object.fromEntries(
        ['outside.glsl', 'app/.env', 'app/.env.local', 'app/key.pem'].map((name) => [name, 'SECRET']),
      ),
      ...Object.fromEntries(requests.map((line, at) => [`app/${at}.frag`, frag(line)])),
      'node_modules/pack/package.json': '{}',
      'app/skipped.frag': frag(`#if 0\n${requests.join('\n')}\n#endif`),
      'app/text.wgsl': requests[1],
      'app/inline.js': `import { glsl } from 'unplugin-softshade'\nglsl.source\`${requests[0]}\``,
    })
    symlinkSync(project.path('outside.glsl'), project.path('app/link.glsl'))
    const server = await serveApp(project)
    for (const name of [...requests.map((_, at) => `${at}.frag`), 'text.wgsl', 'inline.js']) {
      const answer = await codeOf(server, `/${name}`)
      expect(answer).toMatch(/may not be served: .*server\.fs/)
      expect(answer).not.toContain('SECRET')
    }
    const skipped = await codeOf(server, '/skipped.frag')
    expect(skipped).toContain('#error include-denied')
    expect(skipped).not.toContain('SECRET')
    expect(await codeOf(await serveApp(project, { strict: false }), '/skipped.frag')).toContain('SECRET')
  })

  test('names UTF-16, and reads no shader for that where `server.fs` refuses it', async () => {
    const project = createProject({
      'app/a.frag': Buffer.from(`\ufeff${frag('')}`, 'utf16le'),
      'outside.frag': Buffer.from(frag('float SECRET; // café'), 'latin1'),
    })
    const server = await serveApp(project)
    expect(await codeOf(server, '/a.frag')).toContain('saved as UTF-16')
    expect(await codeOf(server, `/@fs${project.path('outside.frag')}`)).toContain('Failed to load')
  })

  test("lets a package outside `server.fs.allow` include its own files, and the server's code any", async () => {
    const project = createProject({
      'node_modules/pack/math/k.glsl': '#include "../k.glsl"',
      'node_modules/pack/k.glsl': 'float inPack;',
      'linked/package.json': '{}',
      'linked/src/b.frag': frag('#include "../k.glsl"'),
      'linked/k.glsl': 'float inLinked;',
      'app/a.frag': frag('#include "pack/math/k.glsl"'),
      'app/c.frag': frag('#include "../linked/k.glsl"'),
      'app/main.js': "import '../linked/src/b.frag'",
    })
    const server = await serveApp(project)
    await codeOf(server, '/main.js')
    expect(await codeOf(server, '/a.frag')).toContain('float inPack;')
    expect(await codeOf(server, `/@fs${project.path('linked/src/b.frag')}`)).toContain('float inLinked;')
    expect((await server.ssrLoadModule('/c.frag')).source).toContain('float inLinked;')
  })
})
