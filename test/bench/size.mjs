// Checks what the built runtime adds to an app, minified and gzipped.
import { build } from 'esbuild'
import { gzipSync } from 'node:zlib'

const BUDGETS = [
  { name: 'An app that calls `render`', exports: '{ render }', goal: 12, limit: 18 },
  { name: 'Every export of /runtime', exports: '*', goal: 35, limit: 50 },
]

for (const { name, exports, goal, limit } of BUDGETS) {
  const { outputFiles } = await build({
    stdin: {
      contents: `export ${exports} from 'unplugin-softshade/runtime'`,
      resolveDir: import.meta.dirname,
    },
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
  })
  const size = gzipSync(outputFiles[0].contents, { level: 9 }).length / 1000
  console.log(
    `${name}: ${size.toFixed(1)} kB (goal ${goal}, limit ${limit})${size > limit ? ': OVER THE LIMIT' : ''}`,
  )
  if (size > limit) process.exitCode = 1
}
