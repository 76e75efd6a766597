// A stored module with the ops that format 2 adds, and its picture at 32x32. The file stands for modules that people have
// published, so it never changes.
import { readFileSync } from 'node:fs'
import { render } from 'unplugin-softshade/runtime'
import { expect, test } from 'vitest'

const { shader, picture } = JSON.parse(
  readFileSync(new URL('../../fixtures/format-2/released.json', import.meta.url), 'utf8'),
)

test.each(['wasm', 'interpreter'])('a module of format 2 still gives its picture on %s', (engine) => {
  const { data } = render(shader, { width: 32, height: 32, engine })
  expect(shader.format).toBe(2)
  expect(Buffer.from(data).toString('base64')).toBe(picture)
})
