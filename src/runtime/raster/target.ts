import { MAX_COLORS, type PixelState } from '../../kernels/draw/record.ts'
import type { Contents } from '../core/contents.ts'
import type { Context, ContextState } from '../core/context.ts'
import { checkOptions } from '../core/errors.ts'
import { asHandle, type Handle } from '../core/handle.ts'
import type { Texture } from '../texture/texture.ts'
import type { Surface, TextureInternal } from '../texture/types.ts'

/** What a target needs of a texture. */
export interface Drawable extends Texture {
  context: ContextState
  internal: TextureInternal
}

/** A texture, or one level of one of its layers. A cube's layers are its faces: +x, -x, +y, -y, +z, -z. */
export type Attachment = Texture | { texture: Texture; level?: number; layer?: number }

export interface TargetOptions {
  /** By output location. */
  color?: Attachment | (Attachment | null)[]
  /** A texture of a depth format, which may hold stencil too. */
  depth?: Attachment
}

export interface Attached {
  texture: TextureInternal
  level: number
  layer: number
  surface: Surface
  contents: Contents
  /** Those of its stencil plane, if it has one. */
  stencil: Contents | undefined
}

/** The textures that a draw writes. It holds no memory of its own. */
export interface Target extends Handle<'target'> {
  readonly width: number
  readonly height: number
  readonly samples: number
  readonly context: Context
}

/** What kernels depend on. */
export interface PlaneFormats extends Pick<PixelState, 'formats' | 'depthFormat' | 'samples'> {
  hasStencil: boolean
}

export interface TargetState extends Target {
  readonly context: ContextState
  readonly internal: {
    colors: (Attached | undefined)[]
    depth: Attached | undefined
    all: Attached[]
    planes: PlaneFormats
    /** A target for each layer, if it is layered. */
    layers?: TargetState[]
  }
}

export function createTarget(options: TargetOptions): Target {
  checkOptions('createTarget', options, 'color depth')
  const contexts = new Set<ContextState>()
  const attach = (given: Attachment | null | undefined, role: 'color' | 'depth'): Attached | undefined => {
    if (!given) return undefined
    if ('texture' in given) checkOptions('attachment', given, 'texture level layer')
    const { texture: handle, level = 0, layer = 0 } = 'texture' in given ? given : { texture: given }
    const texture = handle as Drawable
    if (!texture?.internal?.surface)
      throw new TypeError(`A target's \`${role}\` must be a texture from \`createTexture\`.`)
    const surface = texture.internal.surface(level, layer)
    if ((surface.format.kind === 'depth') !== (role === 'depth'))
      throw new TypeError(`A texture of format ${surface.format.name} cannot be a target's \`${role}\`.`)
    contexts.add(texture.context)
    const contents = texture.internal.contents(level, layer)
    const stencil = surface.stencil ? texture.internal.contents(level, layer, 'stencil') : undefined
    return { texture: texture.internal, level, layer, surface, contents, stencil }
  }
  const colors = [options.color ?? []].flat().map((given) => attach(given, 'color'))
  const depth = attach(options.depth, 'depth')
  const all = [...colors, depth].filter((attached) => !!attached)
  if (!all.length) throw new TypeError('A target needs a `color` or a `depth` texture.')
  if (colors.length > MAX_COLORS) throw new RangeError(`A target has up to ${MAX_COLORS} colour textures.`)
  if (contexts.size > 1) throw new Error("A target's textures must belong to one context.")
  const sizes = new Set(
    all.map(({ surface }) => `${surface.width}x${surface.height} with ${surface.samples} sample(s)`),
  )
  if (sizes.size > 1)
    throw new RangeError(`A target's textures must be alike in size, not ${[...sizes].join(' and ')}.`)
  if (new Set(all.map(({ surface }) => surface.address)).size < all.length)
    throw new Error('A target has the same image twice.')

  const { width, height, samples } = all[0].surface
  const formats = colors.map((attached) => attached?.surface.format)
  const planes = { formats, depthFormat: depth?.surface.format, hasStencil: !!depth?.stencil, samples }
  return asHandle<TargetState>({
    width,
    height,
    samples,
    context: [...contexts][0],
    internal: { colors, depth, all, planes },
  })
}

/** Checks that it is a target, and that none of its textures is disposed. */
export function checkTarget(handle: Target): TargetState {
  const target = handle as TargetState
  if (!target?.internal?.all) throw new TypeError('Expected a target from `createTarget`.')
  for (const { texture } of target.internal.all) texture.check()
  return target
}
