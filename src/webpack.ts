import { createWebpackPlugin } from 'unplugin'
import type { WebpackPluginInstance } from 'webpack'
import { factory } from './plugin/index.ts'
import type { Options } from './plugin/options.ts'

export type { HostDescription, Options } from './plugin/options.ts'

export default function glsl(options?: Options): WebpackPluginInstance {
  return createWebpackPlugin(factory)(options)
}
