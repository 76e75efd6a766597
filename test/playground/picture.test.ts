import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { PNG } from 'pngjs'
import { build } from 'vite'
import { expect, test } from 'vitest'
import { CHECKOUT, createProject } from '../plugin/project.ts'

test('the playground, bundled for Node, writes a picture of an imported shader', async () => {
  const { path, node } = createProject({}, ['pngjs'])
  await build({
    root: join(CHECKOUT, 'playground'),
    logLevel: 'silent',
    build: { ssr: 'picture.ts' },
    environments: { ssr: { build: { outDir: path('out') } } },
  })
  expect(await node('out/picture.js')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Wrote picture.png'),
  })
  const { width, height, data } = PNG.sync.read(readFileSync(path('picture.png')))
  expect([width, height]).toEqual([1280, 720])
  const redAt = (x, y) => data[(y * width + x) * 4]
  expect(redAt(726, 317), 'the sun').toBeGreaterThan(250)
  expect(redAt(100, 460), 'the shore').toBeLessThan(60)
})
