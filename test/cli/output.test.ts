import { expect, test } from 'vitest'
import { outputOf } from '../../src/cli/output.ts'

const outputFor = (shader, flags) => outputOf(shader, { frames: 1, start: 0, ...flags })

test.each([
  ['100%done.frag', {}, '100%done.png'],
  ['a%d.frag', { frames: 2 }, 'a%d-0007.png'],
  ['a.frag.glsl', { format: 'webp' }, 'a.webp'],
  ['a.frag', { total: 9 }, 'a-0007.png'],
  ['a.frag', { output: '100%done.png' }, '100%done.png'],
  ['a.frag', { output: 'my%20docs/%04d.png', frames: 2 }, 'my%20docs/0007.png'],
  ['a.frag', { output: 'my%20docs/$&.JPG', frames: 2 }, 'my%20docs/$&-0007.JPG'],
  ['a.frag', { output: '%d0%b0/f%d_a.png' }, '%d0%b0/f7_a.png'],
  ['a.frag', { output: '50%%d/a.png', frames: 2 }, '50%d/a-0007.png'],
])('%s with %j puts frame 7 in %s', (shader, flags, path) => {
  expect(outputFor(shader, flags).pathOf(7)).toBe(path)
})

test.each([
  [{ output: 'a.mp4' }, 'ffmpeg'],
  [{ output: 'a.png', format: 'jpeg' }, 'named as png'],
  [{ output: 'a.png', quality: 50 }, 'JPEG and WebP'],
  [{ output: 'a.png', raw: true }, 'takes no --output'],
])('%j is refused', (flags, message) => {
  expect(() => outputFor('a.frag', flags)).toThrow(message)
})
