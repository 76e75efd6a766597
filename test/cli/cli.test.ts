import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs'
import { PNG } from 'pngjs'
import { native } from 'unplugin-softshade/native'
import { describe, expect, test, vi } from 'vitest'
import { BUILT_IN_NAMES } from '../../src/plugin/hosts/index.ts'
import { CHECKOUT, createProject, frag } from '../plugin/project.ts'

const CLI = `${CHECKOUT}/dist/cli/index.js`
const cli = (project, line) => project.node(CLI, ...line.split(' '))
const pixels = (project, name) => [...PNG.sync.read(readFileSync(project.path(name))).data]
const CLOCK = frag(
  'uniform float u_time; uniform vec2 tint; uniform vec2 resolution;',
  'vec4(u_time, tint, resolution.x)',
)

describe('check', () => {
  test('prints frames, each fault once, and fails', async () => {
    const project = createProject().withFixture('include')
    project.write('sub/again.frag', project.read('typo.frag').replace('"tone', '"../tone'))
    project.write('sub/inline.ts', "import { glsl } from 'unplugin-softshade'\nglsl`void main() { oops(); }`")
    const { status, stdout } = await cli(project, 'check *.frag sub')
    expect(status).toBe(1)
    expect(stdout).toMatch(
      /missing.frag:5:1: error[^]*tone.glsl:4:10: error.*\n.*smoothstpe.*\n.*\^{10}[^]*inline.ts:2:20/,
    )
    expect(stdout).toContain('3 errors and 0 warnings in 4 files')
  })

  test('takes the options from a config and flags, and prints JSON', async () => {
    const project = createProject({
      'softshade.config.js': "export default { host: { '*.vert': 'three' } }",
      'a.vert': '#include "@/k"\nvoid main() { gl_Position = vec4(position, K * float(N)); }',
      'lib/k.glsl': 'const float K = 1.;',
    })
    expect(await cli(project, 'check --json --alias @=lib -D N=2')).toMatchObject({
      status: 0,
      stdout: '[]\n',
    })
    const { status, stdout } = await cli(project, 'check --json --alias @=lib --strict')
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      [{ severity: 'warning', file: 'a.vert', line: 2 }],
    ])
  })

  test('takes a folder whose name looks like a glob, and passes over declarations', async () => {
    const project = createProject({ 'app/[id]/(ui)/a.frag': CLOCK })
    await cli(project, 'types')
    expect((await cli(project, 'check app/[id]/(ui)')).stdout).toBe('0 errors and 0 warnings in 1 file\n')
  })

  test('a `?` in a path is no query', async () => {
    const project = createProject({
      'why?/bad.frag': frag('', 'nope()'),
      'a.js?raw/b?.frag': CLOCK,
      'c.frag?.txt': '',
    })
    expect((await cli(project, 'check')).stdout).toContain('1 error and 0 warnings in 2 files')
  })

  test('a pattern that matches nothing is no success', async () => {
    expect(await cli(createProject(), 'check **/*.frag')).toMatchObject({
      status: 2,
      stderr: 'error: no shader matches **/*.frag\n',
    })
  })
})

describe('render', () => {
  test('writes a PNG named after the shader', async () => {
    const project = createProject({ 'a.frag': CLOCK })
    await cli(project, 'render a.frag -s 1x1 -t 0.2 -u tint=.4,0.6')
    expect(pixels(project, 'a.png')).toEqual([51, 102, 153, 255])
  })

  test('writes a numbered sequence, or pipes raw frames', async () => {
    const project = createProject({ 'a.frag': CLOCK })
    await cli(project, 'render a.frag -s 1 -n 2 --start 1 --fps 5 -o out/f%02d.png')
    expect(readdirSync(project.path('out')).map((name) => [name, pixels(project, `out/${name}`)[0]])).toEqual(
      [
        ['f01.png', 51],
        ['f02.png', 102],
      ],
    )
    const { bytes } = await cli(project, 'render a.frag -s 1 -n 2 --fps 5 --raw')
    expect([...bytes]).toEqual([0, 0, 0, 255, 51, 0, 0, 255])
  })

  test('samples a texture upright', async () => {
    const data = Buffer.from([255, 0, 0, 255, 0, 0, 255, 255])
    const project = createProject({
      'in.png': PNG.sync.write({ width: 1, height: 2, data }),
      'a.glsl':
        'void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iChannelResolution[0].xy); }',
    })
    const { stderr } = await cli(project, 'render a.glsl -s 1x2 --texture iChannel0=in.png')
    expect(stderr).toBe('Wrote a.png\n')
    expect(pixels(project, 'a.png')).toEqual([...data])
  })

  test.each([
    ['typo.frag', 1, 'tone.glsl:4:10'],
    ['a.frag -u tnit=1,2', 2, 'tnit'],
    ['a.frag --texture t=a.frag', 2, 'cannot read the image a.frag'],
    ['a.frag -s 0x4', 2, 'WIDTHxHEIGHT'],
    ['a.frag --texture t=no.png', 2, 'cannot read the image no.png: no such file'],
    ['endless.glsl -s 1 --loop-budget 9', 2, 'raise --loop-budget'],
    ['a.frag --wrap tile', 2, 'mirrored-repeat'],
    ['a.frag -c no.js', 2, 'there is no file no.js'],
    ['a.frag -o out.png/sub/a.png', 2, 'cannot write out.png/sub/a.png: not a directory'],
  ])('%s fails, and leaves the old picture', async (args, status, message) => {
    const project = createProject({
      'a.frag': CLOCK,
      'out.png': 'old',
      'endless.glsl': 'void mainImage(out vec4 c, vec2 p) { for (;;) c += p.x; }',
    }).withFixture('include')
    expect(await cli(project, `render -o out.png ${args}`)).toMatchObject({
      status,
      stderr: expect.stringContaining(message),
    })
    expect(project.read('out.png')).toBe('old')
  })

  test('the default name does not replace a texture, and a sampler without one warns', async () => {
    const photo = PNG.sync.write({ width: 1, height: 1, data: Buffer.from([1, 2, 3, 4]) })
    const project = createProject({
      'a.png': photo,
      'a.frag': frag('uniform sampler2D t;', 'texture(t, vec2(0)).wzyx'),
    })
    expect(await cli(project, 'render a.frag --texture t=./a.png')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('would replace the input ./a.png'),
    })
    expect(pixels(project, 'a.png')).toEqual([1, 2, 3, 4])
    expect((await cli(project, 'render a.frag -s 1 -o b.png')).stderr).toContain('`t` reads as black')
  })

  test('no frame of a sequence replaces a texture, unless that is asked for', async () => {
    const photo = PNG.sync.write({ width: 1, height: 1, data: Buffer.from([1, 2, 3, 4]) })
    const project = createProject({
      'a-0001.png': photo,
      'a.frag': frag('uniform sampler2D t;', 'texture(t, vec2(0)).wzyx'),
    })
    const line = 'render a.frag -s 1 -n 3 --texture t=a-0001.png'
    expect((await cli(project, line)).status).toBe(2)
    expect([existsSync(project.path('a-0000.png')), pixels(project, 'a-0001.png')]).toEqual([
      false,
      [1, 2, 3, 4],
    ])
    await cli(project, `${line} --overwrite-input`)
    expect(pixels(project, 'a-0001.png')).toEqual([4, 3, 2, 1])
  })

  test('`progress` runs over the whole of a sequence that is drawn in parts', async () => {
    const project = createProject({ 'a.frag': frag('uniform float progress;', 'vec4(progress)') })
    const line = 'render a.frag -s 1 --raw -n 3 --start 3'
    expect((await cli(project, `${line} --total 6`)).bytes.filter((_, at) => at % 4 === 0).join()).toBe(
      '153,204,255',
    )
    expect(await cli(project, line)).toMatchObject({ status: 2, stderr: expect.stringContaining('--total') })
  })

  test.each([
    ['', 128],
    [' --filter nearest', 255],
  ])('a texture that is drawn small is averaged by default%s', async (flag, red) => {
    // White in the middle, where a tap without mipmaps falls.
    const data = Buffer.alloc(8 * 4, 0).fill(255, 2 * 4, 6 * 4)
    const project = createProject({
      'in.png': PNG.sync.write({ width: 8, height: 1, data }),
      'a.frag': frag('uniform sampler2D t; in vec2 uv;', 'texture(t, uv)'),
    })
    expect((await cli(project, `render a.frag -s 1 --raw --texture t=in.png${flag}`)).bytes[0]).toBe(red)
  })

  test('warns of each uniform and input that is used and not set', async () => {
    const project = createProject({
      'a.frag': frag(
        `struct Lamp { float glow, size; }; uniform Lamp lamps[1]; uniform Fog { float near, far; } fog;
        uniform float time, gain, idle, weights[2]; in vec2 uv; in vec3 normal;`,
        'vec4(normal, uv.x + time + gain + weights[1] + lamps[0].glow + lamps[0].size + fog.near + fog.far)',
      ),
    })
    const { status, stderr } = await cli(
      project,
      'render a.frag -s 1 --raw -u lamps=[{"glow":1}] -u weights=1,2 -u fog.near=1',
    )
    expect([status, stderr.match(/(?<=`)\S+(?=`)/g)]).toEqual([
      0,
      ['lamps[0].size', 'gain', 'fog.far', 'normal'],
    ])
  })

  describe('--engine', () => {
    const draw = (project, preload, ...flags) =>
      project.node('--import', preload, CLI, ...'render a.frag -s 8x8 -t 0.5 --raw'.split(' '), ...flags)
    const FILES = {
      'a.frag': frag('uniform float time;', 'vec4(sin(gl_FragCoord.xy * time), 0, 1)'),
      // Tells whether machine code was made for the shader: five blocks are mapped just to start the engine.
      'spy.js': `import { createRequire } from 'node:module'
        const require = createRequire('${CLI}')
        const koffi = require('koffi')
        let mapped = 0
        const counting = (func, text) => (...args) => ((mapped += text.includes('mprotect')), func(...args))
        const load = (name) => ({ func: (text) => counting(koffi.load(name).func(text), text) })
        require.cache[require.resolve('koffi')].exports = { ...koffi, load }
        process.on('exit', () => console.error(mapped > 5 ? 'native' : 'other'))`,
      'no-koffi.js': `import Module from 'node:module'
        const resolve = Module._resolveFilename
        Module._resolveFilename = (name, ...rest) => resolve(name === 'koffi' ? 'not-installed' : name, ...rest)`,
    }

    test.skipIf(native.fallback)('is native by default, and every engine gives the same bytes', async () => {
      const project = createProject(FILES)
      const choices = [[], ...['native', 'wasm', 'interpreter'].map((name) => ['--engine', name])]
      const results = await Promise.all(choices.map((flags) => draw(project, './spy.js', ...flags)))
      expect(results.map(({ stderr }) => stderr.trim().split('\n').at(-1))).toEqual([
        'native',
        'native',
        'other',
        'other',
      ])
      expect(results[0].bytes.length).toBe(256)
      for (const { bytes } of results) expect(bytes).toEqual(results[0].bytes)
    })

    test('without koffi is wasm, and says why native is refused', async () => {
      const project = createProject(FILES)
      expect(await draw(project, './no-koffi.js')).toMatchObject({
        status: 0,
        stderr: '',
        bytes: { length: 256 },
      })
      expect(await draw(project, './no-koffi.js', '--engine', 'native')).toMatchObject({
        status: 2,
        stderr: expect.stringMatching(/native engine cannot run here\. .*(koffi|Linux|generator)/),
      })
    })
  })

  test('without sharp, says what to install and still pipes frames', async () => {
    const hook =
      "export const resolve = (name, at, next) => next(name === 'sharp' ? 'not-installed' : name, at)"
    const project = createProject({
      'a.frag': frag(''),
      'hook.js': hook,
      'hide.js': "import { register } from 'node:module'; register('./hook.js', import.meta.url)",
    })
    const render = (...flags) =>
      project.node('--import', './hide.js', CLI, 'render', 'a.frag', '-s', '1', ...flags)
    expect(await render()).toMatchObject({ status: 2, stderr: expect.stringContaining('npm install sharp') })
    expect([...(await render('--raw')).bytes]).toEqual([255, 255, 255, 255])
  })

  test('writes through a link, and keeps the mode', async () => {
    const project = createProject({ 'a.frag': CLOCK, 'public/real.png': 'old' })
    symlinkSync('public/real.png', project.path('a.png'))
    chmodSync(project.path('a.png'), 0o640)
    const { mode } = statSync(project.path('a.png'))
    await cli(project, 'render a.frag -s 1')
    expect(pixels(project, 'public/real.png')).toEqual([0, 0, 0, 255])
    expect(statSync(project.path('a.png')).mode).toBe(mode)
  })

  test.runIf(process.platform === 'linux')(
    'a folder that cannot be made, as in one that is deleted, is an error',
    async () => {
      const project = createProject({ 'a.frag': CLOCK })
      project.write(
        'gone.config.js',
        "import fs from 'node:fs'\nexport default { onComplete() { fs.mkdirSync('x'); process.chdir('x'); fs.rmdirSync('../x') } }",
      )
      expect(
        await cli(project, 'render a.frag -c gone.config.js -u tint=0,0 --threads 1 -s 1 -o sub/deep/a.png'),
      ).toMatchObject({
        status: 2,
        stderr: 'error: cannot write sub/deep/a.png: no such file or directory\n',
      })
    },
  )

  test('an interrupted sequence leaves only whole files', async () => {
    const project = createProject({ 'a.frag': CLOCK })
    const child = spawn(process.execPath, [CLI, ...'render a.frag -s 64 -n 100000 -o out/a.png'.split(' ')], {
      cwd: project.root,
    })
    const exited = once(child, 'exit')
    await vi
      .waitUntil(() => existsSync(project.path('out/a-0002.png')), 30_000)
      .finally(() => child.kill('SIGINT'))
    expect(await exited).toEqual([null, 'SIGINT'])
    for (const name of readdirSync(project.path('out'))) {
      expect([/^a-\d{4}\.png$/.test(name), pixels(project, `out/${name}`).length]).toEqual([
        true,
        64 * 64 * 4,
      ])
    }
  })
})

test('inspect shows the interface, the IR beside its source, and counts', async () => {
  const project = createProject({ 'a.frag': frag('uniform float gain;', 'vec4(sqrt(gain))') })
  expect((await cli(project, 'inspect a.frag')).stdout).toMatch(
    /Uniforms\n.*float +gain[^]*sqrt\(gain\)[^]*Instructions[^]*1 +\w*sqrt/i,
  )
  expect(JSON.parse((await cli(project, 'inspect a.frag --json')).stdout).reflection.uniforms[0].name).toBe(
    'gain',
  )
})

test('types writes declarations without a build', async () => {
  const project = createProject({ 'src/a.frag': CLOCK })
  expect((await cli(project, 'types --out .types')).stdout).toBe('Declared 1 shader\n')
  expect(project.read('.types/src/a.d.frag.ts')).toContain('"u_time"?: number')
})

test('the help names the hosts that --host takes', async () => {
  const { stdout } = await cli(createProject(), 'check --help')
  const listed = /--host <name> +one of ([^(]+)/.exec(stdout)[1].trim().split(/,\s+/)
  expect(listed).toEqual(BUILT_IN_NAMES)
})
