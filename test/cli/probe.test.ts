import { PNG } from 'pngjs'
import { expect, test } from 'vitest'
import { projectOf, readPage } from '../docs/examples.ts'
import { CHECKOUT, createProject } from '../plugin/project.ts'

const cli = (project, line) => project.node(`${CHECKOUT}/dist/cli/index.js`, ...line.split(' '))
const SESSIONS = [...readPage('docs/debugging.md').matchAll(/^\$ softshade (.*)\n([^]*?)^```/gm)]

test.each([0, 1])('the manual shows what its command %i prints', async (index) => {
  const [, line, shown] = SESSIONS[index]
  expect(await cli(projectOf('docs/debugging.md'), line)).toMatchObject({ status: 0, stdout: shown })
})

test("the manual's test fails with the place of the NaN", async () => {
  const project = projectOf('docs/debugging.md')
  const { stderr } = await project.node('--import', 'unplugin-softshade/register', 'dome.test.js')
  expect(stderr).toContain('First NaN: dome.frag:9:10: sqrt(')
})

test("it takes render's flags, and follows a three shader through an include", async () => {
  const png = new PNG({ width: 1, height: 1 })
  png.data.set([51, 102, 153, 255])
  const project = createProject(
    {
      'a.frag': `#include <common>\n#include "lib/tone.glsl"\nuniform sampler2D map; uniform float uTime; varying vec2 vUv;
        void main() {\n gl_FragColor = vec4(texture2D(map, vUv).rg, tone(pow2(uTime)), GAIN);\n}`,
      'lib/tone.glsl': '\ufefffloat tone(float x) {\r\n  return log(x - 4.);\r\n}',
      'map.png': PNG.sync.write(png),
    },
    ['three'],
  )
  const flags = '-s 4x4 -t 1 --start 2 --fps 2 --texture map=map.png -D GAIN=1. -o unwritten.png --json'
  const { stdout, stderr } = await cli(project, `probe a.frag --pixel 1,2 ${flags}`)
  expect(stderr).toBe('')
  expect(JSON.parse(stdout)).toMatchObject({
    bytes: [51, 102, 0, 255],
    steps: [{ name: 'pow2', result: { value: 4 }, steps: [] }, { name: 'tone' }, { name: 'gl_FragColor' }],
    firstInfinity: { file: 'lib/tone.glsl', line: 2, result: { value: '-Infinity' }, within: [{ line: 5 }] },
  })
  expect(() => project.read('unwritten.png')).toThrow()
  expect(JSON.parse((await cli(project, `probe a.frag ${flags}`)).stdout)).toMatchObject({
    infinities: [{ file: 'lib/tone.glsl', line: 2, pixels: 16 }],
    neverRan: [],
  })
})

test.each([
  ['--pixel 640,0', 'outside the picture, whose last is 639,359'],
  ['--pixel 3', 'Expected X,Y'],
])('%s is refused', async (flags, message) => {
  const { status, stderr } = await cli(projectOf(), `probe rings.frag ${flags}`)
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)])
})
