// Stored modules with what format 2 adds, and their pictures at 32x32: one is pruned, and one passes uniform values to a
// function. The files stand for modules that people have published, so they never change.
import { readFileSync } from 'node:fs'
import { render } from 'unplugin-softshade/runtime'
import { describe, expect, test } from 'vitest'

describe.each(['released.json', 'called.json'])('%s of format 2', (name) => {
  const { shader, uniforms, picture } = JSON.parse(
    readFileSync(new URL(`../../fixtures/format-2/${name}`, import.meta.url), 'utf8'),
  )

  test.each(['wasm', 'interpreter'])('still gives its picture on %s', (engine) => {
    const { data } = render(shader, { width: 32, height: 32, uniforms, engine })
    expect(shader.format).toBe(2)
    expect(Buffer.from(data).toString('base64')).toBe(picture)
  })
})
