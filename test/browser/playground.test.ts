import { join } from 'node:path'
import { createServer } from 'vite'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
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

const poll = (read) => expect.poll(read, { timeout: 30_000 })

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

const firstPixel = () =>
  page.$eval('#picture', (canvas) => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data])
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

test('nothing sticks out of a phone’s screen', async () => {
  await page.setViewportSize({ width: 360, height: 740 })
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360)
})
