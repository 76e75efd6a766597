import { execFile } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { promisify } from 'node:util'
import type { OutputOptions, Plugin, RollupOptions } from 'rollup'
import esbuild from 'rollup-plugin-esbuild'
import { globSync } from 'tinyglobby'
import { copyLoops } from './tools/copy-loops.ts'
import { inlineNumbers } from './tools/inline-numbers.ts'

const manifest = JSON.parse(readFileSync('package.json', 'utf8'))
const packages = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })

/** The source of everything that package.json points at, and of files that are started by URL. */
const entries = [
  ...[...Object.values(manifest.exports), ...Object.values(manifest.bin ?? {})]
    .filter((target): target is string => typeof target === 'string' && target.endsWith('.js'))
    .map((target) => target.replace(/^(\.\/)?dist\/(.*)\.js$/, 'src/$2.ts')),
  ...globSync('src/**/{worker,*-worker,*-hooks}.ts'),
]

/** Gives `new URL('./worker.ts', import.meta.url)` the built file's name, in the form that bundlers recognise. */
function builtUrls(): Plugin {
  return {
    name: 'built-urls',
    renderChunk: (code) => code.replace(/(new URL\(["']\.[^"']*)\.ts(["'], import\.meta\.url)/g, '$1.js$2'),
  }
}

/** Empties dist/ and has tsc write the declarations meanwhile. `npm run typecheck` does the checking. */
function declarations(): Plugin {
  let written: Promise<unknown>
  return {
    name: 'declarations',
    buildStart() {
      rmSync('dist', { recursive: true, force: true })
      const flags = ['--declaration', '--emitDeclarationOnly', '--noCheck', '--outDir', 'dist']
      written = promisify(execFile)(process.execPath, ['node_modules/typescript/bin/tsc', ...flags])
    },
    async writeBundle() {
      await written
    },
  }
}

function build(input: string[], output: OutputOptions, plugins: Plugin[] = []): RollupOptions {
  return {
    input: Object.fromEntries(input.map((path) => [path.slice('src/'.length, -'.ts'.length), path])),
    external: [/^node:/, /^unplugin-softshade\//, ...packages.map((name) => new RegExp(`^${name}(/|$)`))],
    plugins: [esbuild({ target: 'es2023', sourceMap: false }), copyLoops(), builtUrls(), ...plugins],
    output: { dir: 'dist', ...output },
    onwarn(warning) {
      // Recursive descent makes cycles between modules of functions, which are harmless.
      if (warning.code !== 'CIRCULAR_DEPENDENCY') throw new Error(warning.message)
    },
  }
}

const STUB = 'src/runtime/stub/index.ts'
const isRuntime = (path: string): boolean => /^src\/(runtime|webgl)\//.test(path)

/** Node takes most of a millisecond for each file, so modules that the same entries need go into one. */
const chunksIn = (folder: string): OutputOptions => ({
  chunkFileNames: `${folder}/[name].js`,
  minifyInternalExports: false,
  hoistTransitiveImports: false,
})

/** As package.json tells other bundlers, a module of the runtime is only needed for what it exports. */
const treeshake = { moduleSideEffects: false }

export default [
  build(
    entries.filter((path) => !isRuntime(path)),
    chunksIn('chunks'),
    [declarations()],
  ),
  {
    ...build(
      entries.filter((path) => isRuntime(path) && path !== STUB),
      // This brings the interpreter's copied loops near the start of a bundle. Later they overflow gzip's window, for 0.3 kB.
      { ...chunksIn('runtime/chunks'), manualChunks: { context: ['src/runtime/core/context.ts'] } },
      [inlineNumbers()],
    ),
    treeshake,
  },
  // The stub is one file, which loads quickly and which `softshade build` can copy.
  { ...build([STUB], {}), treeshake },
]
