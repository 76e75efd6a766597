// What a stranger gets. It needs the npm registry, so it is not part of `npm test`.
import { readFileSync, rmSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { CHECKOUT, createProject, frag, run } from '../plugin/project.ts'

async function npm(cwd, ...args) {
  const { status, stdout, stderr } = await run('npm', args, cwd)
  expect(status, stdout + stderr).toBe(0)
  return stdout
}

const origins = {
  async 'npm pack'(root) {
    const printed = await npm(CHECKOUT, 'pack', '--ignore-scripts', '--silent', '--pack-destination', root)
    return `./${printed.trim().split('\n').at(-1)}`
  },
  'a git URL': async () => `git+${pathToFileURL(CHECKOUT)}`,
}

test.each(Object.keys(origins))(
  'installed from %s, it builds and renders a shader',
  { timeout: 300_000 },
  async (origin) => {
    const project = createProject({
      'a.frag': frag('', 'vec4(.2, .4, 0, 1)'),
      'vite.config.js': "import glsl from 'unplugin-softshade/vite'\nexport default { plugins: [glsl()] }",
      'main.js': `import { render } from 'unplugin-softshade/runtime'
import a from './a.frag'
console.log(render(a, { width: 1, height: 1 }).data.join())`,
    })
    rmSync(project.path('node_modules'), { recursive: true })
    await npm(project.root, 'install', '--no-audit', '--prefer-offline', await origins[origin](project.root))
    const installed = Object.entries(JSON.parse(project.read('package-lock.json')).packages)
    // Native code comes only with sharp, which is optional.
    expect(installed.filter(([, one]) => one.hasInstallScript || (one.cpu && !one.optional))).toEqual([])

    await npm(project.root, 'exec', '--no', '--', 'softshade', 'render', 'a.frag')
    expect(readFileSync(project.path('a.png'), 'latin1').slice(1, 4)).toBe('PNG')
    await npm(project.root, 'install', '--no-audit', '--prefer-offline', 'vite')
    await npm(project.root, 'exec', '--no', '--', 'vite', 'build', '--ssr', 'main.js')
    expect((await project.node('dist/main.js')).stdout).toBe('51,102,0,255\n')
  },
)
