// What the plugin adds to a Vite build, beside vite-plugin-glsl, which only joins text. Run `npm run build` first.
// Every build runs in a fresh process, so loading and warming up the compiler are counted.
// Usage: build.js [part of a project's name] [--rounds 5] [--against path/to/another/dist/vite.js]
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { parseArgs } from 'node:util'
import { PROJECTS } from './projects.js'

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    against: { type: 'string' },
    rounds: { type: 'string', default: '5' },
    child: { type: 'boolean' },
  },
})
const PLUGINS = [
  flags.against ? pathToFileURL(resolve(flags.against)).href : 'vite-plugin-glsl',
  'unplugin-softshade/vite',
]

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

function compare(name, { shaders, files }) {
  const root = mkdtempSync(join(tmpdir(), 'softshade-bench-'))
  try {
    for (const [file, text] of Object.entries(files)) writeFileSync(join(root, file), text)
    if ('package.json' in files) {
      mkdirSync(join(root, 'node_modules'))
      symlinkSync(
        join(import.meta.dirname, '../../node_modules/three'),
        join(root, 'node_modules/three'),
        'junction',
      )
    }

    const time = (task, plugin) =>
      JSON.parse(execFileSync(process.execPath, [import.meta.filename, '--child', task, plugin, root]))
    const rounds = Array.from({ length: Number(flags.rounds) }, () =>
      PLUGINS.map((plugin) => time('build', plugin)),
    )
    const edits = '1.frag' in files && time('edit', PLUGINS[1])
    console.log(name)
    for (const kind of Object.keys(CLOCKS)) {
      const [theirs, ours] = PLUGINS.map((_, index) =>
        median(
          rounds.map((round) => round[index]),
          kind,
        ),
      )
      const builds = `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms`
      const more = `${((ours / theirs - 1) * 100).toFixed(0)}% or ${((ours - theirs) / shaders).toFixed(1)} ms a shader more`
      const edit = edits ? `; an edit takes ${median(edits, kind).toFixed(1)} ms` : ''
      console.log(`  ${kind.padEnd(11)}  ${builds}: ${more}${edit}`)
    }
  } finally {
    rmSync(root, { recursive: true })
  }
}

if (flags.child) console.log(JSON.stringify(await measure(...positionals)))
else {
  for (const [name, project] of Object.entries(PROJECTS))
    if (name.includes(positionals[0] ?? '')) compare(name, project)
}
