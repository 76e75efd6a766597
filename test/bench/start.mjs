// `npm run bench:start`: the time from a fresh process to its first picture, precompiled, on the runtime and on llvmpipe.
import { build } from 'esbuild'
import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { gzipSync } from 'node:zlib'
import { compile } from 'unplugin-softshade/compiler'
import glsl from 'unplugin-softshade/esbuild'
import * as kit from './kit.mjs'
import { lowerQuartile, printRow } from './measure.mjs'
import { hasMesa, INSTALL_MESA, restartWithMesa } from './players/mesa.mjs'

const FOLDER = join(import.meta.dirname, '../../.cache/bench/start')
const SIZE = { width: 256, height: 256 }
const ROUNDS = 9
const EFFECTS = ['gradient', 'plasma', 'voronoi', 'domain-warp', 'raymarch']

/** The clock starts once Node runs a script, so it counts reading and parsing the app, and not Node's own start. */
const TIMER = `const start = performance.now()
const { picture } = await import(process.argv[2])
const time = performance.now() - start
console.log(JSON.stringify({ time, sum: picture.reduce((sum, byte) => sum + byte, 0) }))
process.exit()`

async function shaders() {
  const rings = readFileSync(join(import.meta.dirname, 'rings.frag'), 'utf8').replace(/\buv\b/g, 'vUv')
  const found = { rings }
  for (const name of EFFECTS) {
    const { default: make } = await import(`./scenes/effects/${name}.mjs`)
    found[name] = make(kit).passes[0].draws[0].fragment
  }
  return found
}

/** By renderer, the text of an app that exports its `picture`. */
function appsFor(fragment) {
  const known = { time: [1], resolution: [SIZE.width, SIZE.height] }
  const names = compile(fragment, { stage: 'fragment' }).shader.reflection.uniforms.map(({ name }) => name)
  const uniforms = Object.fromEntries(names.map((name) => [name, known[name]]))
  const options = JSON.stringify({ ...SIZE, uniforms })
  const scene = { ...SIZE, passes: [kit.filter(fragment, uniforms)] }
  const withLists = (_, value) => (value instanceof Float32Array ? [...value] : value)
  return {
    precompiled: `import { render } from './shader.frag'
      export const picture = render(${options}).data`,
    runtime: `import { render } from 'unplugin-softshade/runtime'
      import shader from './shader.frag'
      export const picture = render(shader, ${options}).data`,
    llvmpipe: `import { open } from '${new URL('players/llvmpipe.mjs', import.meta.url)}'
      const scene = ${JSON.stringify(scene, withLists)}
      const { position } = scene.passes[0].draws[0].attributes
      position.data = Float32Array.from(position.data)
      export const picture = await (await open().load(scene)).frame(0)`,
  }
}

async function bundle(name, contents) {
  const outfile = join(FOLDER, `${name}.mjs`)
  await build({
    stdin: { contents, resolveDir: FOLDER },
    plugins: [glsl({ precompile: name === 'precompiled' })],
    external: ['file:*'],
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: 'esm',
    outfile,
  })
  return outfile
}

const runFresh = (app) =>
  JSON.parse(execFileSync(process.execPath, [join(FOLDER, 'timer.mjs'), pathToFileURL(app).href]))

if (!hasMesa()) throw new Error(INSTALL_MESA)
restartWithMesa()
mkdirSync(FOLDER, { recursive: true })
writeFileSync(join(FOLDER, 'timer.mjs'), TIMER)
const RENDERERS = ['precompiled', 'runtime', 'llvmpipe']
printRow(`${SIZE.width}x${SIZE.height}; ms`, [...RENDERERS, 'share of runtime', 'app, kB gzipped'])
for (const [name, fragment] of Object.entries(await shaders())) {
  writeFileSync(join(FOLDER, 'shader.frag'), fragment)
  const texts = appsFor(fragment)
  const apps = await Promise.all(RENDERERS.map((renderer) => bundle(renderer, texts[renderer])))
  const rounds = Array.from({ length: ROUNDS }, () => apps.map(runFresh))
  const [own, runtime, llvmpipe] = rounds[0].map(({ sum }) => sum)
  if (own !== runtime || Math.abs(own / llvmpipe - 1) > 0.01)
    throw new Error(`The pictures of ${name} differ.`)
  const times = apps.map((_, i) => lowerQuartile(rounds.map((round) => round[i].time)))
  printRow(name, [
    ...times.map((time) => time.toFixed(1)),
    (times[0] / times[1]).toFixed(2),
    (gzipSync(readFileSync(apps[0]), { level: 9 }).length / 1000).toFixed(1),
  ])
}
