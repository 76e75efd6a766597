import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { PNG } from 'pngjs'
import { describe, expect, test } from 'vitest'
import { CHECKOUT } from '../plugin/project.ts'
import { cardPhotos, expectCard } from './card.ts'
import { distanceFromRings, projectOf, readPage } from './examples.ts'

const REGISTER = ['--import', 'unplugin-softshade/register']
const CLI = join(CHECKOUT, 'dist/cli/index.js')
const pngAt = (project, name) => PNG.sync.read(readFileSync(project.path(name)))
/** The arguments of the README's command that starts so. */
const argumentsOf = (start) => new RegExp(`^${start} (.*?) +#`, 'm').exec(readPage('README.md'))[1].split(' ')

async function succeed(project, ...args) {
  const result = await project.node(...args)
  expect(result.status, result.stderr + result.stdout.slice(0, 2000)).toBe(0)
  return result
}

describe('the README', () => {
  test.each([
    ['script', argumentsOf('node')],
    ['command line', [CLI, ...argumentsOf('npx softshade')]],
  ])('gives a picture from its %s', async (_, args) => {
    const project = projectOf()
    await succeed(project, ...args)
    const picture = pngAt(project, 'rings.png')
    expect([picture.width, picture.height]).toEqual([512, 512])
    expect(distanceFromRings(picture, 1.5)).toBeLessThan(0.51)
  })

  test('shows the error that its slip gives', async () => {
    const project = projectOf()
    project.write('rings.frag', project.read('rings.frag').replace('distance', 'distanse'))
    const shown = /^```\n(rings\.frag:[^]*?)\n```/m.exec(readPage('README.md'))[1]
    expect((await project.node(...argumentsOf('node'))).stderr).toContain(shown)
  })
})

test('the runtime page draws its triangle', async () => {
  const project = projectOf('docs/runtime.md')
  project.write(
    'main.js',
    "import { picture } from './triangle.js'; process.stdout.write(Buffer.from(picture.data))",
  )
  const { bytes } = await succeed(project, ...REGISTER, 'main.js')
  const at = (x, y) =>
    [...bytes.subarray((y * 256 + x) * 4).subarray(0, 4)].map((value) => Math.round(value / 255))
  expect([at(0, 0), at(20, 240), at(236, 240), at(128, 20)]).toEqual([
    [0, 0, 0, 1],
    [1, 0, 0, 1],
    [0, 1, 0, 1],
    [0, 0, 1, 1],
  ])
})

test('the precompiling page draws its rings', async () => {
  const project = projectOf('docs/precompile.md')
  project.write(
    'main.js',
    "import { picture } from './draw.js'; process.stdout.write(Buffer.from(picture.data))",
  )
  const { bytes } = await succeed(project, ...REGISTER, 'main.js')
  expect(distanceFromRings({ width: 512, height: 512, data: bytes }, 1.5)).toBeLessThan(0.51)
})

test('the page on passes leaves a trail', async () => {
  const project = projectOf('docs/passes.md')
  project.write(
    'main.js',
    "import { picture } from './trail.js'; process.stdout.write(Buffer.from(picture.data))",
  )
  const { bytes } = await succeed(project, ...REGISTER, 'main.js')
  const [x, y] = [640 * (0.5 + 0.3 * Math.cos(1.5)), 360 * (0.5 - 0.3 * Math.sin(1.5))].map(Math.floor)
  // The spot was here in frame 30, and left a frame later at most.
  expect(bytes[(y * 640 + x) * 4]).toBeOneOf([29, 30].map((age) => Math.round(255 * 0.97 ** age)))
})

describe('the recipe for', () => {
  const recipes = (...packages) => projectOf('docs/recipes.md', packages)

  test('an Open Graph image', async () => {
    const project = recipes('sharp')
    for (const [name, bytes] of Object.entries(await cardPhotos())) project.write(name, bytes)
    project.write(
      'main.js',
      `import { GET } from './og.js'
      const ask = (query) => GET(new Request('https://example.invalid/og?' + query))
      console.error((await Promise.all(['', 'photo=gone', 'photo=../photos/halves'].map(ask))).map(({ status }) => status).join())
      process.stdout.write(Buffer.from(await (await ask('photo=halves&hue=0')).arrayBuffer()))`,
    )
    const { bytes, stderr } = await succeed(project, ...REGISTER, 'main.js')
    expect(stderr).toBe('404,404,404\n')
    await expectCard(bytes)
  })

  test('a snapshot test, which notices a change', async () => {
    const project = recipes('vitest')
    const vitest = [join(CHECKOUT, 'node_modules/vitest/vitest.mjs'), 'run']
    await succeed(project, ...vitest, '--update')
    project.write('rings.frag', project.read('rings.frag').replace('- time', '- 1.01 * time'))
    expect((await project.node(...vitest)).stdout).toMatch(/Tests +1 failed \| 1 passed/)
  })

  test('a picture in bands', async () => {
    const { bytes } = await succeed(recipes(), ...REGISTER, 'poster.js', '100', '600')
    expect(bytes.length).toBe(100 * 600 * 4)
    expect(distanceFromRings({ width: 100, height: 600, data: bytes }, 1.5)).toBeLessThan(0.51)
  })
})

describe('links', () => {
  const pages = readdirSync(join(CHECKOUT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`)
  const anchorsOf = (page) =>
    [...readPage(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )

  test('the README lists every page', () => {
    expect(pages.filter((page) => !readPage('README.md').includes(`](${page})`))).toEqual([])
  })

  test('each leads to a file and a heading', () => {
    const broken = ['README.md', 'CHANGELOG.md', ...pages].flatMap((page) =>
      [
        ...readPage(page)
          .replace(/```[^]*?```|`.*?`/g, '')
          .matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g),
      ]
        .filter(([, path, anchor]) => {
          const file = path ? join(dirname(page), path) : page
          return !existsSync(join(CHECKOUT, file)) || (anchor && !anchorsOf(file).includes(anchor))
        })
        .map(([link]) => `${page}: ${link}`),
    )
    expect(broken).toEqual([])
  })
})
