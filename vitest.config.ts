import { defineConfig } from 'vitest/config'
import { copyLoops } from './tools/copy-loops.ts'

// The package's public names mean src/, as in tsconfig.json.
const alias = [
  { find: 'unplugin-softshade/compiler', replacement: '/src/compiler.ts' },
  { find: 'unplugin-softshade/webgl', replacement: '/src/webgl/index.ts' },
  { find: 'unplugin-softshade/runtime', replacement: '/src/runtime/index.ts' },
  {
    find: /^unplugin-softshade\/(functions|compute|passes|probe|native|threads)$/,
    replacement: '/src/runtime/$1/index.ts',
  },
]
const onSource = (test: object) => ({
  extends: true as const,
  plugins: [copyLoops()],
  resolve: { alias },
  test,
})

export default defineConfig({
  test: {
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      onSource({
        name: 'node',
        include: ['test/**/*.test.ts'],
        exclude: ['test/{browser,package,tools}/**'],
      }),
      onSource({ name: 'browser', include: ['test/browser/**/*.test.ts'] }),
      onSource({ name: 'package', include: ['test/package/**/*.test.ts'] }),
      // The first test that needs a tool installs it.
      onSource({ name: 'tools', include: ['test/tools/**/*.test.ts'], testTimeout: 300_000 }),
    ],
  },
})
