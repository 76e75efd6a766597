// Which shaders are precompiled, and how their samplers read.
import { FILTERS, WRAPS, type Sampling, type SamplingOptions } from '../../kernels/texture/sampling.ts'
import type { Build } from '../build.ts'
import { checkChoice, matcher, type Settings } from '../options.ts'
import type { Project } from '../text/files.ts'

export type SamplerOptions = Pick<SamplingOptions, 'minFilter' | 'magFilter' | 'wrap' | 'anisotropy'>

const CHOICES: Record<keyof SamplerOptions, readonly unknown[]> = {
  minFilter: FILTERS,
  magFilter: FILTERS.slice(0, 2),
  wrap: WRAPS,
  anisotropy: Array.from({ length: 16 }, (_, i) => i + 1),
}

export function checkSamplers({ samplers }: Settings): void {
  for (const [key, options] of Object.entries(samplers)) {
    if (typeof options !== 'object' || !options)
      throw new TypeError(
        `softshade: in \`samplers\`, \`${key}\` must be an object such as { wrap: 'repeat' }`,
      )
    for (const [name, value] of Object.entries(options)) {
      checkChoice(`option of sampler \`${key}\`:`, name, Object.keys(CHOICES))
      for (const one of name === 'wrap' ? [value].flat() : [value])
        if (one !== undefined) checkChoice(`\`${name}\``, one, CHOICES[name as keyof SamplerOptions])
    }
  }
}

/** Whether the file's module gets a `render`. */
export function isPrecompiled(
  { shader, compiled }: Build,
  path: string,
  { settings, root }: Project,
): boolean {
  const { precompile } = settings
  if (!precompile || shader?.reflection.stage !== 'fragment' || compiled?.chunk) return false
  return precompile === true || matcher(precompile, root)(path)
}

/** How a uniform of a file is sampled: as a texture is by default, but for each entry of `samplers` that names it, in order. */
export function samplingFor(uniform: string, path: string, { settings, root }: Project): Sampling {
  const entries = Object.entries(settings.samplers).filter(([key]) => {
    const [, glob, name] = /^(?:(.*)#)?(.*)$/s.exec(key)!
    return (name === '*' || name === uniform) && (!glob || matcher(glob, root)(path))
  })
  const chosen: SamplerOptions = Object.assign({}, ...entries.map(([, options]) => options))
  const { minFilter = 'linear', magFilter = 'linear', wrap, anisotropy = 1 } = chosen
  return {
    minFilter,
    magFilter,
    wrap: [0, 1, 2].map((axis) => (Array.isArray(wrap) ? wrap[axis] : wrap) ?? WRAPS[0]),
    anisotropy,
    baseLevel: 0,
    maxLevel: minFilter.includes('mipmap') ? Infinity : 0,
    minLod: -1000,
    maxLod: 1000,
  }
}
