// Checks what the built runtime adds to an app, minified and gzipped.
import { build } from 'esbuild'
import { gzipSync } from 'node:zlib'
import glsl from 'unplugin-softshade/esbuild'

const PRECOMPILED_APP = `import { render } from './rings.frag'
console.log(render({ width: 512, height: 512, uniforms: { time: 1.5 } }))`

// Where a limit is missed, that is printed, and `reached` keeps the size from growing further.
const BUDGETS = [
  { name: 'A whole app that draws rings.frag, precompiled', app: PRECOMPILED_APP, limit: 5 },
  {
    name: 'An app that calls `render`',
    exports: '{ render }',
    entries: ['runtime'],
    limit: 22,
    reached: 26.5,
  },
  { name: 'Every export of /runtime', entries: ['runtime'], limit: 60, reached: 63.5 },
  { name: 'Every export of /functions', entries: ['functions'] },
  { name: 'Every export of /compute', entries: ['compute'] },
  {
    name: 'All of /runtime, /functions, /compute and /threads',
    entries: ['runtime', 'functions', 'compute', 'threads'],
  },
]

for (const { name, app, exports = '*', entries, limit, reached = limit } of BUDGETS) {
  const { outputFiles } = await build({
    stdin: {
      contents:
        app ?? entries.map((entry) => `export ${exports} from 'unplugin-softshade/${entry}'`).join('\n'),
      resolveDir: import.meta.dirname,
    },
    plugins: app ? [glsl({ precompile: true })] : [],
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  })
  const size = gzipSync(outputFiles[0].contents, { level: 9 }).length / 1000
  const budget = limit ? ` (limit ${limit})` : ''
  console.log(`${name}: ${size.toFixed(1)} kB${budget}${size > limit ? ': OVER THE LIMIT' : ''}`)
  if (size > reached) process.exitCode = 1
}
