import glsl from 'unplugin-softshade/vite'
import { defineConfig } from 'vite'

/** They make the page cross-origin isolated, which shared memory needs. */
const headers = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
}

export default defineConfig({
  plugins: [glsl()],
  base: './',
  server: { headers },
  preview: { headers },
  // `vite build --app` makes both: the page, and picture.ts for Node.
  environments: {
    client: { build: { outDir: 'dist/page' } },
    ssr: { build: { outDir: 'dist/node', rolldownOptions: { input: 'picture.ts' } } },
  },
})
