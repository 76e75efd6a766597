// The oldest version of each bundler that the manual names.
import { expect, test } from 'vitest'
import { APP, DRAW_PRECOMPILED, DRAWN, DRAWN_PRECOMPILED, FAULT, FAULTY_INCLUDE } from './app.ts'
import { succeed } from './install.ts'
import { projectWith } from './project.ts'

const rollupLike = (
  name,
) => `const bundle = await (await import('${name}')).${name}({ input: 'main.js', plugins, external: /runtime$/ })
await bundle.write({ file: 'out/main.js' })`

const webpackLike = (name) => `const { default: bundler } = await import('${name}')
const config = { mode: 'none', entry: './main.js', target: 'node', output: { path: process.cwd() + '/out' }, plugins }
bundler(config, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString('errors-only'))
})`

const BUILDS = {
  vite: "await (await import('vite')).build({ plugins, build: { ssr: 'main.js', outDir: 'out' } })",
  rollup: rollupLike('rollup'),
  rolldown: rollupLike('rolldown'),
  webpack: webpackLike('webpack'),
  rspack: webpackLike('@rspack/core'),
  esbuild:
    "await (await import('esbuild')).build({ entryPoints: ['main.js'], outdir: 'out', bundle: true, format: 'esm', plugins })",
}

test.each([
  ['vite', '5.0.0'],
  ['rolldown', '1.0.0'],
  ['webpack', '5.74.0'],
  ['rspack', '1.0.0'],
  ['esbuild', '0.14.8'],
  ['rollup', '3.1.0'],
])('%s %s', async (name, version) => {
  const project = await projectWith(
    { [name === 'rspack' ? '@rspack/core' : name]: version },
    {
      ...APP,
      'build.js': `import glsl from 'unplugin-softshade/${name}'\nconst plugins = [glsl()]\n${BUILDS[name]}`,
    },
  )
  const node = (file) => succeed(process.execPath, [file], project.root)
  await node('build.js')
  expect(await node('out/main.js')).toBe(`${DRAWN}\n`)
  project.write('build.js', project.read('build.js').replace('glsl()', 'glsl({ precompile: true })'))
  project.write('main.js', `${DRAW_PRECOMPILED}console.log(drawn)`)
  await node('build.js')
  expect(await node('out/main.js')).toBe(`${DRAWN_PRECOMPILED}\n`)
  project.write('lib/k.glsl', FAULTY_INCLUDE)
  await expect(node('build.js')).rejects.toThrow(FAULT)
})
