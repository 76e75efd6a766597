// The kernel that runs a fragment shader over a rectangle of a texture.
import { withinRectangle } from '../draw/blocks.ts'
import type { KernelBuilder } from '../builder.ts'
import type { BoundShader } from '../shader/expand.ts'
import type { Format } from '../texture/format.ts'
import { loadQuad, storeQuad } from '../texture/quads.ts'
import { shadeRectangle } from './render.ts'

export interface RenderIntoState {
  shader: BoundShader
  format: Format
  /** Only the texels within four more arguments are written: left, bottom, right and top. */
  hasBounds: boolean
}

/** Its arguments are those of `shadeRectangle`. A discarded texel stays as it is. */
export function buildRenderIntoKernel(
  b: KernelBuilder,
  { shader, format, hasBounds }: RenderIntoState,
): void {
  const bounds = hasBounds && [9, 10, 11, 12].map((index) => b.argument(index))
  shadeRectangle(b, shader, format.words, ({ color, kept }, low, high, quads) => {
    const written = bounds ? b.and(withinRectangle(b, quads, bounds), kept ?? -1) : kept
    const words = format.pack(b, color ?? Array(4).fill(b.int(0)))
    const old = written && loadQuad(b, format.words, low, high)
    storeQuad(b, old ? words.map((word, i) => b.select(written, word, old[i])) : words, low, high)
  })
}
