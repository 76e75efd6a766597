import { execFile } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import { promisify } from 'node:util'
import type { OutputOptions, Plugin, RollupOptions } from 'rollup'
import esbuild from 'rollup-plugin-esbuild'
import { globSync } from 'tinyglobby'
import { copyLoops } from './tools/copy-loops.ts'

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

export default [
  // The compiler and the tools start and warm up faster as a few large files.
  build(
    entries.filter((path) => !isRuntime(path)),
    { chunkFileNames: 'chunks/[name].js', minifyInternalExports: false, hoistTransitiveImports: false },
    [declarations()],
  ),
  // The runtime keeps one file a module, so that an app's bundler can drop whole files.
  build(
    entries.filter((path) => isRuntime(path) && path !== STUB),
    { preserveModules: true, preserveModulesRoot: 'src' },
  ),
  // The stub is one file, which loads quickly and which `softshade build` can copy. It takes only what it names.
  { ...build([STUB], {}), treeshake: { moduleSideEffects: false } },
]
