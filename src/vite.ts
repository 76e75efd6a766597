import { createVitePlugin } from 'unplugin'
import type { Plugin } from 'vite'
import { factory } from './plugin/index.ts'
import type { Options } from './plugin/options.ts'

export type { HostDescription, Options } from './plugin/options.ts'
export { minify } from './plugin/text/print.ts'

export default function glsl(options?: Options): Plugin[] {
  return [createVitePlugin(factory)(options)].flat()
}
