export type { Reflection, Shader } from '../ir/module.ts'
export { createContext, type Context, type ContextOptions, type EngineName } from './core/context.ts'
export { render, type Picture, type Region, type RenderOptions } from './render/render.ts'
export { createBuffer, readBuffer, updateBuffer, type Buffer } from './buffer/buffer.ts'
export { dispose } from './core/dispose.ts'
export { clear, type ClearOptions } from './raster/clear.ts'
export type { Attribute, Attributes, AttributeType } from './pipeline/attributes.ts'
export type { Capture } from './pipeline/capture.ts'
export { draw, type DrawOptions } from './pipeline/draw.ts'
export { createPipeline, type Pipeline, type PipelineOptions } from './pipeline/pipeline.ts'
export type { Blend, Compare, Primitive, Stencil } from './pipeline/state.ts'
export { createQuery, readQuery, type Query } from './buffer/query.ts'
export type { Rectangle } from '../kernels/draw/window.ts'
export { createTarget, type Attachment, type Target, type TargetOptions } from './raster/target.ts'
export type { FormatName } from '../kernels/texture/formats.ts'
export type { TextureKind } from '../kernels/texture/levels.ts'
export type { PlainImage } from '../kernels/texture/plain-sampler.ts'
export { readPixels, resolve, type Pixels, type ReadOptions, type ResolveOptions } from './texture/read.ts'
export type { Filter, SamplingOptions, Wrap } from './texture/sampling.ts'
export {
  createTexture,
  generateMipmaps,
  setSampling,
  updateTexture,
  type Texture,
  type TextureImage,
  type TextureOptions,
  type TextureUpdate,
} from './texture/texture.ts'
export type { RowOrder, TexelArray } from './texture/transfer.ts'
