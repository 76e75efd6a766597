import { createRolldownPlugin } from 'unplugin'
import type { Plugin } from 'rolldown'
import { factory } from './plugin/index.ts'
import type { Options } from './plugin/options.ts'

export type { HostDescription, Options } from './plugin/options.ts'

export default function glsl(options?: Options): Plugin[] {
  return [createRolldownPlugin(factory)(options)].flat()
}
