// How a texture is sampled.
import type { Compare } from './compare.ts'

export const FILTERS = [
  'nearest',
  'linear',
  'nearest-mipmap-nearest',
  'linear-mipmap-nearest',
  'nearest-mipmap-linear',
  'linear-mipmap-linear',
] as const
export const WRAPS = ['clamp-to-edge', 'repeat', 'mirrored-repeat'] as const

export type Filter = (typeof FILTERS)[number]
export type Wrap = (typeof WRAPS)[number]

export interface SamplingOptions {
  /** Default `linear`, or `nearest` for a format of integers. */
  minFilter?: Filter
  magFilter?: 'nearest' | 'linear'
  /** For all axes, or for s, t and r in turn. Default `clamp-to-edge`. A cube has no edges, and ignores it. */
  wrap?: Wrap | Wrap[]
  /** Lets a shadow sampler read it: the result is 1 where the reference is so to the texel. */
  compare?: Compare
  /** The most taps that a slanted view may take, from 1 to 16. It needs a mipmap filter. */
  anisotropy?: number
  /** The levels that a shader can see. The first is its level 0. */
  baseLevel?: number
  maxLevel?: number
  /** Bounds on the level of detail. */
  minLod?: number
  maxLod?: number
}

export type Sampling = Required<Omit<SamplingOptions, 'wrap' | 'compare'>> &
  Pick<SamplingOptions, 'compare'> & { wrap: Wrap[] }
