import { join } from 'node:path'
import { createServer } from 'vite'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { readPage } from '../docs/examples.ts'
import { CHECKOUT, frag } from '../plugin/project.ts'
import { launchChromium } from './chromium.ts'

let server, browser, page
const faults = []

beforeAll(async () => {
  const root = join(CHECKOUT, 'playground')
  server = await createServer({ root, logLevel: 'silent', server: { port: 0, host: '127.0.0.1' } })
  browser = await launchChromium()
  // With reduced motion it starts paused, so that pictures can be compared.
  page = await browser.newPage({ viewport: { width: 1300, height: 800 }, reducedMotion: 'reduce' })
  page.on('pageerror', (error) => faults.push(error))
  await page.goto((await server.listen()).resolvedUrls.local[0])
  await page.selectOption('#size', '320')
})
afterEach(() => expect(faults).toEqual([]))
afterAll(() => Promise.all([browser?.close(), server?.close()]))

const poll = (read) => expect.poll(read, { timeout: 30_000, interval: 20 })

async function picture() {
  await page.waitForSelector('#screen[aria-busy=false]')
  expect(await page.textContent('#failure')).toBe('')
  const read = (canvas) => [...canvas.getContext('2d').getImageData(0, 0, 320, 180).data].join()
  return (await page.$eval('#picture', read)).split(',').map(Number)
}

async function pictureOn(engine) {
  await page.click(`[name=${engine}]`)
  const bytes = await picture()
  expect(await page.textContent(`[name=${engine}] strong`)).toMatch(/^[\d.]+ ms$/)
  return bytes
}

async function openDemo(demo) {
  await page.click(`[href="#${demo}"]`)
  await page.waitForSelector(`[href="#${demo}"][aria-current]`)
}

async function type(text) {
  await page.focus('#source .cm-content')
  await page.keyboard.press('ControlOrMeta+a')
  await page.keyboard.insertText(text)
}

const pixelAt = (x, y) =>
  page.$eval('#picture', (canvas, at) => [...canvas.getContext('2d').getImageData(...at, 1, 1).data], [x, y])
const firstPixel = () => pixelAt(0, 0)
const textOf = (selector) => () => page.textContent(selector)
const control = (name) => page.locator(`#controls [aria-label="${name}"]`)
const focused = () => page.evaluate('document.activeElement.textContent')
const meanDistance = (a, b) => a.reduce((sum, byte, i) => sum + Math.abs(byte - b[i]), 0) / a.length

test('every demo draws its thumbnail', async () => {
  await page.waitForSelector('#gallery a:last-child .drawn')
  const shades = await page.$$eval('#gallery canvas', (all) =>
    all.map((canvas) => new Set(canvas.getContext('2d').getImageData(0, 0, 192, 108).data).size),
  )
  expect(shades).toHaveLength(7)
  expect(Math.min(...shades)).toBeGreaterThan(150)
})

test.each(['halftone', 'knot'])('the engines agree on %s, and WebGL nearly does', async (demo) => {
  await openDemo(demo)
  const wasm = await pictureOn('wasm')
  expect(meanDistance(await pictureOn('threads'), wasm)).toBe(0)
  expect(meanDistance(await pictureOn('interpreter'), wasm)).toBe(0)
  expect(meanDistance(await pictureOn('webgl'), wasm)).toBeLessThan(1.5)
})

test('an edit gives diagnostics, or else new IR, controls and pixels', async () => {
  await openDemo('silk')
  await page.click('[name=wasm]')
  await type(frag('', 'vec4(smoothstpe(0., 1., .5))'))
  expect(await page.textContent('#verdict .error')).toMatch(/^5:24 .*did you mean `smoothstep`/)
  expect(await page.textContent('.cm-lintRange-error')).toBe('smoothstpe')

  await type(
    frag(
      'uniform float red; // 0 to 2 = 0.4\nuniform vec3 blue; // = #000033',
      'vec4(red * red, blue.gb, 1)',
    ),
  )
  await poll(firstPixel).toEqual([41, 0, 51, 255])
  expect(await page.textContent('#ir')).toContain('FMul')
  await page.getByLabel('red', { exact: true }).first().fill('1')
  await poll(firstPixel).toEqual([255, 0, 51, 255])
})

test('an endless shader ends in a message, even on WebGL, and a heavy one gives way to the next edit', async () => {
  const looping = (condition) =>
    frag(
      `float f() { float x = gl_FragCoord.x; for (int i = 0; ${condition}; i++) x = sin(x); return x; }`,
      'vec4(f())',
    )
  await page.click('[name=webgl]')
  await type(looping('x > -2.'))
  await poll(() => page.textContent('#failure')).toContain('silk.frag: a loop did not end')

  await page.click('[name=wasm]')
  await type(looping('i < 1900000'))
  await page.waitForSelector('#ir :text("1900000")')
  await page.waitForSelector('#screen[aria-busy=true]')
  await type(frag('', 'vec4(0, 1, 0, 1)'))
  await poll(firstPixel).toEqual([0, 255, 0, 255])
})

test('on WebGL, a loop that is endless in some pixels or for some setting ends in a message, and undo mends it', async () => {
  const looping = (loop) =>
    frag(
      `uniform float by; // 0 to 1 = 1\nfloat f() { float size = .2; ${loop}; return size; }`,
      'vec4(f(), 0, 0, 1)',
    )
  await page.click('[name=webgl]')
  await type(looping('for (float t = 0.; t < 1.; t += by) size += .2'))
  await poll(firstPixel).toEqual([102, 0, 0, 255])
  await control('by').fill('0')
  await poll(textOf('#verdict')).toMatch(/^Not drawn: silk.frag: a loop did not end/)
  await control('by').fill('0.5')
  await poll(firstPixel).toEqual([153, 0, 0, 255])

  await type(looping('float x = gl_FragCoord.x; while (x > 100.) size += sin(size)'))
  await poll(textOf('#failure')).toContain('a loop did not end')
  await page.keyboard.press('ControlOrMeta+z')
  await poll(textOf('#verdict')).toMatch(/^Compiled/)
  expect((await picture()).slice(0, 4)).toEqual([153, 0, 0, 255])
})

test("on WebGL, the README's shader and GLSL ES 1.00 draw, and a discarded pixel is cleared", async () => {
  await type(/^```glsl\n([^]*?)^```/m.exec(readPage('README.md'))[1])
  await page.waitForSelector('#ir :text("distance")')
  expect(meanDistance(await picture(), await pictureOn('wasm'))).toBeLessThan(0.5)

  await page.click('[name=webgl]')
  await type(`#extension GL_OES_standard_derivatives : enable
    precision highp float; varying vec2 uv; uniform bool hole;
    void main() { if (hole) discard; gl_FragColor = vec4(step(.5, uv), fwidth(gl_FragCoord.x) * .2, 1); }`)
  await poll(firstPixel).toEqual([0, 255, 51, 255])
  await control('hole').check()
  await poll(firstPixel).toEqual([0, 0, 0, 0])
})

test('a shader from Shadertoy draws with time, size and the mouse, on WebGL too', async () => {
  await type(`void mainImage(out vec4 c, vec2 p) {
    c = vec4(iGlobalTime / 20., p.x / iResolution.x, iMouse.z < 0. && p.x < iMouse.x, 0); }`)
  await poll(firstPixel).toEqual([51, 0, 0, 255])
  expect(await page.locator('#controls input').count()).toBe(0)
  const { x, y, width } = await page.locator('#picture').boundingBox()
  await page.mouse.move(x + 20, y + 20)
  await page.mouse.down()
  await page.mouse.move(x + width / 2, y + 20)
  await page.mouse.up()
  await poll(() => pixelAt(150, 0)).toEqual([51, 120, 255, 255])
  expect(await pixelAt(170, 0)).toEqual([51, 136, 0, 255])
  expect(await page.isVisible('#probe'), 'a drag is no click').toBe(false)
  expect(meanDistance(await picture(), await pictureOn('wasm'))).toBeLessThan(0.1)
})

test('a click shows the pixel’s values beside the code, and they follow the controls and the arrows', async () => {
  await type(
    frag(
      'uniform float k; // 0 to 400 = 0\nfloat f(float x) { return sqrt(x - k); }',
      'vec4(f(floor(gl_FragCoord.x)))',
    ),
  )
  await control('k').waitFor()
  const { width } = await page.locator('#picture').boundingBox()
  await page.click('#picture', { position: { x: (width * 100.5) / 320, y: 30 } })
  const notes = () => page.$$eval('[data-note]', (all) => all.map((line) => line.dataset.note))
  await poll(notes).toEqual(['return 10', 'o = vec4(10, 10, 10, 10)'])
  expect(await page.textContent('#steps')).toContain('f(x = 100) -> 10')
  await page.keyboard.press('ArrowLeft')
  await control('k').fill('101')
  await poll(textOf('#finding')).toContain('First NaN: silk.frag:5:27: sqrt(-2) = NaN')
  await page.click('#unprobe')
  expect([await notes(), await page.isVisible('#ir')]).toEqual([[], true])
})

test('a range comment that cannot be read gets a warning, and a small value its digits', async () => {
  await type(frag('uniform float fine; // = 0.001\nuniform int n; // = lots', 'vec4(fine, n, 0, 1)'))
  await poll(textOf('#verdict')).toBe('5:16  `n`: expected a number after `=`')
  expect(await page.textContent('#controls output')).toBe('0.001')
})

test('the IR is never that of another file', async () => {
  await openDemo('julia')
  await type('oops')
  await page.waitForSelector('#verdict .error')
  await openDemo('silk')
  await page.waitForSelector('#ir :text("fine")')
  await openDemo('julia')
  await page.waitForSelector('#verdict .error')
  expect([await page.textContent('#ir'), await page.locator('#ir .lit').count()]).toEqual(['', 0])
})

test('edits and controls outlast a reload, a link shares them and spares other work, and Reset restores both', async () => {
  const tinted = (blue) =>
    frag('uniform float zoom; // 0.5 to 4 = 1.15', `vec4(zoom / 4., 0, ${blue}, 1) /* é */`)
  await type(tinted(0.2))
  await poll(firstPixel).toEqual([73, 0, 51, 255])
  await control('zoom').fill('4')
  await page.click('#share')
  await page.waitForURL(/#julia\/./)
  const link = page.url()

  await type(tinted(0.4))
  await control('zoom').fill('0.8')
  await page.reload()
  await page.selectOption('#size', '320')
  await poll(firstPixel).toEqual([51, 0, 102, 255])

  await page.goto(link)
  await poll(firstPixel).toEqual([255, 0, 51, 255])
  await page.click('#notice a')
  await poll(firstPixel).toEqual([51, 0, 102, 255])
  await page.goto(link.slice(0, -9))
  await poll(textOf('#notice')).toContain('damaged')

  await page.press('#reset', 'Enter')
  await control('rounds').waitFor()
  expect([await control('zoom').inputValue(), await focused()]).toEqual(['1.15', 'Reset'])
  expect(await page.getAttribute('#reset', 'aria-disabled')).toBe('true')
})

test('a tab keeps the focus, and each editor has a name and a focus ring', async () => {
  await openDemo('knot')
  await page.press('#tabs button:last-child', 'Enter')
  expect(await focused()).toBe('knot.vert')
  for (const name of ['Source of knot.vert', 'IR of the shader']) {
    await page.getByRole('textbox', { name }).focus()
    const outline = (editor) => getComputedStyle(editor).outline
    await poll(() => page.$eval(`.cm-editor:has([aria-label="${name}"])`, outline)).toContain('solid 2px')
  }
})

test('on a phone nothing sticks out, and a failed link is told under the editor', async () => {
  await page.setViewportSize({ width: 360, height: 740 })
  await page.press('#tabs button:first-child', 'Enter')
  await type(frag('in vec4 missing;', 'missing'))
  await poll(textOf('#verdict')).toMatch(/^Not drawn: .*`missing`/)
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360)
})

test.each([667, 844])('a phone held sideways, %i wide, gets an editor of 12 lines or more', async (width) => {
  await page.setViewportSize({ width, height: 375 })
  expect((await page.locator('#source').boundingBox()).height).toBeGreaterThan(12 * 20)
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width)
})
