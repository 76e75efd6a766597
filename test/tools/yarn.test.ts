import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CHECKOUT, frag } from '../plugin/project.ts'
import { APP, DRAWN, VITE_CONFIG } from './app.ts'
import { succeed } from './install.ts'
import { projectWith } from './project.ts'

test("Yarn's Plug'n'Play gives three's chunks and packages' includes", async () => {
  const project = await projectWith(
    { '@yarnpkg/cli-dist': '4.19.0' },
    {
      ...APP,
      'yarn.lock': '',
      'three.frag': '#include <common>\nvoid main() { gl_FragColor = vec4(pow2(PI)); }',
      'noise.frag': frag(
        '#include "glsl-noise/simplex/2d.glsl"\n#pragma glslify: n = require(glsl-noise/classic/2d)',
        'vec4(snoise(vec2(.5)) + n(vec2(.5)))',
      ),
      'main.js': `import three from './three.frag'\nimport noise from './noise.frag'\n${APP['main.js']}\nconsole.log(!!three.code, !!noise.code)`,
      'vite.config.js': VITE_CONFIG,
      'bundle.js': `import glsl from 'unplugin-softshade/webpack'
import webpack from 'webpack'
webpack({ mode: 'development', entry: './main.js', output: { filename: 'main.cjs' }, plugins: [glsl()] }, (error, stats) => console.log(error ?? stats.toString('errors-warnings')))`,
      'serve.js': `const server = await (await import('vite')).createServer({ server: { middlewareMode: true, ws: false }, optimizeDeps: { noDiscovery: true } })
console.log((await server.transformRequest('/noise.frag')).code.includes('float snoise'))
await server.close()`,
    },
  )
  rmSync(project.path('node_modules'), { recursive: true })
  const packed = await succeed(
    'npm',
    ['pack', '--ignore-scripts', '--silent', '--pack-destination', project.root],
    CHECKOUT,
  )
  const dependencies = {
    'unplugin-softshade': `file:./${packed.trim().split('\n').at(-1)}`,
    'glsl-noise': '0.0.0',
    three: '0.188.0',
    vite: '8.4.6',
    webpack: '5.114.5',
  }
  project.write('package.json', JSON.stringify({ type: 'module', dependencies }))
  const registry = new URL(await succeed('npm', ['config', 'get', 'registry'], project.root))
  const variables = {
    YARN_NPM_REGISTRY_SERVER: registry.href.replace(/\/$/, ''),
    YARN_UNSAFE_HTTP_WHITELIST: registry.hostname,
    YARN_ENABLE_TELEMETRY: '0',
    YARN_ENABLE_IMMUTABLE_INSTALLS: '0',
  }
  const yarn = (...args) =>
    succeed(
      process.execPath,
      [project.installed('@yarnpkg/cli-dist/bin/yarn.js'), ...args],
      project.root,
      variables,
    )
  await yarn('install')

  const printed = `${DRAWN}\ntrue true\n`
  await yarn('vite', 'build', '--ssr', 'main.js')
  expect(await yarn('node', 'dist/main.js')).toBe(printed)
  expect(await yarn('node', 'serve.js')).toMatch(/^true$/m)
  expect((await yarn('node', 'bundle.js')).trim()).toBe('webpack compiled successfully')
  expect(await yarn('node', 'dist/main.cjs')).toBe(printed)
  expect(await yarn('node', '--import', 'unplugin-softshade/register', 'main.js')).toBe(printed)
  await yarn('softshade', 'check', 'three.frag', 'noise.frag')
})
