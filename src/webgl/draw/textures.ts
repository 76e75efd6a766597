// Decides what each sampler of a program reads.
import { View } from '../../runtime/texture/view.ts'
import { GL } from '../constants.ts'
import { COMPARE, FILTER, WRAP } from '../enums.ts'
import { invalidOperation } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import type { TextureSlot } from '../link/uniforms.ts'
import { usesMipmaps, type SamplerParameters } from '../objects/sampler.ts'
import type { Texture } from '../objects/texture.ts'
import type { State } from '../state.ts'

export const isPowerOfTwo = (side: number): boolean => !(side & (side - 1))

const unitOf = ({ uniform, element }: TextureSlot): number => uniform.words[0][element]

/** Whether two samplers of different types read one texture unit. */
export function samplersClash(slots: TextureSlot[]): boolean {
  const types: number[] = []
  return slots.some((slot) => (types[unitOf(slot)] ??= slot.uniform.info.type) !== slot.uniform.info.type)
}

/** A view for each slot, or null where the texture is missing or incomplete, which reads as black. */
export function viewsFor(gl: State, slots: TextureSlot[]): (View | null)[] {
  if (samplersClash(slots)) invalidOperation('samplers of different types use the same texture unit')
  const { revision } = gl
  const views = slots.map((slot) => {
    const { textures, sampler } = gl.units[unitOf(slot)]
    const texture = textures.get(slot.target)
    const view = texture ? viewOf(texture, sampler?.parameters ?? texture.parameters) : null
    if (view) checkUse(gl, slot, texture!, view)
    return view
  })
  // A later slot may have moved the images that an earlier one shows.
  return gl.revision === revision ? views : viewsFor(gl, slots)
}

function checkUse(
  gl: State,
  { uniform, isShadow }: TextureSlot,
  texture: Texture,
  { store, sampling }: View,
): void {
  const { kind } = store.format
  if (
    uniform.base !== (kind === 'int' ? 'i' : kind === 'uint' ? 'u' : 'f') ||
    isShadow !== !!sampling.compare
  )
    invalidOperation(`the texture for \`${uniform.field.name}\` does not suit a ${uniform.field.type}`)
  if (!gl.drawFramebuffer) return
  for (const { object, level } of gl.drawFramebuffer.attachments.values()) {
    if (object !== texture) continue
    const [base] = texture.levelRange()
    if (
      level >= base &&
      level <= base + (sampling.minFilter.includes('mipmap') ? sampling.maxLevel - sampling.baseLevel : 0)
    )
      invalidOperation(`\`${uniform.field.name}\` samples a texture that is attached to the framebuffer`)
  }
}

function viewOf(texture: Texture, parameters: SamplerParameters): View | null {
  if (texture.viewsRevision !== texture.gl.revision) texture.views = new WeakMap()
  let view = texture.views.get(parameters)
  if (view === undefined) {
    const { revision } = texture.gl
    view = createView(texture, parameters)
    texture.views.set(parameters, view)
    texture.viewsRevision = revision
  }
  return view
}

function createView(texture: Texture, parameters: SamplerParameters): View | null {
  const [base, end] = texture.levelRange()
  const last = usesMipmaps(parameters) ? end : base
  if (!texture.hasLevels(base, last)) return null
  const { gl } = texture
  const { format, size } = texture.image(base)!
  const { minFilter, magFilter, wrapS, wrapT, wrapR, minLod, maxLod } = parameters
  const compares = !!format.depthBits && parameters.compareMode !== GL.NONE
  const blends =
    magFilter !== GL.NEAREST || (minFilter !== GL.NEAREST && minFilter !== GL.NEAREST_MIPMAP_NEAREST)
  if (blends && !compares && !format.filters(gl)) return null
  const isPlain = !usesMipmaps(parameters) && wrapS === GL.CLAMP_TO_EDGE && wrapT === GL.CLAMP_TO_EDGE
  if (!gl.isWebGL2 && !isPlain && !size.every(isPowerOfTwo)) return null

  // `textureSize` and `texelFetch` reach the other levels whatever the filter.
  const shown = gl.isWebGL2 && texture.hasLevels(base, end) ? end : last
  const { store, level } = texture.gather(base, shown)
  return new View(store, {
    minFilter: FILTER.get(minFilter)!,
    magFilter: magFilter === GL.LINEAR ? 'linear' : 'nearest',
    wrap: [wrapS, wrapT, texture.shape === '3d' ? wrapR : GL.REPEAT].map((wrap) => WRAP.get(wrap)!),
    compare: compares ? COMPARE.get(parameters.compareFunc) : undefined,
    anisotropy: blends ? Math.min(Math.floor(parameters.anisotropy), LIMITS.anisotropy) : 1,
    baseLevel: level,
    maxLevel: level + shown - base,
    minLod,
    maxLod,
  })
}
