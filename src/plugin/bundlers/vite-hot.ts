// The server's side of the `hot` option. three-hooks.ts is the page's.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import type { Plugin } from 'vite'
import type { Build } from '../build.ts'
import type { Settings } from '../options.ts'
import { emitModule } from '../output/module.ts'

const HOOKS = 'virtual:softshade/three-hooks'
/** Stands between a shader and three, which is the app's dependency and may not be found from the shader's folder. */
const THREE = 'virtual:softshade/three'

function hooksCode(): string {
  const manifest = createRequire(import.meta.url).resolve('unplugin-softshade/package.json')
  return readFileSync(join(dirname(manifest), 'dist/plugin/bundlers/three-hooks.js'), 'utf8')
}

/** Serves what a hot module imports. */
export const hotModules: Partial<Plugin> = {
  apply: 'serve',
  resolveId: (id) => (id === HOOKS || id === THREE ? `\0${id}` : undefined),
  async load(id) {
    if (id === `\0${HOOKS}`) return hooksCode()
    if (id !== `\0${THREE}`) return undefined
    if (!(await this.resolve('three'))) this.error('the `hot` option is for three, which is not installed')
    return "export { ShaderMaterial } from 'three'"
  },
}

/** A module that takes its own updates. Its text is marked, since an edit must not reach another file with the same text. */
export function emitHotModule(build: Build, settings: Settings, path: string): string {
  const mark = createHash('sha256').update(`${path}\0${build.source}`).digest('hex').slice(0, 12)
  return `${emitModule({ ...build, source: `${build.source}\n/* ${mark} */` }, settings)}
import { ShaderMaterial as $ShaderMaterial } from '${THREE}'
import { followEdits as $followEdits } from '${HOOKS}'
const $afterEdit = $followEdits(import.meta.hot, $ShaderMaterial, source)
import.meta.hot.accept((edited) => $afterEdit(edited))
`
}
