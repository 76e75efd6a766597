import { createPlayer } from 'unplugin-softshade/passes'
import { probe } from 'unplugin-softshade/probe'
import { describe, expect, onTestFinished, test } from 'vitest'
import { withEmbeddedTexels } from '../../src/plugin/passes/texels.ts'
import { probedShaderOf } from '../../src/plugin/probe.ts'
import { viteConfig } from '../plugin/bundle.ts'
import { build, CHECKOUT, createProject, errors, pixel } from '../plugin/project.ts'
import { FEEDBACK, FILES, testImportsIn } from './imports.ts'
import { COUNTER, exportOf, floats, image, input, paints, pngOf, redsOf, texel } from './toy.ts'

async function playerOf(files, options) {
  const built = await withEmbeddedTexels(await build(files))
  expect(errors(built)).toEqual([])
  return createPlayer(JSON.parse(JSON.stringify(built.shader)), { width: 1, height: 1, ...options })
}
const facesNamed = (names) => Object.fromEntries(names.map((name, face) => [name, pngOf([[face + 1]])]))
const RAYS =
  'vec3[](vec3(1, 0, 0), vec3(-1, 0, 0), vec3(0, 1, 0), vec3(0, -1, 0), vec3(0, 0, 1), vec3(0, 0, -1))[int(p.x)]'

describe("VS Code's lines", () => {
  test.each([
    ['as they are', FEEDBACK],
    ['with a byte order mark and CRLF', `\uFEFF${FEEDBACK.replaceAll('\n', '\r\n')}`],
    ['by the name of the file itself', FEEDBACK.replace('self', 'file://./a.glsl')],
    ['unquoted, and as a file', FEEDBACK.replace('"self"', 'file://self')],
    ['beside one in a comment', `// #iChannel0 "gone.png"\n${FEEDBACK}`],
  ])('feed a shader its last frame, %s', async (_, text) => {
    expect((await playerOf({ 'a.glsl': text })).render({ frame: 4 }).data[0]).toBe(5)
  })

  test('run the files that they name first, from includes too, and a cycle reads the last frame', async () => {
    const player = await playerOf({
      'a.glsl': `#include "sub/wires.glsl"\n${paints(`vec4(${texel(7)}.xy, iChannelResolution[7].x, 0)`)}`,
      'sub/wires.glsl': '#iChannel7 "file://b.glsl"',
      'sub/b.glsl': `#iChannel0 "file://c.glsl"\n#iChannel1 "file://d.glsl"\n${paints(`vec4(${texel(0)}.x + 1., ${texel(1)}.x, 0, 0)`)}`,
      'sub/c.glsl': `#iChannel0 "file://b.glsl"\n${paints(`2. * ${texel(0)}`)}`,
      'sub/d.glsl': 'void main() { gl_FragColor = vec4(iGlobalFrame); }',
    })
    expect(floats(player, { frame: 2 })).toEqual([7, 2, 1, 1])
  })

  test.each([
    ['', [15, 15]],
    ['#iChannel0::WrapMode "Clamp"', [20, 10]],
    ['#iChannel0::MagFilter "Nearest"\n#iChannel0::MinFilter "Nearest"', [20, 10]],
  ])('sample an image upright, by default linearly and repeating: %s', async (lines, expected) => {
    const text = `#iChannel0 "file://my photo.png"\n${lines}\n${paints('texture(iChannel0, vec2(0, p.x < 1. ? .001 : .999))')}`
    const player = await playerOf({ 'a.glsl': text, 'my photo.png': pngOf([[10], [20]]) }, { width: 2 })
    expect(redsOf(player.render().data)).toEqual(expected)
  })

  test("find a cube's faces", async () => {
    const text = `#iChannel0 "file://sky_{}.png"\n#iChannel0::Type "CubeMap"\n${paints(`textureLod(iChannel0, ${RAYS}, 0.)`)}`
    const faces = facesNamed('px nx py ny pz nz'.split(' ').map((name) => `sky_${name}.png`))
    expect(redsOf((await playerOf({ 'a.glsl': text, ...faces }, { width: 6 })).render().data)).toEqual([
      1, 2, 3, 4, 5, 6,
    ])
  })

  test('declare uniforms with values, which `render` takes as ever', async () => {
    const lines =
      '#iUniform float a = .2 in { 0.0, 5.0 } step 0.1 // why\n#iUniform color3 b = color3(.4)\n#iUniform vec2 c in { vec2(.6, 0), 1 }'
    const built = await build({ 'a.glsl': `${lines}\nvoid main() { gl_FragColor = vec4(a, b.z, c.x, 0); }` })
    expect([pixel(built), pixel(built, { a: 1 })]).toEqual([
      [51, 102, 153, 255],
      [255, 102, 153, 255],
    ])
  })

  test('give the keyboard', async () => {
    const player = await playerOf({
      'a.glsl': `#iKeyboard\n${paints('vec4(isKeyDown(Key_F2), isKeyReleased(Key_F2), isKeyToggled(Key_Z), 0)')}`,
    })
    expect([[113], [90]].map((keys) => floats(player, { keys }).join(''))).toEqual(['1001', '0111'])
  })

  test.each([
    ['#iChannel0', /a.glsl:1: expected "self"/],
    ['#iChannel0::Wrap "Repeat"', /one of MagFilter, MinFilter, WrapMode, Type/],
    ['#iChannel0::WrapMode "Twice"', /"Repeat", "Clamp", "Mirror"/],
    ['#iUniform float a', /a type, a name and a value/],
    ['#iChannel0 "file://gone.glsl"', /a.glsl:1: cannot find the shader "gone.glsl"/],
    ['#iChannel0 "file://typo.glsl"', /typo.glsl:2: no variable named `oops`/],
    ['#iChannel0 "file://chunk.glsl"', /is no pass/],
    ['#iChannel0 "file://torn.png"', /cannot read the image .*torn.png/],
  ])('%s is an error', async (line, message) => {
    const files = {
      'a.glsl': `${line}\n${paints(texel(0))}`,
      'typo.glsl': paints('oops'),
      'chunk.glsl': 'float f;',
      'torn.png': pngOf([[1]]).subarray(0, 40),
    }
    expect(errors(await withEmbeddedTexels(await build(files)))).toEqual([expect.stringMatching(message)])
  })

  test('fetch nothing, and take a copy that lies beside the shader', async () => {
    const text = `#iChannel0 "https://example.invalid/a/photo.png?v=2"\n${paints(texel(0))}`
    const { diagnostics, dependencies } = await build({ 'a.glsl': text })
    expect(diagnostics).toMatchObject([
      {
        severity: 'warning',
        code: 'missing-input',
        line: 1,
        message: expect.stringContaining('save https://example.invalid/a/photo.png?v=2 beside'),
      },
    ])
    expect([...dependencies.missing][0]).toMatch(/photo\.png$/)
    expect((await playerOf({ 'a.glsl': text, 'photo.png': pngOf([[9]]) })).render().data[0]).toBe(9)
  })
})

describe("an export's files", () => {
  test('a cube and a volume are found beside it', async () => {
    const header = Buffer.from(Uint32Array.of(0x4e4942, 1, 1, 2, 1).buffer)
    const sky = input('cubemap', '/media/a/sky.png', { vflip: 'false' })
    const color = `textureLod(iChannel0, ${RAYS}, 0.) + texture(iChannel1, vec3(.75))`
    const files = {
      'toy.json': JSON.stringify(exportOf(image(color, sky, input('volume', '/media/a/noise.bin')))),
      'media/a/noise.bin': Buffer.concat([header, Buffer.of(0, 100)]),
      ...facesNamed(['', '_1', '_2', '_3', '_4', '_5'].map((end) => `sky${end}.png`)),
    }
    expect(redsOf((await playerOf(files, { width: 6 })).render().data)).toEqual([
      101, 102, 103, 104, 105, 106,
    ])
  })

  test('none is looked for outside its folder', async () => {
    const json = JSON.stringify(exportOf(image(texel(0), input('texture', '../private.png'))))
    const { diagnostics, dependencies } = await build({ 'toys/toy.json': json, 'private.png': pngOf([[1]]) })
    expect([diagnostics.map(({ code }) => code), dependencies.read.size]).toEqual([['missing-input'], 0])
  })
})

test('a pass can be probed with the buffers of any frame', async () => {
  const player = createPlayer(probedShaderOf(await build({ 'toy.json': JSON.stringify(COUNTER) })), {
    width: 1,
    height: 1,
  })
  const { shader, options } = player.stopAt('Buffer A', { frame: 6 })
  expect(probe(shader, { ...options, pixel: [0, 0] }).color).toEqual([7, 7, 7, 7])
  expect([...player.render().data]).toEqual([7, 7, 7, 255])
})

describe('as an import', () => {
  testImportsIn('vite', 'rspack')

  test('in Node, by `import` and by `require`, beside the plain JSON', async () => {
    const required =
      "console.log(require('./toy.json?shadertoy').default.passes.length, require('./toy.json').ver)"
    const project = createProject({ ...FILES, 'main.cjs': required })
    const results = await Promise.all(
      ['main.js', 'main.cjs'].map((main) => project.node('--import', 'unplugin-softshade/register', main)),
    )
    expect(results.map(({ stdout, stderr }) => stdout || stderr)).toEqual(['103,3\n', '2 0.1\n'])
  })

  test("in Vite's dev server, which serves no export that it may not", async () => {
    const project = createProject(
      Object.fromEntries([
        ...Object.entries(FILES).map(([name, text]) => [`app/${name}`, text]),
        ['other.json', FILES['toy.json']],
      ]),
    )
    const { createServer } = await import('vite')
    const server = await createServer({
      ...(await viteConfig(project)),
      root: project.path('app'),
      optimizeDeps: { noDiscovery: true },
      server: {
        middlewareMode: true,
        ws: false,
        watch: null,
        fs: { allow: [project.path('app'), CHECKOUT] },
      },
    })
    onTestFinished(() => server.close())
    const url = /"(\/toy\.json[^"]*)"/.exec((await server.transformRequest('/main.js')).code)[1]
    expect((await server.transformRequest(url.replace('?import', ''))).code).toContain('"passes":')
    expect((await server.ssrLoadModule('/toy.json?shadertoy')).default.passes).toHaveLength(2)
    await expect(server.transformRequest(`/@fs${project.path('other.json')}?shadertoy`)).rejects.toThrow(
      /may not be served/,
    )
  })
})
