// The engine that `--engine` names.
import { native } from 'unplugin-softshade/native'
import type { ContextOptions } from 'unplugin-softshade/runtime'

export interface EngineFlags {
  engine?: 'native' | 'wasm' | 'interpreter'
}

/** The native engine is the default where it can run. Asked for by name, it never falls back in silence. */
export function engineOf({ engine }: EngineFlags): ContextOptions['engine'] {
  if (engine && engine !== 'native') return engine
  if (!native.fallback) return native
  if (engine) throw new Error(`the native engine cannot run here. ${native.fallback}`)
  return 'auto'
}
