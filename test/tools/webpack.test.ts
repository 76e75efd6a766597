// Each build is a process of its own, as a persistent cache and thread-loader's workers outlive a compiler.
import { describe, expect, test } from 'vitest'
import { frag } from '../plugin/project.ts'
import { succeed } from './install.ts'
import { projectWith } from './project.ts'

const TOOLS = { 'thread-loader': '4.0.4', webpack: '5.114.5', '@rspack/core': '2.3.7' }
const FILES = {
  'a.frag': frag('#include "lib/k"', 'vec4(K * GAIN)'),
  'lib/k.glsl': 'const float K = .2;',
  'plain.js': 'export const plain = 1',
  'main.js': `import { glsl } from 'unplugin-softshade'
import { source } from './a.frag'
import './plain.js'
console.log([source, glsl.source\`#include "lib/k"\nfloat g = GAIN;\`].map((text) => text.match(/(?<=K = |GAIN )[\\d.]+/g)).join(' '))`,
}

const RSPACK = { name: 'rspack', create: "require('@rspack/core').rspack" }
const RSPACK_CACHE =
  "{ type: 'persistent', storage: { type: 'filesystem', directory: __dirname + '/cache' } }"

/** `cache` is the part of the configuration that turns the persistent cache on. */
const bundlers = {
  webpack: {
    name: 'webpack',
    create: "require('webpack')",
    cache: "cache: { type: 'filesystem', cacheDirectory: __dirname + '/cache' }",
  },
  'Rspack 2': { ...RSPACK, cache: `cache: ${RSPACK_CACHE}` },
  'Rspack 1': {
    ...RSPACK,
    tools: { 'thread-loader': '4.0.4', '@rspack/core': '1.7.0' },
    cache: `cache: true, experiments: { cache: ${RSPACK_CACHE} }`,
  },
}

describe.each(Object.entries(bundlers))('%s', (_, { name, tools = TOOLS, create, cache }) => {
  /** Builds with the options and the configuration, both as code, and gives what the bundle prints. */
  async function build(project, options, config, { watch = false } = {}) {
    project.write(
      'build.cjs',
      `const glsl = require('unplugin-softshade/${name}').default
const compiler = ${create}({ mode: 'development', devtool: false, entry: './main.js', target: 'node', output: { filename: 'main.cjs' }, plugins: [glsl(${options})], ${config} })
const done = (error, stats) => {
  const failed = error || stats.hasErrors()
  if (failed) console.error(error ?? stats.toString('errors-only'))
  else console.log(stats.toJson({ modules: true, cachedModules: true }).modules.filter((one) => one.built).length)
  const close = () => compiler.close(() => process.exit(failed ? 1 : 0))
  compiler.watching ? compiler.watching.close(close) : close()
}
${watch ? 'compiler.watch({}, done)' : 'compiler.run(done)'}`,
    )
    const built = Number(await succeed(process.execPath, ['build.cjs'], project.root))
    return { built, printed: (await project.node('dist/main.cjs')).stdout.trim() }
  }
  const threaded = (test) =>
    `module: { rules: [{ test: ${test}, use: [{ loader: 'thread-loader', options: { workers: 1 } }] }] }`

  test('works with thread-loader on scripts, and on shaders', async () => {
    const project = await projectWith(tools, { ...FILES, 'b.glsl': '${TEMPLATE}' })
    project.write('plain.js', "import './b.glsl'")
    const options = "{ defines: { GAIN: '2.' }, unchecked: /b\\.glsl$/ }"
    expect((await build(project, options, threaded('/\\.(js|frag|glsl)$/'))).printed).toBe('2.,.2 2.,.2')
  })

  test("`onComplete` is never dropped in thread-loader's workers", async () => {
    const program = `import { source as fragmentShader } from './a.frag'
export const material = { vertexShader: /* glsl */ \`#version 300 es\nvoid main() {}\`, fragmentShader }`
    const project = await projectWith(tools, { ...FILES, 'plain.js': program })
    const options = "{ defines: { GAIN: '2.' }, onComplete: (text) => text.replace('.2', '.3') }"
    expect((await build(project, options, threaded('/plain\\.js$/'))).printed).toBe('2.,.3 2.,.3')
    await expect(build(project, options, threaded('/\\.js$/'))).rejects.toThrow('cannot send `onComplete`')
  })

  test("faults and warnings come through from thread-loader's workers, also from the cache", async () => {
    const project = await projectWith(tools, {
      'main.js': "import { glsl } from 'unplugin-softshade'\nglsl`void main() { oops(); }`",
    })
    for (const _ of ['cold', 'cached'])
      await expect(build(project, '', `${threaded('/\\.js$/')}, ${cache}`)).rejects.toThrow(
        'main.js:2:20: error',
      )
    project.write(
      'main.js',
      "import { glsl } from 'unplugin-softshade'\nglsl.source`\n#if 0\n#include absent\n#endif`",
    )
    await build(project, '', threaded('/\\.js$/'))
  })

  test('a faulty shader fails each build until it is mended', async () => {
    const project = await projectWith(tools, { ...FILES, 'lib/k.glsl': 'const float K = oops;' })
    const cached = () => build(project, "{ defines: { GAIN: '2.' } }", cache)
    for (const _ of ['cold', 'cached']) await expect(cached()).rejects.toThrow('k.glsl:1:17: error')
    project.write('lib/k.glsl', FILES['lib/k.glsl'])
    expect((await cached()).printed).toBe('2.,.2 2.,.2')
  })

  test('a persistent cache is used, and follows the options', async () => {
    const project = await projectWith(tools, FILES)
    const cached = (options) => build(project, options, cache)
    expect((await cached("{ defines: { GAIN: '2.' } }")).printed).toBe('2.,.2 2.,.2')
    expect(await cached("{ defines: { GAIN: '2.' } }")).toEqual({ built: 0, printed: '2.,.2 2.,.2' })
    expect((await cached("{ defines: { GAIN: '3.' } }")).printed).toBe('3.,.2 3.,.2')
    // The function's text stays the same.
    const reading =
      "{ defines: { GAIN: '3.' }, onComplete: (text) => text.replace('.2', require('fs').readFileSync('k.txt')) }"
    for (const value of ['.4', '.5']) {
      project.write('k.txt', value)
      expect((await cached(reading)).printed).toBe(`3.,${value} 3.,${value}`)
    }
  })

  test.each([false, true])(
    'a persistent cache follows includes under `watch: false`; watching: %s',
    async (watch) => {
      const project = await projectWith(tools, FILES)
      const cached = async () =>
        (await build(project, "{ watch: false, defines: { GAIN: '2.' } }", cache, { watch })).printed
      expect(await cached()).toBe('2.,.2 2.,.2')
      project.write('lib/k.glsl', 'const float K = .4;')
      expect(await cached()).toBe('2.,.4 2.,.4')
    },
  )

  test('a persistent cache sees a file that takes the place of an include', async () => {
    const { 'lib/k.glsl': k, ...others } = FILES
    const project = await projectWith(tools, { ...others, 'node_modules/lib/k.glsl': k })
    const cached = async () => (await build(project, "{ defines: { GAIN: '2.' } }", cache)).printed
    expect(await cached()).toBe('2.,.2 2.,.2')
    project.write('lib/k.glsl', 'const float K = .4;')
    expect(await cached()).toBe('2.,.4 2.,.4')
  })
})

test('vue-loader, which copies the rules for the parts of a component, gets inline shaders compiled', async () => {
  const project = await projectWith(
    { webpack: TOOLS.webpack, 'vue-loader': '17.4.2', vue: '3.5.13' },
    {
      'a.vue': `<template><p>{{ text }}</p></template>
<script>
import { glsl } from 'unplugin-softshade'
export default { text: glsl.source\`float f; // gone\` }
</script>`,
      'main.js': "import a from './a.vue'\nconsole.log(a.text)",
      'build.cjs': `const { VueLoaderPlugin } = require('vue-loader')
const plugins = [require('unplugin-softshade/webpack').default(), new VueLoaderPlugin()]
const module_ = { rules: [{ test: /\\.vue$/, loader: 'vue-loader' }] }
require('webpack')({ mode: 'none', target: 'node', entry: './main.js', output: { filename: 'main.cjs' }, module: module_, plugins }, (error, stats) => {
  if (error || stats.hasErrors()) throw error ?? new Error(stats.toString('errors-only'))
})`,
    },
  )
  await succeed(process.execPath, ['build.cjs'], project.root)
  expect((await project.node('dist/main.cjs')).stdout).toBe('float f;\n')
})
