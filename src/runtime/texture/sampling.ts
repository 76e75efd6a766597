// The options that say how a texture is sampled.
import { COMPARES } from '../../kernels/texture/compare.ts'
import { isInteger } from '../../kernels/texture/fields.ts'
import type { Shape } from '../../kernels/texture/levels.ts'
import { FILTERS, WRAPS, type Sampling, type SamplingOptions } from '../../kernels/texture/sampling.ts'
import { checkChoice, checkInteger } from '../core/errors.ts'

export const SAMPLING_OPTIONS = 'minFilter magFilter wrap compare anisotropy baseLevel maxLevel minLod maxLod'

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
