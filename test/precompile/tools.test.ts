// Precompiled shaders through the bundlers, `/register` and the command line.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import ts from 'typescript'
import { describe, expect, test } from 'vitest'
import { bundlers } from '../plugin/bundle.ts'
import { CHECKOUT, createProject, frag } from '../plugin/project.ts'

const cli = (project, line) => project.node(`${CHECKOUT}/dist/cli/index.js`, ...line.split(' '))

const CARD = frag('uniform float red; uniform sampler2D photo;', 'vec4(red, texture(photo, vec2(1.25)).gba)')
const DRAW = `const photo = { width: 2, height: 1, data: Uint8Array.of(0, 10, 20, 30, 0, 40, 50, 60) }
console.log(render({ width: 1, height: 1, uniforms: { red: 0.2, photo } }).data.join())`
const [CLAMPED, REPEATED] = ['51,40,50,60\n', '51,10,20,30\n']

/** Only card.frag is drawn. The others are what a project that precompiles everything may also hold. */
const APP = {
  'shaders/card.frag': CARD,
  'unused.frag': frag('uniform float neverDrawn;', 'vec4(neverDrawn)'),
  'mesh.vert': 'void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.); }',
  'mesh.frag':
    '#include <common>\nvarying vec3 n; void main() { gl_FragColor = vec4(n * PI + cameraPosition, 1.); }',
  'lib.glsl': 'float render(float x) { return x; }',
  'main.js': `import { render } from './shaders/card.frag'
import { source as a } from './unused.frag'
import { source as b } from './mesh.vert'
import { source as c } from './mesh.frag'
import { render as own } from './lib.glsl'
globalThis.kept = [a, b, c, own.overloads.length]
${DRAW}`,
}

/** Imports a `.wasm` file as Cloudflare Workers do. */
const WASM_HOST = {
  'hooks.js': `export const load = (url, context, next) => url.endsWith('.wasm')
  ? { format: 'module', shortCircuit: true, source: \`import { readFileSync } from 'node:fs'
      export default new WebAssembly.Module(readFileSync(new URL(import.meta.url)))\` }
  : next(url, context)`,
  'host.js': "import { register } from 'node:module'\nregister('./hooks.js', import.meta.url)",
}

const wasmFilesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.wasm'))

describe.each(Object.keys(bundlers))('%s', (bundler) => {
  test('inlines the wasm', async () => {
    const project = createProject(APP)
    await bundlers[bundler](project, { precompile: true })
    expect(await project.node('out/main.js')).toMatchObject({ stdout: CLAMPED, stderr: '' })
    // webpack and Rspack leave that to their minifiers, which are off here.
    if (!bundler.endsWith('pack')) expect(project.read('out/main.js').match(/0061736d/g)).toHaveLength(1)
  })

  test('imports it as a file', async () => {
    const project = createProject({ ...APP, ...WASM_HOST })
    await bundlers[bundler](project, {
      precompile: true,
      wasm: 'file',
      samplers: { photo: { wrap: 'repeat' } },
    })
    expect(await project.node('--import', './host.js', 'out/main.js')).toMatchObject({
      stdout: REPEATED,
      stderr: '',
    })
    expect(project.read('out/main.js')).not.toContain('0061736d')
    expect(wasmFilesIn(project.path('out'))).toHaveLength(1)
  })
})

test('/register precompiles the files that the globs name', async () => {
  const project = createProject({
    ...APP,
    'softshade.config.js': "export default { precompile: 'shaders/*', wasm: 'file' }",
    'main.js': `${APP['main.js']}\nconsole.log('render' in (await import('./unused.frag')))`,
  })
  expect((await project.node('--import', 'unplugin-softshade/register', 'main.js')).stdout).toBe(
    `${CLAMPED}false\n`,
  )
})

describe('softshade build', () => {
  const files = {
    'card #1.frag': CARD,
    'main.js': `import { render } from './out/card %231.frag.js'\n${DRAW}`,
  }

  test.each([
    ['', CLAMPED, 0],
    [' --wasm file --wrap repeat --filter mipmap', REPEATED, 2],
  ])('writes modules that need no package:%s', async (flags, drawn, count) => {
    const project = createProject({ ...files, ...WASM_HOST })
    expect((await cli(project, `build . --out out${flags}`)).stdout).toBe('Built 1 shader into out\n')
    rmSync(project.path('node_modules/unplugin-softshade'))
    expect(await project.node('--import', './host.js', 'main.js')).toMatchObject({
      stdout: drawn,
      stderr: '',
    })
    expect(wasmFilesIn(project.path('out'))).toHaveLength(count)
  })

  test("writes nothing after a fault, or over a person's file", async () => {
    const project = createProject({
      'a.frag': CARD,
      'b.frag': frag('', 'oops'),
      'sub/a.frag': CARD,
      'mine/a.frag.js': '// mine',
    })
    expect((await cli(project, 'build a.frag b.frag --out out')).status).toBe(1)
    expect((await cli(project, 'build a.frag sub --out out')).stderr).toMatch(/a.frag and sub\/a.frag/)
    expect(existsSync(project.path('out'))).toBe(false)
    expect((await cli(project, 'build a.frag --out mine')).stderr).toMatch(/a.frag.js was not generated/)
    expect(readdirSync(project.path('mine'))).toEqual(['a.frag.js'])
  })
})

test('`dts` and `softshade build` type `render`', async () => {
  const uses = (from) => `import { render } from '${from}'
import type { Texture } from 'unplugin-softshade'
const size = { width: 1, height: 1 }
export const data: Uint8ClampedArray = render({ ...size, uniforms: { red: 1, photo: new ImageData(1, 1) } }).data
// @ts-expect-error
render({ ...size, uniforms: { rde: 1 } })
// @ts-expect-error
render({ ...size, uniforms: { photo: {} as Texture } })`
  const project = createProject({
    'card.frag': CARD,
    'softshade.config.js': 'export default { precompile: true }',
    'a.ts': uses('./card.frag'),
    'b.ts': uses('./out/card.frag.js'),
  })
  await Promise.all([cli(project, 'types'), cli(project, 'build card.frag --out out')])
  const program = ts.createProgram([project.path('a.ts'), project.path('b.ts')], {
    module: ts.ModuleKind.NodeNext,
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowArbitraryExtensions: true,
    types: [],
  })
  expect(ts.getPreEmitDiagnostics(program).map(({ messageText }) => messageText)).toEqual([])
})

test('softshade inspect --kernel shows the sweeps', async () => {
  const project = createProject({ 'rings.frag': readFileSync(`${CHECKOUT}/test/bench/rings.frag`) })
  expect((await cli(project, 'inspect rings.frag --kernel')).stdout).toMatch(
    /Kernel \(\d+ bytes of wasm[^]*Part[^]*Sweep\[columns\][^]*Sweep\[quads\][^]*StorePairs/,
  )
})
