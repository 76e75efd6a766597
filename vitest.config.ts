import { defineConfig } from 'vitest/config'

export default defineConfig({
  // The package's public names mean src/, as in tsconfig.json.
  resolve: {
    alias: [
      { find: /^unplugin-softshade\/(compiler|runtime)$/, replacement: '/src/$1/index.ts' },
      { find: /^unplugin-softshade\/(functions|compute|threads)$/, replacement: '/src/runtime/$1/index.ts' },
    ],
  },
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: { name: 'node', include: ['test/**/*.test.ts'], exclude: ['test/{browser,package}/**'] },
      },
      { extends: true, test: { name: 'browser', include: ['test/browser/**/*.test.ts'] } },
      { extends: true, test: { name: 'package', include: ['test/package/**/*.test.ts'] } },
    ],
  },
})
