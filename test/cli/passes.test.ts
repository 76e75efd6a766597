import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { COUNTER, exportOf, image, input, paints, pngOf, reds, redsOf, texel } from '../passes/toy.ts'
import { CHECKOUT, createProject, frag } from '../plugin/project.ts'

/** Runs a command with `piped` as its standard input. */
function cli(project, line, piped) {
  const args = [`${CHECKOUT}/dist/cli/index.js`, ...line.split(' '), '--threads', '1']
  const env = { ...process.env, NO_COLOR: '1' }
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: project.root,
    input: piped,
    env,
  })
  return { status, stdout, reds: redsOf(stdout), stderr: String(stderr) }
}
const COPY = frag('uniform sampler2D image;', 'texelFetch(image, ivec2(gl_FragCoord), 0)')
const framesOf = (...frames) => Buffer.concat(frames.map((rows) => reds(rows).data))

describe('several passes', () => {
  test('--start runs the earlier frames first, for `render` and for `probe`', () => {
    const project = createProject({ 'toy.json': JSON.stringify(COUNTER) })
    expect(cli(project, 'render toy.json -s 1 --start 7 -n 2 --raw')).toMatchObject({
      reds: [8, 9],
      stderr: '',
    })
    expect(String(cli(project, 'probe toy.json -s 1 --start 7 --pixel 0,0').stdout)).toContain('0.03137')
  })

  test('a missing image says which flag supplies it', () => {
    const json = exportOf(image(`${texel(0)} + iMouse`, input('texture', '/media/a/wood.jpg')))
    const project = createProject({ 'toy.json': JSON.stringify(json), 'mine.png': pngOf([[5]]) })
    expect(cli(project, 'render toy.json')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(
        /^error: toy.json#Image, iChannel0: .* or give it as --texture wood.jpg=FILE\n$/,
      ),
    })
    const { stdout, stderr } = cli(
      project,
      'render toy.json -s 1 --raw --texture wood.jpg=mine.png -u iMouse=0,1,0,0',
    )
    expect([[...stdout], stderr]).toEqual([[5, 255, 0, 255], ''])
  })

  test('the picture does not replace an image that a channel reads', () => {
    const project = createProject({
      'a.glsl': `#iChannel0 "file://a.png"\n${paints(texel(0))}`,
      'a.png': pngOf([[5]]),
    })
    expect(cli(project, 'render a.glsl').stderr).toContain('would replace the input')
  })
})

describe('frames from standard input', () => {
  test('are drawn until they end, into feedback too', () => {
    const project = createProject({ 'sum.glsl': `#iChannel0 "self"\n${paints(`${texel(0)} + ${texel(1)}`)}` })
    const piped = framesOf([[1], [10]], [[2], [20]], [[3], [30]])
    expect(cli(project, 'render sum.glsl -s 1x2 --texture iChannel1=- --raw', piped)).toMatchObject({
      status: 0,
      stderr: '',
      reds: [1, 10, 3, 30, 6, 60],
    })
  })

  test('that stop in the middle are an error, after the whole ones are written', () => {
    const project = createProject({ 'a.frag': COPY })
    const { status, stderr } = cli(
      project,
      'render a.frag -s 2x1 --texture image=- -o out/%d.png',
      framesOf([[1, 2]], [[3, 4]], [[5]]),
    )
    expect([status, stderr]).toEqual([2, expect.stringContaining('ends 4 bytes into a 2x1 frame of 8')])
    expect(readdirSync(project.path('out'))).toEqual(['0.png', '1.png'])
  })
})

test('--fit covers the picture with one texture, and fits another inside it', () => {
  const text = frag('uniform sampler2D a, b; in vec2 uv;', 'vec4(texture(a, uv).r, texture(b, uv).ra, 1)')
  const project = createProject({ 'a.frag': text, 'wide.png': pngOf([[10, 20, 30, 40, 50]]) })
  const line =
    'render a.frag -s 3x1 --raw --texture a=wide.png --texture b=- --input-size 1x1 --fit cover --fit b=contain'
  expect([...cli(project, line, framesOf([[99]])).stdout]).toEqual([
    20, 0, 0, 255, 30, 99, 255, 255, 40, 0, 0, 255,
  ])
})

test('--floats writes what the shader did, here from a cube', () => {
  const faces = Object.fromEntries(
    'e w u d n s'.split(' ').map((name) => [`${name}.png`, pngOf([[name === 'd' ? 255 : 0]])]),
  )
  const text = frag('uniform samplerCube sky;', 'vec4(texture(sky, vec3(0, -1, 0)).r * 9., -2, .5, 0)')
  const { stdout } = cli(
    createProject({ 'a.frag': text, ...faces }),
    'render a.frag -s 1 --raw --floats --texture sky={}.png',
  )
  expect([...new Float32Array(Uint8Array.from(stdout).buffer)]).toEqual([9, -2, 0.5, 0])
})
