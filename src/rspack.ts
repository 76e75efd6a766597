import { createRspackPlugin } from 'unplugin'
import type { RspackPluginInstance } from '@rspack/core'
import { factory } from './plugin/index.ts'
import type { Options } from './plugin/options.ts'

export type { HostDescription, Options } from './plugin/options.ts'

export default function glsl(options?: Options): RspackPluginInstance {
  return createRspackPlugin(factory)(options)
}
