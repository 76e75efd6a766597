// What the rest of the runtime knows of textures. It imports no code of theirs, so an app without any ships none.
import type { Layout } from '../../kernels/shader/layout.ts'
import type { Format } from '../../kernels/texture/format.ts'
import type { Contents } from '../core/contents.ts'
import type { ContextState } from '../core/context.ts'
import type { EngineOption } from '../core/engines.ts'
import type { Work } from '../core/work.ts'
import type { TextureSource } from '../shader/uniforms.ts'
import type { RenderInto } from './render-into.ts'

/** One level of one face or layer, bottom row first. */
export interface Surface {
  format: Format
  width: number
  height: number
  address: number
  /** Bytes from a row to the next. */
  stride: number
  /** Bytes from a sample's plane to the next. */
  sampleStride: number
  samples: number
  /** The address of a plane like the first, whose words are stencil values; 0 if there is none. */
  stencil: number
}

/** A texture's own side, as far as a target needs it. */
export interface TextureInternal extends TextureSource {
  /** Throws if it is disposed. */
  check: () => void
  /** Throws if it is disposed or has no such level or layer. */
  surface: (level: number, layer: number) => Surface
  /** One layer of one level. Its stencil values are lost and mended apart from its depths. */
  contents: (level: number, layer: number, plane?: 'stencil') => Contents
  /** Called when a draw or a clear into it is recorded. */
  touch: (level: number) => void
  /** Whether a shader can see that level. If not, a draw may sample the texture while it draws into the level. */
  shows: (level: number) => boolean
  /** Records a `render` into it. */
  recordRender: (context: ContextState, layout: Layout, options: RenderInto, engine: EngineOption) => Work
  dispose: () => void
}
