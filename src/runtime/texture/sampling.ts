// The options that say how a texture is sampled.
import { checkChoice, checkInteger } from '../core/errors.ts'
import { COMPARES } from '../../kernels/output/depth-stencil.ts'
import type { Compare } from '../pipeline/state.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import type { Shape } from '../../kernels/texture/levels.ts'

const FILTERS = [
  'nearest',
  'linear',
  'nearest-mipmap-nearest',
  'linear-mipmap-nearest',
  'nearest-mipmap-linear',
  'linear-mipmap-linear',
] as const
const WRAPS = ['clamp-to-edge', 'repeat', 'mirrored-repeat'] as const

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

export const SAMPLING_OPTIONS = 'minFilter magFilter wrap compare anisotropy baseLevel maxLevel minLod maxLod'

export type Sampling = Required<Omit<SamplingOptions, 'wrap' | 'compare'>> &
  Pick<SamplingOptions, 'compare'> & { wrap: Wrap[] }

/** Checks the options, and fills in the defaults. */
export function samplingOf({ format }: Shape, levels: number, options: SamplingOptions): Sampling {
  const plain = isInteger(format.kind) ? 'nearest' : 'linear'
  const { minFilter = plain, magFilter = plain, wrap = WRAPS[0], compare, anisotropy = 1 } = options
  const { baseLevel = 0, maxLevel = levels - 1, minLod = -1000, maxLod = 1000 } = options
  checkChoice('minFilter', minFilter, FILTERS)
  checkChoice('magFilter', magFilter, FILTERS.slice(0, 2))
  if (isInteger(format.kind) && (/linear/.test(minFilter + magFilter) || anisotropy > 1))
    throw new TypeError(`The integers of \`${format.name}\` cannot be blended: use \`nearest\` filters.`)
  if (compare !== undefined && checkChoice('compare', compare, COMPARES) && format.kind !== 'depth')
    throw new TypeError(`\`compare\` needs a depth format, not \`${format.name}\`.`)
  if (!(minLod <= maxLod))
    throw new RangeError(`\`minLod\` and \`maxLod\` must be numbers in order, not ${minLod} and ${maxLod}.`)
  return {
    minFilter,
    magFilter,
    wrap: [0, 1, 2].map((axis) =>
      checkChoice('wrap', Array.isArray(wrap) ? (wrap[axis] ?? WRAPS[0]) : wrap, WRAPS),
    ),
    compare,
    anisotropy: checkInteger('anisotropy', anisotropy, 1, 16),
    baseLevel: checkInteger('baseLevel', baseLevel, 0, levels - 1),
    maxLevel: Math.min(checkInteger('maxLevel', maxLevel, baseLevel, 1000), levels - 1),
    minLod,
    maxLod,
  }
}
