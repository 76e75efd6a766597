// Makes a fixture folder's `released.json` with a release of the package: node record.mjs FOLDER PATH_OF_ITS_DIST
// It is run once for each format. The file stands for modules that people have published, so it never changes.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { resultsOf } from './use.mjs'

const [folder, dist] = process.argv.slice(2)
const api = {}
for (const entry of ['compiler', 'runtime', 'runtime/compute', 'runtime/functions'])
  Object.assign(api, await import(pathToFileURL(join(dist, entry, 'index.js'))))

const modules = {}
for (const filename of readdirSync(folder).filter((name) => !name.endsWith('.json'))) {
  const compile = filename.endsWith('.glsl') ? api.compileFunctions : api.compile
  const { shader, functions, diagnostics } = compile(readFileSync(join(folder, filename), 'utf8'), {
    filename,
  })
  if (diagnostics.length) throw new Error(diagnostics.map((one) => api.formatDiagnostic(one)).join('\n'))
  modules[filename] = shader ?? functions
}
writeFileSync(
  join(folder, 'released.json'),
  `${JSON.stringify({ modules, ...resultsOf(api, modules, 'wasm') })}\n`,
  { flag: 'wx' },
)
