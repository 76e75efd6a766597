// Our verdict on a program against its real library's, in Chromium: see docs/hosts.md.
// SLIPS is how many slips to try of each program, or `all`. THREE lists more copies of three, as folders that are named like `three-r150`.
import { delimiter, join, resolve } from 'node:path'
import { build } from 'esbuild'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { CHECKOUT, createProject } from '../plugin/project.ts'
import { launchChromium } from './chromium.ts'
import { PROGRAMS } from './libraries/programs.ts'
import { slipsOf } from './libraries/slips.ts'

const SLIPS = process.env.SLIPS === 'all' ? Infinity : Number(process.env.SLIPS ?? 10)
const EDITS = 50

const THREE = "import * as THREE from 'three'"
const IMPORTS = {
  three: [THREE],
  pixi: ["import * as PIXI from 'pixi.js'"],
  postprocessing: [THREE, "import * as PP from 'postprocessing'"],
  csm: [THREE, "import CSM from 'three-custom-shader-material/vanilla'"],
}
const OTHERS = ['pixi.js', 'postprocessing', 'three-custom-shader-material']
const CASES = [
  ...['three', 'three-r125', 'three-r162', ...(process.env.THREE?.split(delimiter) ?? [])].map((copy) => [
    'three',
    copy,
  ]),
  ...['pixi', 'postprocessing', 'csm'].map((library) => [library, 'three']),
]

let browser
beforeAll(async () => void (browser = await launchChromium()))
afterAll(() => browser?.close())

async function openPage(library, three) {
  const names = IMPORTS[library].map((line) => /(\w+) from/.exec(line)[1])
  const contents = `${IMPORTS[library].join('\n')}\nimport { serve } from './page.js'\nwindow.ready = serve({ ${names} })`
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: join(import.meta.dirname, 'libraries') },
    alias: { three: resolve(CHECKOUT, 'node_modules', three, 'build/three.module.js') },
    bundle: true,
    write: false,
    logLevel: 'error',
  })
  const page = await browser.newPage()
  await page.addScriptTag({ content: outputFiles[0].text })
  await page.evaluate('ready')
  return page
}

test.each(CASES)('%s, with %s', { timeout: 600_000 }, async (library, three) => {
  const page = await openPage(library, three)
  const project = createProject({}, [three, ...OTHERS])
  const disagreements = []
  const counts = { accepted: 0, refused: 0, warned: 0 }
  for (const valid of PROGRAMS[library]) {
    const files = ["import vertex from './a.vert'", "import fragment from './a.frag'"]
    const app = [...IMPORTS[library], ...files, 'new THREE.WebGLRenderer()', `export default ${valid.make}`]
    project.write('main.js', app.join('\n'))
    for (const program of [valid, ...slipsOf(valid, EDITS).slice(0, SLIPS)]) {
      project.write('a.vert', program.vertex)
      project.write('a.frag', program.fragment)
      const { diagnostics } = await project.check(['main.js', 'a.vert', 'a.frag'])
      const theirs = await page.evaluate((one) => window.faultOf(one), program)
      const ours = diagnostics.map(
        ({ severity, file, line, message }) => `${file}:${line}: ${severity}: ${message}`,
      )
      if (program === valid) expect([theirs, ours]).toEqual([undefined, []])

      const fails = diagnostics.some(({ severity }) => severity === 'error')
      // Another script or package may add a chunk, or turn on a feature of a base material. Those only warn.
      const isDoubt = ({ code }) =>
        code === 'unknown-chunk' || (library === 'csm' && code === 'runtime-define')
      const doubts = !fails && !!theirs && diagnostics.some(isDoubt)
      // This library silently drops a `main` whose braces do not close, which is a fault all the same.
      if (library === 'csm' && ours.some((one) => one.includes('never closed'))) continue
      counts[doubts ? 'warned' : theirs ? 'refused' : 'accepted']++
      if (doubts || fails === !!theirs) continue
      const changed = ['vertex', 'fragment'].flatMap((stage) => {
        const [before, after] = [valid[stage].split('\n'), program[stage].split('\n')]
        const lacking = (lines, others, sign) =>
          lines.filter((line) => !others.includes(line)).map((line) => `${stage} ${sign} ${line}`)
        return [...lacking(before, after, '-'), ...lacking(after, before, '+')]
      })
      disagreements.push(
        [valid.make, ...changed, `theirs: ${theirs?.slice(0, 160).trim()}`, ...ours].join('\n'),
      )
    }
  }
  await page.close()
  if (process.env.SLIPS) console.log(library, three, counts)
  expect(disagreements.join('\n\n')).toBe('')
  expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan(1)
})
