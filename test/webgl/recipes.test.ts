import { join } from 'node:path'
import { PNG } from 'pngjs'
import { expect, test } from 'vitest'
import { projectOf } from '../docs/examples.ts'
import { CHECKOUT } from '../plugin/project.ts'

const recipes = (...packages) => projectOf('docs/webgl.md', packages)

/** A square with a green texture, as a .glb file. */
function squareModel() {
  const image = new PNG({ width: 1, height: 1 })
  image.data.set([0, 255, 0, 255])
  const corners = Buffer.from(Float32Array.of(-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0).buffer)
  const png = PNG.sync.write(image)
  const json = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, mode: 5, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }],
    textures: [{ source: 0 }],
    images: [{ bufferView: 1, mimeType: 'image/png' }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 4, type: 'VEC3', min: [-1, -1, 0], max: [1, 1, 0] },
    ],
    bufferViews: [
      { buffer: 0, byteLength: corners.length },
      { buffer: 0, byteOffset: corners.length, byteLength: png.length },
    ],
    buffers: [{ byteLength: corners.length + png.length }],
  }
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer)
  const chunk = (type, data) => {
    const padded = Buffer.concat([data, Buffer.alloc(-data.length & 3, ' ')])
    return Buffer.concat([word(padded.length), Buffer.from(type), padded])
  }
  const body = Buffer.concat([
    chunk('JSON', Buffer.from(JSON.stringify(json))),
    chunk('BIN\0', Buffer.concat([corners, png])),
  ])
  return Buffer.concat([Buffer.from('glTF'), word(2), word(12 + body.length), body])
}

test('the recipe for a thumbnail draws a textured model', async () => {
  const project = recipes('three', 'sharp')
  project.write('model.glb', squareModel())
  project.write(
    'main.js',
    `import { openAsBlob } from 'node:fs'
    import { thumbnail } from './thumbnail.js'
    process.stdout.write(await thumbnail(await (await openAsBlob('model.glb')).arrayBuffer(), 32))`,
  )
  const { bytes, stderr } = await project.node('main.js')
  expect(stderr).toBe('')
  const { data } = PNG.sync.read(bytes)
  const [red, green, blue, alpha] = data.subarray((16 * 32 + 16) * 4)
  expect([red < 50, green > 150, blue < 50, alpha, data[3]]).toEqual([true, true, true, 255, 0])
})

test('the recipe for a snapshot notices a change', async () => {
  const project = recipes('three', 'vitest')
  const vitest = [join(CHECKOUT, 'node_modules/vitest/vitest.mjs'), 'run', 'material']
  expect((await project.node(...vitest, '--update')).status).toBe(0)
  project.write('material.test.js', project.read('material.test.js').replace('0.4', '0.41'))
  expect((await project.node(...vitest)).stderr).toMatch(/Snapshot .* mismatched/)
})

test('the recipe for switching from headless-gl reads its pixels', async () => {
  const project = recipes()
  project.write('main.js', "import { pixels } from './headless.js'; process.stdout.write(pixels)")
  expect([...(await project.node('main.js')).bytes]).toEqual([255, 0, 0, 255, 255, 0, 0, 255])
})
