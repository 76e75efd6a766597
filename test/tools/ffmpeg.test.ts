// Video through the command line's pipes. It needs `ffmpeg`, as from Debian's package.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readPage } from '../docs/examples.ts'
import { CHECKOUT, createProject, frag, run } from '../plugin/project.ts'

const NEGATIVE = frag('uniform sampler2D image; in vec2 uv;', 'vec4(1. - texture(image, uv).rgb, 1)')
const RAW = '-f rawvideo -pix_fmt rgba'

function shell(project, line) {
  const commands = `softshade() { "$NODE" "$CLI" "$@"; }; ffmpeg() { command ffmpeg -v error "$@"; }`
  const env = { NODE: process.execPath, CLI: `${CHECKOUT}/dist/cli/index.js` }
  return run('bash', ['-o', 'pipefail', '-c', `${commands}\n${line}`], project.root, env)
}
const bytesOf = (project, name) => readFileSync(project.path(name))
const clip = (size, frames) => `ffmpeg -f lavfi -i testsrc=size=${size}:rate=30 -frames:v ${frames}`

test("every frame comes out as ffmpeg's own filter makes it", async () => {
  const project = createProject({ 'a.frag': NEGATIVE })
  const line = `${clip('333x187', 40)} ${RAW} - | tee in.rgba | softshade render a.frag -s 333x187 --texture image=- --raw > ours.rgba
    ffmpeg ${RAW} -s 333x187 -i in.rgba -vf negate ${RAW} theirs.rgba`
  expect(await shell(project, line)).toMatchObject({ status: 0, stderr: '' })
  expect(bytesOf(project, 'ours.rgba').length).toBe(40 * 333 * 187 * 4)
  expect(bytesOf(project, 'ours.rgba').equals(bytesOf(project, 'theirs.rgba'))).toBe(true)
})

test("the manual's pipe turns one video into another", async () => {
  const project = createProject({ 'crt.frag': NEGATIVE })
  const pipe = /^ffmpeg -i in\.mp4[^`]*/m.exec(readPage('docs/cli.md'))[0]
  const count =
    'ffprobe -v error -count_frames -show_entries stream=width,height,nb_read_frames -of csv=p=0 out.mp4'
  const result = await shell(project, `${clip('1280x720', 12)} -pix_fmt yuv420p in.mp4\n${pipe}\n${count}`)
  expect(result).toMatchObject({ status: 0, stderr: '', stdout: '1280,720,12\n' })
})

test('an upright clip is fitted between bars, and an endless one is left after --frames', async () => {
  const project = createProject({ 'a.frag': NEGATIVE })
  const source = `ffmpeg -f lavfi -i color=white:size=90x160 ${RAW} - 2> /dev/null`
  const flags = '-s 64x32 --input-size 90x160 --fit contain -n 3 --texture image=- --raw'
  const { status, bytes } = await shell(
    project,
    `set +o pipefail; ${source} | softshade render a.frag ${flags}`,
  )
  expect([status, bytes.length]).toEqual([0, 3 * 64 * 32 * 4])
  const row = Array.from({ length: 64 }, (_, x) => (bytes[x * 4] > 127 ? '.' : '#')).join('')
  expect(row).toBe('.'.repeat(23) + '#'.repeat(18) + '.'.repeat(23))
})
