// Test runners run code in a realm of their own, with other typed arrays and fewer globals.
import { expect, test } from 'vitest'
import { bundlers } from '../plugin/bundle.ts'
import { frag } from '../plugin/project.ts'
import { VITE_CONFIG } from './app.ts'
import { projectWith } from './project.ts'

const SHADER = frag(
  'uniform sampler2D image; uniform vec2 tint; uniform Block { float alpha; };',
  'vec4(texture(image, vec2(.5)).r, tint, alpha)',
)

/** The arrays come from the test's realm, and from Node's. */
const TESTS = `import { Buffer } from 'node:buffer'
import { createTexture, render } from 'unplugin-softshade/runtime'
test.each(['wasm', 'interpreter'])('%s', (engine) => {
  for (const data of [new Uint8Array([51, 0, 0, 255]), new Uint8ClampedArray([51, 0, 0, 255]), Buffer.from([51, 0, 0, 255])]) {
    const image = createTexture({ width: 1, height: 1, data, context: contexts[engine] })
    const uniforms = { image, tint: new Float32Array([0.4, 0.6]), Block: new Float32Array([0.8, 0, 0, 0]).buffer }
    expect([...render(shader, { width: 1, height: 1, context: contexts[engine], uniforms }).data]).toEqual([51, 102, 153, 204])
  }
})`
const CONTEXTS = `import { createContext } from 'unplugin-softshade/runtime'
const contexts = { wasm: createContext({ engine: 'wasm' }), interpreter: createContext({ engine: 'interpreter' }) }`

test.each(['node', 'jsdom'])('Jest, in its %s environment', async (environment) => {
  const project = await projectWith(
    { jest: '30.5.2', 'jest-environment-jsdom': '30.5.2' },
    {
      'a.frag': SHADER,
      'main.js': "export { default } from './a.frag'",
      'a.test.js': `import shader from './out/main.js'\n${CONTEXTS}\n${TESTS}`,
    },
  )
  await bundlers.rollup(project)
  const config = JSON.stringify({ testEnvironment: environment, transform: {} })
  const jest = [project.installed('jest/bin/jest.js'), '--runInBand', '--no-watchman', '--config', config]
  const { stderr } = await project.node('--experimental-vm-modules', ...jest)
  expect(stderr).toMatch(/Tests: +2 passed, 2 total/)
})

test.each([
  ['jsdom', 'forks'],
  ['node', 'vmThreads'],
  ['jsdom', 'vmThreads'],
])('Vitest, with %s and %s', async (environment, pool) => {
  const project = await projectWith(
    { vitest: '4.1.12', jsdom: '26.1.0' },
    {
      'a.frag': SHADER,
      'vite.config.js': VITE_CONFIG,
      'a.test.js': `import shader from './a.frag'\n${CONTEXTS}\n${TESTS}`,
    },
  )
  const flags = ['--globals', '--environment', environment, '--pool', pool]
  const { stdout, stderr } = await project.node(project.installed('vitest/vitest.mjs'), 'run', ...flags)
  expect(stdout + stderr).toMatch(/Tests +2 passed \(2\)/)
})
