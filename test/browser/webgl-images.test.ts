// Uploads of an `<img>`, beside those of Chromium's own WebGL.
import { build } from 'esbuild'
import { PNG } from 'pngjs'
import sharp from 'sharp'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { expectClose } from '../runtime/harness.ts'
import { launchChromium } from './chromium.ts'

const [width, height] = [3, 2]
const pixelsWith = (alphas: number[]) =>
  Buffer.from(alphas.flatMap((alpha, at) => [200 - 30 * at, 100 + 20 * at, 50 + 10 * at, alpha]))
const OPAQUE = pixelsWith([255, 255, 255, 255, 255, 255])
const FADING = pixelsWith([255, 200, 128, 40, 3, 0])

const untagged = (pixels = OPAQUE) => sharp(pixels, { raw: { width, height, channels: 4 } })
const inP3 = (pixels = OPAQUE) => untagged(pixels).withIccProfile('p3')
const linearPng = () => PNG.sync.write(Object.assign(new PNG({ width, height }), { data: OPAQUE, gamma: 1 }))

let browser, script
beforeAll(async () => {
  browser = await launchChromium()
  const contents = `import { installWebGL } from './src/webgl/index.ts'; installWebGL({ force: true })`
  const { outputFiles } = await build({ stdin: { contents, resolveDir: '.' }, bundle: true, write: false })
  script = outputFiles[0].text
})
afterAll(() => browser.close())

async function upload({ file, converts = false, premultiplies = false, flips = false, space = 'srgb' }) {
  const image = new Image()
  image.src = URL.createObjectURL(new Blob([Uint8Array.from(file)]))
  await image.decode()
  const gl = document.createElement('canvas').getContext('webgl2')
  gl.unpackColorSpace = space
  gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, converts ? gl.BROWSER_DEFAULT_WEBGL : gl.NONE)
  gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, premultiplies)
  gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, flips)
  const texture = gl.createTexture()
  gl.bindTexture(gl.TEXTURE_2D, texture)
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image)
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer())
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0)
  const texels = new Uint8Array(image.width * image.height * 4)
  gl.readPixels(0, 0, image.width, image.height, gl.RGBA, gl.UNSIGNED_BYTE, texels)
  return [...texels]
}

/** The texels in Chromium's WebGL, and then in ours. `change` is a script that runs between the two. */
async function uploads(file: Buffer, settings = {}, change = '') {
  const page = await browser.newPage()
  const theirs = await page.evaluate(upload, { file: [...file], ...settings })
  await page.addScriptTag({ content: `${change};${script}` })
  const ours = await page.evaluate(upload, { file: [...file], ...settings })
  await page.close()
  return { theirs, ours }
}

test.each([
  ['a PNG with a profile', () => inP3().png().toBuffer()],
  ['a PNG with a gamma', linearPng],
  ['a JPEG with a profile', () => inP3().jpeg().toBuffer()],
  ['a WebP with a profile', () => inP3().webp({ lossless: true }).toBuffer()],
])('the colours of %s are converted only if that is asked for', async (_, encode) => {
  const file = await encode()
  const [kept, converted] = [await uploads(file), await uploads(file, { converts: true })]
  expect(kept.theirs).not.toEqual(converted.theirs)
  expect(kept.ours).toEqual(kept.theirs)
  expectClose(converted.ours, converted.theirs, 1)
})

test('with no conversion, `unpackColorSpace` has no effect', async () => {
  const { ours, theirs } = await uploads(await untagged().png().toBuffer(), { space: 'display-p3' })
  expect(ours).toEqual([...OPAQUE])
  expect(ours).toEqual(theirs)
})

test('an unconverted image is premultiplied and flipped', async () => {
  const file = await inP3(FADING).png().toBuffer()
  const { ours, theirs } = await uploads(file, { premultiplies: true, flips: true })
  expect(ours).toEqual(theirs)
})

test('an unconverted image has straight alpha, as nearly as premultiplied bytes allow', async () => {
  const { ours, theirs } = await uploads(await inP3(FADING).png().toBuffer())
  for (let at = 0; at < theirs.length; at += 4)
    expectClose(ours.slice(at, at + 4), theirs.slice(at, at + 4), Math.round(127.5 / theirs[at + 3]))
})

test.each([2, 3, 4, 5, 6, 7, 8])('an unconverted image follows EXIF orientation %i', async (orientation) => {
  const file = await untagged().withMetadata({ orientation, icc: 'p3' }).jpeg().toBuffer()
  // Chromium converts an image that it has to turn, whatever is asked. So it gets one whose profile it cannot find.
  const plain = Buffer.from(file.toString('latin1').replace('ICC_PROFILE', 'NOT_PROFILE'), 'latin1')
  expect((await uploads(file)).ours).toEqual((await uploads(plain)).theirs)
})

test.each([
  ['has no frames', 'delete window.VideoFrame'],
  ['copies frames later', 'VideoFrame.prototype.copyTo = () => new Promise(() => {})'],
])('a browser that %s gives the converted colours', async (_, change) => {
  const file = await inP3().png().toBuffer()
  const { ours } = await uploads(file, {}, change)
  expectClose(ours, (await uploads(file, { converts: true })).theirs, 1)
})
