import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { CHECKOUT } from '../plugin/project.ts'
import { DRAW, DRAW_PRECOMPILED, DRAWN, DRAWN_PRECOMPILED, FAULT, FAULTY_INCLUDE, SHADERS } from './app.ts'
import { installNode, succeed } from './install.ts'
import { projectWith } from './project.ts'

const QUIET = {
  NEXT_TELEMETRY_DISABLED: '1',
  ASTRO_TELEMETRY_DISABLED: '1',
  ASTRO_DISABLE_UPDATE_CHECK: 'true',
}

test.each(['commonjs', 'module'])('Turbopack, as the manual sets it up, under "type": "%s"', async (type) => {
  const manual = readFileSync(join(CHECKOUT, 'docs/plugin.md'), 'utf8')
  const config = /```js\n(\/\/ next\.config\.mjs[^]*?)```/.exec(manual)[1]
  const project = await projectWith(
    { next: '16.5.3', react: '19.2.0', 'react-dom': '19.2.0' },
    {
      ...SHADERS,
      'package.json': JSON.stringify({ type }),
      'manual.mjs': config,
      'next.config.mjs':
        "import manual from './manual.mjs'\nexport default { ...manual, pageExtensions: ['mjs'] }",
      'draw.mjs': `${DRAW}import raw from './a.frag?raw'\nexport default drawn + ' ' + raw.includes('#include')`,
      'pages/index.mjs': "import drawn from '../draw.mjs'\nexport default () => drawn",
    },
  )
  const build = () =>
    succeed(process.execPath, [project.installed('next/dist/bin/next'), 'build'], project.root, QUIET)
  await build()
  expect(project.read('.next/server/pages/index.html')).toContain(`${DRAWN} true`)
  project.write('manual.mjs', config.replace('options: {}', 'options: { precompile: true }'))
  project.write('draw.mjs', `${DRAW_PRECOMPILED}export default 'precompiled ' + drawn`)
  await build()
  expect(project.read('.next/server/pages/index.html')).toContain(`precompiled ${DRAWN_PRECOMPILED}`)
  project.write('lib/k.glsl', FAULTY_INCLUDE)
  await expect(build()).rejects.toThrow(FAULT)
})

test("Astro takes the inline tag in its front matter and in a page's script", async () => {
  const page = (frontMatter) => `---
${frontMatter.replaceAll("'./", "'../../").replace('"./', '"../../')}---
<p>It's {drawn}</p>
<script>
import { glsl } from 'unplugin-softshade'
console.log(glsl.source\`float inScript; // gone\`)
</script>`
  const project = await projectWith(
    { astro: '7.5.3' },
    {
      ...SHADERS,
      'astro.config.js':
        "import glsl from 'unplugin-softshade/vite'\nexport default { vite: { plugins: [glsl()] } }",
      'src/pages/index.astro': page(DRAW),
    },
  )
  const node = await installNode('26')
  const build = () => succeed(node, [project.installed('astro/bin/astro.mjs'), 'build'], project.root, QUIET)
  await build()
  expect(project.read('dist/index.html')).toContain(DRAWN)
  expect(project.read('dist/index.html')).toMatch(/float inScript;["`]/)
  project.write('src/pages/index.astro', page(DRAW.replace('0, K', 'oops, K')))
  await expect(build()).rejects.toThrow('index.astro:7:35: error')
})
