// What compiling adds to a Vite build of 200 shaders, beside vite-plugin-glsl, which only joins text.
// Every build runs in a fresh process, so loading and warming up the compiler are counted. Run `npm run build` first.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const SHADERS = 200
const ROUNDS = 5
const PLUGINS = ['vite-plugin-glsl', 'unplugin-softshade/vite']
const require = createRequire(import.meta.url)

const effect = (seed) => `#version 300 es
precision highp float;
#include "noise.glsl"
uniform float time;
uniform vec2 resolution;
uniform vec3 tint;
out vec4 color;

float fbm(vec2 p) {
  float sum = 0., amplitude = .5;
  for (int i = 0; i < ${3 + (seed % 3)}; i++) {
    sum += amplitude * snoise(p);
    p = mat2(1.6, 1.2, -1.2, 1.6) * p + ${seed}.;
    amplitude *= .5;
  }
  return sum;
}

void main() {
  vec2 p = (2. * gl_FragCoord.xy - resolution) / resolution.y;
  float height = fbm(p + .1 * time);
  vec3 shade = .5 + .5 * cos(6.2832 * (height + tint));
  if (length(p) > 1.) shade *= smoothstep(2., 1., length(p));
  color = vec4(pow(shade, vec3(1. / 2.2)), 1.);
}`

const WORKLOADS = {
  'gl-transitions': (seed) => require('gl-transitions').at(seed % require('gl-transitions').length).glsl,
  'noise effects with an include': effect,
}

const CLOCKS = {
  elapsed: () => performance.now(),
  // These two are processor time, which other load on the machine changes far less.
  // About half of the total is V8 optimizing in the background, which a build only waits for on one core.
  'all threads': () => (process.cpuUsage().user + process.cpuUsage().system) / 1000,
  ...(process.platform === 'linux' && {
    'main thread': () => parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6,
  }),
}

async function millisecondsOf(work) {
  const starts = Object.entries(CLOCKS).map(([kind, now]) => [kind, now()])
  await work()
  return Object.fromEntries(starts.map(([kind, start]) => [kind, CLOCKS[kind]() - start]))
}

const median = (times, kind) => times.map((time) => time[kind]).sort((a, b) => a - b)[times.length >> 1]

async function measure(task, plugin, root) {
  const vite = await import('vite')
  const configure = async () => ({
    root,
    configFile: false,
    logLevel: 'error',
    plugins: [(await import(plugin)).default()],
  })
  if (task === 'build') {
    const build = { write: false, chunkSizeWarningLimit: Infinity, rolldownOptions: { input: 'main.js' } }
    return millisecondsOf(async () => vite.build({ ...(await configure()), build }))
  }
  // A dev server that has only ever seen this one shader: the compiler is as cold as it gets.
  const server = await vite.createServer({
    ...(await configure()),
    server: { middlewareMode: true, ws: false, watch: null },
  })
  const { client } = server.environments
  await client.transformRequest('/1.frag')
  const times = []
  for (let edit = 0; edit < 9; edit++) {
    writeFileSync(
      join(root, '1.frag'),
      `${readFileSync(join(root, '1.frag'), 'utf8')}\nconst int edit${process.pid}_${edit} = 0;`,
    )
    client.moduleGraph.invalidateAll()
    times.push(await millisecondsOf(() => client.transformRequest('/1.frag')))
  }
  await server.close()
  return times
}

function compare(name, textOf) {
  const root = mkdtempSync(join(tmpdir(), 'softshade-bench-'))
  try {
    const seeds = Array.from({ length: SHADERS }, (_, seed) => seed)
    const noise = readFileSync(require.resolve('glsl-noise/simplex/2d.glsl'), 'utf8')
    writeFileSync(join(root, 'noise.glsl'), noise.replace(/#pragma.*/, ''))
    for (const seed of seeds) writeFileSync(join(root, `${seed}.frag`), textOf(seed))
    const imports = seeds.map((seed) => `import s${seed} from './${seed}.frag'\nconsole.log(s${seed})\n`)
    writeFileSync(join(root, 'main.js'), imports.join(''))

    const time = (task, plugin) =>
      JSON.parse(execFileSync(process.execPath, [import.meta.filename, task, plugin, root]))
    const rounds = Array.from({ length: ROUNDS }, () => PLUGINS.map((plugin) => time('build', plugin)))
    const edits = time('edit', PLUGINS[1])
    console.log(name)
    for (const kind of Object.keys(CLOCKS)) {
      const [theirs, ours] = PLUGINS.map((_, index) =>
        median(
          rounds.map((round) => round[index]),
          kind,
        ),
      )
      const [more, edit] = [(ours - theirs) / SHADERS, median(edits, kind)].map((value) => value.toFixed(1))
      const builds = `${theirs.toFixed(0)} ms with vite-plugin-glsl, ${ours.toFixed(0)} ms with softshade`
      console.log(`  ${kind.padEnd(11)}  ${builds}: ${more} ms more a shader; an edit takes ${edit} ms`)
    }
  } finally {
    rmSync(root, { recursive: true })
  }
}

if (process.argv[2]) console.log(JSON.stringify(await measure(...process.argv.slice(2))))
else for (const [name, textOf] of Object.entries(WORKLOADS)) compare(name, textOf)
