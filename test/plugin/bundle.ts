// Bundles a project's main.js into out/main.js with each real bundler. Each gives its warnings, or throws its errors.
import { createRequire } from 'node:module'
import { promisify } from 'node:util'

export const plugin = async (bundler, options) => (await import(`../../dist/${bundler}.js`)).default(options)

async function rollupLike(start, { path }, config) {
  const warnings = []
  const bundle = await start({
    input: path('main.js'),
    onwarn: ({ message }) => warnings.push(message),
    ...config,
  })
  await bundle.write({ file: path('out/main.js') })
  return warnings
}

/** Stands in for Rollup's alias and node-resolve plugins. */
const rollupResolver = ({ path }) => ({
  name: 'resolver',
  resolveId: (id) =>
    id.startsWith('@/')
      ? path(`lib/${id.slice(2)}`)
      : id.startsWith('unplugin-')
        ? createRequire(path('main.js')).resolve(id)
        : null,
})

export function webpackConfig({ root, path }, plugins, rules = []) {
  return {
    mode: 'production',
    context: root,
    entry: './main.js',
    target: 'node20',
    experiments: { outputModule: true },
    output: { path: path('out'), module: true, filename: 'main.js', publicPath: '' },
    optimization: { minimize: false },
    resolve: { alias: { '@': path('lib') } },
    module: { rules },
    plugins,
  }
}

export async function webpackLike(start, config) {
  const { errors, warnings } = (await promisify(start)(config)).toJson({
    all: false,
    errors: true,
    warnings: true,
  })
  if (errors.length) throw new Error(errors.map(({ message }) => message).join('\n'))
  return warnings.map(({ message }) => message)
}

export async function viteConfig({ root, path }, options, more = {}) {
  return {
    root,
    configFile: false,
    logLevel: 'silent',
    resolve: { alias: { '@': path('lib') } },
    plugins: [await plugin('vite', options)],
    ...more,
  }
}

export const bundlers = {
  async vite(project, options) {
    const warnings = []
    const rolldownOptions = {
      input: 'main.js',
      output: { entryFileNames: 'main.js' },
      onwarn: ({ message }) => warnings.push(message),
    }
    const build = { outDir: 'out', modulePreload: false, rolldownOptions }
    await (await import('vite')).build(await viteConfig(project, options, { build }))
    return warnings
  },
  rollup: async (project, options) =>
    rollupLike((await import('rollup')).rollup, project, {
      plugins: [await plugin('rollup', options), rollupResolver(project)],
    }),
  rolldown: async (project, options) =>
    rollupLike((await import('rolldown')).rolldown, project, {
      cwd: project.root,
      resolve: { alias: { '@': project.path('lib') } },
      plugins: [await plugin('rolldown', options)],
    }),
  webpack: async (project, options, rules) =>
    webpackLike(
      (await import('webpack')).default,
      webpackConfig(project, [await plugin('webpack', options)], rules),
    ),
  rspack: async (project, options, rules) =>
    webpackLike(
      (await import('@rspack/core')).rspack,
      webpackConfig(project, [await plugin('rspack', options)], rules),
    ),
  async esbuild(project, options) {
    const { build, formatMessages } = await import('esbuild')
    project.write('tsconfig.json', '{"compilerOptions":{"paths":{"@/*":["./lib/*"]}}}')
    const config = {
      absWorkingDir: project.root,
      entryPoints: ['main.js'],
      outdir: 'out',
      bundle: true,
      format: 'esm',
      logLevel: 'silent',
    }
    const { errors, warnings } = await build({
      ...config,
      plugins: [await plugin('esbuild', options)],
    }).catch((failure) => failure)
    if (errors.length) throw new Error((await formatMessages(errors, { kind: 'error' })).join(''))
    return formatMessages(warnings, { kind: 'warning' })
  },
}
