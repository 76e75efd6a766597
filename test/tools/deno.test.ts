import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { APP, DRAWN, FAULT, FAULTY_INCLUDE, VITE_CONFIG } from './app.ts'
import { succeed } from './install.ts'
import { projectWith } from './project.ts'

test('Deno runs Vite with the plugin, the bundle, and the command', async () => {
  const project = await projectWith(
    { deno: '2.9.6', vite: '8.4.6' },
    { ...APP, 'vite.config.js': VITE_CONFIG },
  )
  const platform = `${process.platform}-${process.arch}${process.platform === 'linux' ? '-glibc' : ''}`
  const binary = join(
    dirname(createRequire(project.path('main.js')).resolve(`@deno/${platform}/package.json`)),
    'deno',
  )
  const deno = (...args) =>
    succeed(binary, ['run', '-A', '--node-modules-dir=manual', ...args], project.root, {
      DENO_NO_UPDATE_CHECK: '1',
    })
  const build = () => deno(project.installed('vite/bin/vite.js'), 'build', '--ssr', 'main.js')
  await build()
  expect(await deno('dist/main.js')).toBe(`${DRAWN}\n`)
  project.write('lib/k.glsl', FAULTY_INCLUDE)
  await expect(build()).rejects.toThrow(FAULT)
  await expect(deno('node_modules/unplugin-softshade/dist/cli/index.js', 'check')).rejects.toThrow(FAULT)
})
