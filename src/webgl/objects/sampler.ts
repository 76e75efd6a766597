import { GL } from '../constants.ts'
import type { State } from '../state.ts'
import { GLObject } from './object.ts'

/** A change makes a new one, so that it can key what is derived from it. */
export type SamplerParameters = Readonly<typeof DEFAULT_SAMPLING>

export const DEFAULT_SAMPLING = {
  minFilter: GL.NEAREST_MIPMAP_LINEAR,
  magFilter: GL.LINEAR,
  wrapS: GL.REPEAT,
  wrapT: GL.REPEAT,
  wrapR: GL.REPEAT,
  minLod: -1000,
  maxLod: 1000,
  compareMode: GL.NONE,
  compareFunc: GL.LEQUAL,
  anisotropy: 1,
}

export const usesMipmaps = ({ minFilter }: SamplerParameters): boolean =>
  minFilter !== GL.NEAREST && minFilter !== GL.LINEAR

export class Sampler extends GLObject {
  parameters: SamplerParameters = DEFAULT_SAMPLING

  constructor(gl: State) {
    super(gl, 'Sampler')
    this.wasBound = true
  }
}
