// What the rest of the runtime knows of textures. It imports no code of theirs, so an app without any ships none.
import type { Inst } from '../../ir/ir.ts'
import type { Contents } from '../core/contents.ts'
import type { KernelBuilder } from '../../kernels/builder.ts'
import type { Bindings } from '../shader/uniforms.ts'

/** Up to here, a float has eight bits to spare for a position between texels. */
export const MAX_SIDE = 16384

/** Kernels write whole blocks of pixels, so a surface has room for a multiple of this many rows and columns. */
export const SURFACE_ALIGNMENT = 16

/** How texels are kept in memory. Depth is always one float. */
export interface Format {
  name: string
  /** `unorm` and `snorm` are clamped before they are blended, and `int` and `uint` are never blended. */
  kind: 'unorm' | 'snorm' | 'float' | 'int' | 'uint' | 'depth'
  /** 32-bit words to a texel. */
  words: 1 | 2 | 4
  /** Gives four channels, linear and with the missing ones filled in. */
  unpack: (b: KernelBuilder, words: Inst[]) => Inst[]
  /** Takes any four values, NaN too, and rounds them to what the format can hold. */
  pack: (b: KernelBuilder, channels: Inst[]) => Inst[]
}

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

/** Builds the code of the `Texture` and `Image` ops for one kind of texture. */
export interface Sampler {
  /** The same for two that build the same code. Sizes and addresses are data, and no part of it. */
  key: string
  /** `args` has all nine fixed arguments, as `MODES` lists them. `type` is the GLSL type. Gives four channels. */
  build: (
    b: KernelBuilder,
    descriptor: Inst,
    type: string,
    mode: number,
    args: Inst[],
    active: () => Inst,
  ) => Inst[]
}

/** A texture's own side. Users see it as `texture.internal` and leave it alone. */
export interface TextureInternal {
  sampler: Sampler
  /**
   * Called for each draw that reads it, before that is recorded. It throws if the texture is disposed, of another
   * context or no match for the uniform; submits whatever makes it fit to sample; adds it to the bindings; and gives
   * its descriptor's address.
   */
  bind: (bindings: Bindings, slot: number, name: string) => number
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
  dispose: () => void
}
