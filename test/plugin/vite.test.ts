import { readdirSync } from 'node:fs'
import { build, createServer } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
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
