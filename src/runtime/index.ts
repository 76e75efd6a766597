export type { Reflection, Shader } from '../ir/module.ts'
export type { Blend, Primitive, Stencil } from '../kernels/draw/state.ts'
export type { AttributeType } from '../kernels/stages/attributes.ts'
export type { Compare } from '../kernels/texture/compare.ts'
export type { FormatName } from '../kernels/texture/formats.ts'
export type { TextureKind } from '../kernels/texture/levels.ts'
export type { Filter, SamplingOptions, Wrap } from '../kernels/texture/sampling.ts'
export { createBuffer, readBuffer, updateBuffer, type Buffer } from './buffer/buffer.ts'
export { createQuery, readQuery, type Query } from './buffer/query.ts'
export { createContext, type Context, type ContextOptions } from './core/context.ts'
export type { EngineName } from './core/engines.ts'
export { dispose } from './core/dispose.ts'
export type { Attribute, Attributes } from './pipeline/attributes.ts'
export type { Capture } from './pipeline/capture.ts'
export { draw, type DrawOptions } from './pipeline/draw.ts'
export { createPipeline, type Pipeline, type PipelineOptions } from './pipeline/pipeline.ts'
export type { Rectangle } from './raster/bounds.ts'
export { clear, type ClearOptions } from './raster/clear.ts'
export { createTarget, type Attachment, type Target, type TargetOptions } from './raster/target.ts'
export type { FloatPicture, Picture } from './render/picture.ts'
export {
  render,
  type FloatRenderOptions,
  type RenderOptions,
  type TextureRenderOptions,
} from './render/render.ts'
export type { PlainImage } from './shader/plain-image.ts'
export { readPixels, resolve, type Pixels, type ReadOptions, type ResolveOptions } from './texture/read.ts'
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
export type { Region, RowOrder, TexelArray } from './texture/transfer.ts'
