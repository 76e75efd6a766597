// What draws, clears and reads see of a framebuffer, be it the user's or the drawing buffer.
import { checkTarget, createTarget, type Attachment, type TargetState } from '../../runtime/raster/target.ts'
import type { Slice } from '../../runtime/texture/blit.ts'
import type { Texture as RuntimeTexture } from '../../runtime/texture/texture.ts'
import type { PixelFormat } from '../pixels/formats.ts'

export interface Plane extends Slice {
  format: PixelFormat
}

export interface Planes {
  width: number
  height: number
  /** As GL counts them: 0 without multisampling. */
  samples: number
  /** By draw buffer. */
  colors: (Plane | undefined)[]
  /** What the read buffer names. */
  read: Plane | undefined
  depth: Plane | undefined
  stencil: Plane | undefined
  /** Missing if there is nothing to draw into. */
  target: TargetState | undefined
}

/** The runtime's calls take a store in the handle that its own users hold. */
export const textureOf = ({ store }: Slice): RuntimeTexture =>
  ({ internal: store, context: store.context }) as unknown as RuntimeTexture

const attachmentOf = (plane: Plane): Attachment => ({
  texture: textureOf(plane),
  level: plane.level,
  layer: plane.layer,
})

export function withTarget(planes: Omit<Planes, 'target'>): Planes {
  const color = planes.colors.map((plane) => (plane ? attachmentOf(plane) : null))
  const depth = planes.depth ?? planes.stencil
  const target =
    depth || color.some(Boolean) ? createTarget({ color, depth: depth && attachmentOf(depth) }) : undefined
  return { ...planes, target: target && checkTarget(target) }
}

export const isSameSlice = (a: Slice | undefined, b: Slice | undefined): boolean =>
  !!a && a.store === b?.store && a.level === b.level && a.layer === b.layer
