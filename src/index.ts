// What an app's own code imports: the tag for inline shaders, and the types that generated declarations use.
import type { Shader } from './ir/module.ts'

export type { Reflection, Shader, ShaderFunction } from './ir/module.ts'
export type { ShaderWithPasses } from './ir/passes.ts'
export type { HostDescription, Options } from './plugin/options.ts'
export type { PlainImage, Texture } from './runtime/index.ts'
export type { Picture, PictureOptions } from './runtime/render/picture.ts'
export type * from './values.ts'

export interface GlslTag {
  /** The compiled shader. */
  (text: TemplateStringsArray): Shader
  /** The checked text, with its includes in place, for a GPU. */
  source(text: TemplateStringsArray): string
}

function notCompiled(): never {
  throw new Error(
    "glsl`...` is compiled at build time: add the unplugin-softshade plugin, and import the tag by name, as in import { glsl } from 'unplugin-softshade'",
  )
}

export const glsl: GlslTag = /* @__PURE__ */ Object.assign(() => notCompiled(), { source: notCompiled })
