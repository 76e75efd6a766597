import { contextFor } from '../api/contexts.ts'
import { Drawable, drawableOf, type CanvasLike } from './drawable.ts'
import type { WebGLOptions } from './runtime.ts'

/** The version of WebGL that a name for `getContext` stands for, if any. */
export const versionOf = (name: unknown): 1 | 2 | undefined =>
  name === 'webgl2' ? 2 : name === 'webgl' || name === 'experimental-webgl' ? 1 : undefined

/** A canvas has one context for good: asking again gives the same, and asking for the other version gives null. */
export function getContext(
  canvas: CanvasLike,
  version: 1 | 2,
  attributes: unknown,
  options: WebGLOptions,
): object | null {
  const drawable = drawableOf(canvas) ?? new Drawable(canvas, version, Object(attributes), options)
  return drawable.version === version ? (drawable.context ??= contextFor(drawable)) : null
}
