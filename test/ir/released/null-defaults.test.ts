// Modules that version 0.1.0 compiled, in which JSON made `null` of infinite and NaN defaults. That version refused to run them.
import { readFileSync } from 'node:fs'
import { bindFunction } from 'unplugin-softshade/functions'
import { render } from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'

const stored = JSON.parse(readFileSync(new URL('null-defaults.json', import.meta.url), 'utf8'))

test.each([
  { uniforms: {}, numbers: [0, 0, 0, 0.5], bytes: [0, 0, 0, 128] },
  { uniforms: { limits: [Infinity, 1, 0, 1] }, numbers: [Infinity, 1, 0, 1], bytes: [255, 255, 0, 255] },
])('a default of null reads as 0, unless the uniform is set: $uniforms', ({ uniforms, numbers, bytes }) => {
  const [shader, read] = [stored['limits.frag'].module, stored['limits.glsl'].module]
  expect(shader.reflection.uniforms[0].default).toEqual([null, null, null, 0.5])
  expect([...render(shader, { width: 1, height: 1, uniforms }).data]).toEqual(bytes)
  expect(bindFunction(read, { uniforms })()).toEqual(numbers)
})
