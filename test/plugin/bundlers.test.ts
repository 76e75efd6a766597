import { promisify } from 'node:util'
import { describe, expect, test, vi } from 'vitest'
import { bundlers, plugin, webpackConfig, webpackLike } from './bundle.ts'
import { CHECKOUT, createProject, frag } from './project.ts'
import { testRegister } from './register.ts'

const SHADERS = {
  'a.frag': frag('#include "@/k.glsl"\nuniform float green;', 'vec4(K, green, 0, 1)'),
  'lib/k.glsl': 'const float K = .2;',
}
const PRINTS_STAGE = "import shader from './a.frag'\nconsole.log(shader.reflection.stage)"
const output = async (project) => {
  const { stdout, stderr } = await project.node('out/main.js')
  return stdout.trim() + stderr
}

describe.each(Object.entries(bundlers))('%s', (_, bundle) => {
  test('renders an imported shader and an inline one', async () => {
    const main = `import { glsl } from 'unplugin-softshade'
import { render } from 'unplugin-softshade/runtime'
import a from './a.frag'
const inline = glsl\`
precision highp float;
#include "@/k.glsl"
#if 0
#include "./absent"
#endif
void main() { gl_FragColor = vec4(0, 0, K, 1); }\`
const draw = (shader, uniforms) => render(shader, { width: 1, height: 1, uniforms }).data.join()
console.log(draw(a, { green: 0.4 }), draw(inline))`
    const project = createProject({ ...SHADERS, 'main.js': main })
    expect(await bundle(project)).toEqual([expect.stringMatching(/main\.js:8:[^]*#include "\.\/absent/)])
    expect(await output(project)).toBe('51,102,0,255 0,0,51,255')
  })

  test('gives a shader for the probe to an import with ?probe, and to no other', async () => {
    const main = `import { probe } from 'unplugin-softshade/probe'
import plain from './a.frag'
import probed from './a.frag?probe'
const { steps, unset } = probe(probed, { width: 1, height: 1, pixel: [0, 0] })
console.log('probe' in plain, steps[0].file, steps[0].line, unset[0])`
    const project = createProject({ ...SHADERS, 'main.js': main })
    expect(await bundle(project)).toEqual([])
    expect(await output(project)).toBe('false a.frag 6 green')
  })

  test('fails with the place and the frame of a fault in an include', async () => {
    const project = createProject({ 'main.js': "import a from './typo.frag'\nconsole.log(a)" }).withFixture(
      'include',
    )
    const { message } = await bundle(project).catch((error) => error)
    // esbuild counts columns from 0.
    expect(message).toMatch(
      /tone\.glsl:4:(10|9):[^]*return smoothstpe\(0.*\n.*[\^~]{10}[^]*included from \S*typo\.frag:5/,
    )
  })

  test('names UTF-16, and takes a comment in another encoding', async () => {
    const project = createProject({
      'a.frag': Buffer.from(`\ufeff${frag('')}`, 'utf16le'),
      'main.js': PRINTS_STAGE,
    })
    await expect(bundle(project)).rejects.toThrow('saved as UTF-16')
    project.write('a.frag', Buffer.from(frag('// café'), 'latin1'))
    expect(await bundle(project)).toEqual([])
  })

  test('an app that imports only text ships no IR, no runtime and no path, the same wherever it is built', async () => {
    const main =
      "import text from './a.frag'\nimport wgsl from './b.wgsl'\nconsole.log(text.includes('K = .2'), wgsl)"
    const project = createProject({ ...SHADERS, 'b.wgsl': 'fn f() {}', 'main.js': main })
    await bundle(project, { defaultExport: 'source' })
    expect(await output(project)).toBe('true fn f() {}')
    const { transform } = await import('esbuild')
    const { code } = await transform(project.read('out/main.js'), {
      minify: true,
      format: 'esm',
      treeShaking: true,
    })
    expect(code).not.toMatch(/uniformBytes|WebAssembly/)
  })
})

test('the same input gives the same bytes in another folder, with no absolute path', async () => {
  const main = "import * as all from './a.frag'\nimport * as chunk from './f.glsl'\nconsole.log(all, chunk)"
  const projects = [0, 1].map(() =>
    createProject({ ...SHADERS, 'f.glsl': 'float f() { return g(); }', 'main.js': main }),
  )
  for (const project of projects) await bundlers.vite(project)
  expect(projects[0].read('out/main.js')).toBe(projects[1].read('out/main.js'))
  expect(projects[0].read('out/main.js')).not.toMatch(/softshade-/)
})

test('include and exclude choose the files', async () => {
  const project = createProject({ 'a.shader': frag(''), 'main.js': PRINTS_STAGE.replace('.frag', '.shader') })
  await bundlers.vite(project, { include: '**/*.shader' })
  expect(await output(project)).toBe('fragment')
  await expect(bundlers.vite(project, { include: /shader$/, exclude: ['**/a.*'] })).rejects.toThrow()
})

test.each(['rollup', 'esbuild'])(
  '%s finds a shader and a script in folders with `?` in their names',
  async (name) => {
    const project = createProject({
      'why?/a.frag': frag(''),
      'a.frag?raw&/b.js': "import { glsl } from 'unplugin-softshade'\nconsole.log(glsl.source`float f;`)",
      'main.js': `import './a.frag?raw&/b.js'\n${PRINTS_STAGE.replace('./', './why?/')}`,
    })
    await bundlers[name](project)
    expect(await output(project)).toBe('float f;\nfragment')
  },
)

describe.each(['webpack', 'rspack'])('%s', (name) => {
  test('overrules a leftover asset/source rule, but for ?raw and new URL()', async () => {
    const main = `${PRINTS_STAGE}\nimport raw from './a.frag?raw'\nimport { readFileSync } from 'node:fs'
console.log(raw.includes('#include'), readFileSync(new URL('./b.frag', import.meta.url), 'utf8'))`
    const project = createProject({ ...SHADERS, 'b.frag': 'as it is', 'main.js': main })
    await bundlers[name](project, {}, [{ test: /a\.frag$/, type: 'asset/source' }])
    expect(await output(project)).toBe('fragment\ntrue as it is')
  })
})

test("webpack's cache is told of the installed host, whose upgrade changes a shader", async () => {
  const project = createProject({ 'a.frag': frag(''), 'main.js': PRINTS_STAGE }, ['three'])
  const webpack = promisify((await import('webpack')).default)
  const { compilation } = await webpack(webpackConfig(project, [await plugin('webpack')]))
  expect([...compilation.fileDependencies]).toContain(project.path('node_modules/three/package.json'))
})

test('the loader works alone', async () => {
  const project = createProject({
    ...SHADERS,
    'main.js': "import a from './a.frag'\nimport raw from './a.frag?raw'\nconsole.log(a, raw)",
  })
  const rule = {
    test: /\.frag$/,
    loader: 'unplugin-softshade/loader',
    options: { defaultExport: 'source', minify: true },
  }
  await webpackLike((await import('webpack')).default, webpackConfig(project, [], [rule]))
  expect(await output(project)).toMatch(/const float K=.2;[^]*#include/)
})

testRegister(async () => process.execPath)

test('Vitest imports shaders, also through a dependency', async () => {
  const project = createProject(
    {
      'package.json': '{"type":"module","dependencies":{"effects":"1"}}',
      'node_modules/effects/package.json': '{"type":"module","main":"index.js"}',
      'node_modules/effects/index.js': "export { default } from './a.frag'",
      'node_modules/effects/a.frag': frag(''),
      'vitest.config.js': "import glsl from 'unplugin-softshade/vite'\nexport default { plugins: [glsl()] }",
      'a.test.js': `import { expect, test } from 'vitest'
import effect from 'effects'
test('good', () => expect(effect.reflection.stage).toBe('fragment'))
test('bad', () => expect(import('./typo.frag')).rejects.toThrow('tone.glsl:4:10'))`,
    },
    ['vitest'],
  ).withFixture('include')
  const { stdout, stderr } = await project.node(`${CHECKOUT}/node_modules/vitest/vitest.mjs`, 'run')
  expect(stdout + stderr).toMatch(/Tests +2 passed/)
})

describe('watch mode', () => {
  /** Each starts watching, calls `done` after every build with whether it failed, and returns how to stop. */
  const rollupLike = (watcher, done) => {
    watcher.on('event', ({ code }) => (code === 'ERROR' || code === 'BUNDLE_END') && done(code === 'ERROR'))
    return () => watcher.close()
  }
  const webpackWatch = (compiler, done) => {
    const watching = compiler.watch({ aggregateTimeout: 10 }, (_, stats) => done(stats.hasErrors()))
    return () => new Promise((resolve) => watching.close(resolve))
  }
  const watchers = {
    rollup: async ({ path }, plugins, done) =>
      rollupLike(
        (await import('rollup')).watch({ input: path('main.js'), plugins, output: { dir: path('out') } }),
        done,
      ),
    async vite({ root }, plugins, done) {
      const build = {
        outDir: 'out',
        watch: {},
        rolldownOptions: { input: 'main.js', output: { entryFileNames: 'main.js' } },
      }
      return rollupLike(
        await (await import('vite')).build({ root, plugins, logLevel: 'silent', build }),
        done,
      )
    },
    webpack: async (project, plugins, done) =>
      webpackWatch((await import('webpack')).default(webpackConfig(project, plugins)), done),
    rspack: async (project, plugins, done) =>
      webpackWatch((await import('@rspack/core')).rspack(webpackConfig(project, plugins)), done),
    async esbuild({ root }, [glsl], done) {
      const observer = {
        name: 'observer',
        setup: (build) => build.onEnd(({ errors }) => done(errors.length > 0)),
      }
      const config = {
        absWorkingDir: root,
        entryPoints: ['main.js'],
        outdir: 'out',
        bundle: true,
        logLevel: 'silent',
      }
      const context = await (await import('esbuild')).context({ ...config, plugins: [glsl, observer] })
      await context.watch()
      return () => context.dispose()
    },
  }

  test.for(Object.keys(watchers))(
    '%s recovers when an include appears, and follows its edits',
    async (name, { onTestFinished }) => {
      const project = createProject({
        'a.frag': frag('#include "./src/k"'),
        'main.js': "import { source } from './a.frag'\nconsole.log(source)",
      })
      let failed
      onTestFinished(await watchers[name](project, [await plugin(name)], (result) => void (failed = result)))
      await vi.waitFor(() => expect(failed).toBe(true), 20_000)
      for (const variable of ['first', 'second']) {
        // A watcher takes a moment to start after a build, so the edit is made until it is seen.
        await vi.waitFor(
          () => {
            if (!failed && project.read('out/main.js').includes(variable)) return
            project.write('src/k.glsl', `float ${variable};`)
            throw new Error(`${variable} is not in the bundle`)
          },
          { timeout: 20_000, interval: 400 },
        )
      }
      expect(project.read('out/main.js')).toContain('float second;')
    },
  )
})
